// An audit's JSON. Whatever is accepted must be safe to word and draw, and must read back as itself.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <tuple>

#include <keyroute/base/json/write.hpp>
#include <keyroute/evidence/audit/page.hpp>
#include <keyroute/evidence/audit/repair_list.hpp>
#include <keyroute/evidence/audit/saved.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keyroute;
  const auto report = audit::readSaved(std::string(reinterpret_cast<const char*>(data), size));
  if (!report) {
    return 0;
  }
  std::ignore = audit::repairList(*report, {.dumpsAreWhole = true});
  const auto again = audit::readSaved(json::compact(audit::toJson(*report)));
  if (!again || audit::toHtml(*again) != audit::toHtml(*report)) {
    std::abort();
  }
  return 0;
}
