// An audit's JSON, as in a file or a link. Whatever is accepted must be safe to word and draw, and must read back as
// itself.

#include <cstdint>
#include <cstdlib>
#include <string>
#include <tuple>

#include <keyroute/base/json/write.hpp>
#include <keyroute/evidence/report/excerpt.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/report/page.hpp>
#include <keyroute/evidence/report/prometheus.hpp>
#include <keyroute/evidence/report/wording.hpp>
#include <keyroute/hosts/share/snapshot.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keyroute;
  const std::string text(reinterpret_cast<const char*>(data), size);
  const auto report = audit::readSaved(text);
  if (!report) {
    return 0;
  }
  std::ignore = audit::toPrometheus(*report, 0);
  std::ignore = asMarkdown(audit::briefOf(*report));
  for (const audit::Topic& topic : report->topics) {
    std::ignore = asMarkdown(audit::briefOfExcerpt(audit::excerptOf(topic, &*report)));
  }
  if (const auto snapshot = share::readSnapshot(text); snapshot && snapshot->whatIf) {
    std::ignore = analysis::describe(*snapshot->whatIf, snapshot->report.topics.front().analysis);
  }
  std::ignore = share::writeSnapshot({audit::worstOf(*report, 1)});
  const auto again = audit::readSaved(json::compact(audit::toJson(*report)));
  if (!again || audit::toHtml(*again) != audit::toHtml(*report)) {
    std::abort();
  }
  return 0;
}
