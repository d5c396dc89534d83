// The first byte picks a configuration, and each line after it is a header as `name value`. Whatever they hold, a
// request is refused with valid JSON or leaves with the filter's own stamps alone, all safe in a header.
#include <algorithm>
#include <array>
#include <cstdlib>

#include <keyroute/base/text.hpp>

#include "tests/core/hosts/proxy/proxy_fixture.hpp"
#include "tests/filter/fake_host.hpp"
#include "wasm/header_map.hpp"

namespace {

using namespace keyroute;

constexpr std::array kSections{
    R"("explain":"always")",
    R"("keyFormat":"hex","keyless":"sticky","mode":"shadow","explain":"always")",
    R"("topic":[{"path":"/t/{topic}/*"},{"query":"t"}],"markers":{"query":"m"},"partition":{"query":"p"},
       "key":[{"cloudEvent":"partitionkey"},{"query":"k"},{"path":"/t/*/{key}"}],"explain":"on-request")",
    R"("ingress":"confluent","pathPrefix":"/kafka")",
    R"("ingress":"iggy")",
};

bool holdsOnlySafeStamps(const test::FakeWorker::Headers& headers) {
  return std::ranges::all_of(headers, [](const auto& header) {
    return !proxy::isStampName(header.first) || proxy::headerSafe(header.second) == header.second;
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  std::string_view input(data, size);
  std::vector<proxy::Header> unpacked;
  static_cast<void>(filter::unpackHeaders(input, unpacked));
  if (input.empty()) {
    return 0;
  }
  static test::FakeProxy shared;
  static test::FakeWorker worker(shared);
  static const bool configured = [] {
    std::uint32_t root = 0;
    return std::ranges::all_of(kSections,
                               [&](const char* section) { return worker.configure(++root, test::proxyFile(section)); });
  }();
  const auto root = static_cast<std::uint32_t>(static_cast<unsigned char>(input.front()) % kSections.size() + 1);
  input.remove_prefix(1);
  test::FakeWorker::Headers headers{{"x-keyroute-forged", "\n"}};
  while (!input.empty()) {
    headers.emplace_back(splitOnce(takeLine(input), ' '));
  }

  constexpr std::uint32_t kRequest = 100;
  worker.maps.clear();
  worker.begin(kRequest, root, std::move(headers), true);
  worker.module.stream(kRequest)->onResponseHeaders();
  worker.module.onDelete(kRequest);
  const bool refusedWell = worker.status / 100 == 4 && json::Document::parse(worker.buffer);
  if (!configured || (worker.status != 0 && !refusedWell) ||
      !holdsOnlySafeStamps(worker.maps[filter::HeaderMap::Request]) ||
      !holdsOnlySafeStamps(worker.maps[filter::HeaderMap::Response])) {
    std::abort();
  }
  return 0;
}
