// A line is a request: `METHOD TARGET BODY`, or `Name: value` for a header that the access rules judge.
// Half a minute passes after each. The files must load after every step, and be the ones that are served.

#include <cstdlib>

#include <keyroute/base/text.hpp>

#include "tests/core/hosts/admin/rig.hpp"

namespace {

using namespace keyroute;

constexpr std::size_t kMostLines = 12;
constexpr std::size_t kMostStateBytes = 50'000;

void require(bool holds) {
  if (!holds) {
    std::abort();
  }
}

void checkHeader(const admin::Access& access, std::string_view name, std::string_view value) {
  const admin::Request request{"DELETE", "/admin/v2/scalable/a/b/c", {{std::string(name), std::string(value)}}};
  require(admin::screen(access, request) || value.find("admin") != std::string_view::npos);
  std::ignore = access.check(request, admin::Permission::Read);
}

void checkRequest(test::AdminRig& rig, std::string_view method, std::string_view rest) {
  const auto [target, body] = splitOnce(rest, ' ');
  const admin::Files before = rig.disk;
  const admin::Response response = rig.send(std::string(method), std::string(target), std::string(body));
  require(response.body.empty() || json::Document::parse(response.body).has_value());
  require(response.status < admin::Status::BadRequest || rig.disk == before);
  for (const admin::Header& header : response.headers) {
    require(header.value.find_first_of("\r\n") == std::string::npos);
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string_view text(reinterpret_cast<const char*>(data), size);
  test::AdminRig rig;
  for (std::size_t line = 0; line < kMostLines && !text.empty(); ++line) {
    const auto [first, rest] = splitOnce(takeLine(text), ' ');
    if (first.ends_with(':')) {
      checkHeader(rig.service.access(), first.substr(0, first.size() - 1), rest);
      continue;
    }
    checkRequest(rig, first, rest);
    if (rig.disk.state && rig.disk.state->size() > kMostStateBytes) {
      break;  // Valid, but slow enough to starve the search.
    }
    rig.advance(30 * kSecondMs);
    const auto restarted = admin::Deployment::load(rig.disk);
    require(restarted && (*restarted)->published == rig.service.deployment().published);
    require(proxy::readPublishedTable((*restarted)->published).has_value());
  }
  return 0;
}
