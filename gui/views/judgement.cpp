#include "gui/views/judgement.hpp"

#include <algorithm>

#include <keyroute/evidence/analysis/wording.hpp>
#include <keyroute/evidence/audit/excerpt.hpp>

#include "gui/widgets/marks.hpp"

namespace keyroute::gui {

Judgement judge(const Dataset& dataset, const audit::Report* audit) {
  const analysis::Report& report = dataset.report();
  Judgement judgement{std::make_shared<const audit::Report>(audit::excerptOf(dataset.judged(), audit))};
  Findings all = audit::findingsOfExcerpt(*judgement.excerpt);
  // An audit passes over a small topic, but someone who looks at it alone wants to know what to do.
  for (Finding& finding : dataset.hasRecords() ? analysis::findings(report) : Findings()) {
    if (finding.code == "too-few-keys") {
      all.push_back(std::move(finding));
    }
  }
  const Tone ofVerdict = report.verdict == analysis::Verdict::OneProducer ? Tone::Good : Tone::Neutral;
  judgement.tone = std::max(toneOf(all) > Tone::Good ? toneOf(all) : ofVerdict,
                            report.splitKeyCount > 0 ? Tone::Caution : Tone::Neutral);
  for (Finding& finding : all) {
    const bool leads = finding.severity != Severity::Note && judgement.leading.size() < kLeadingFindings;
    (leads ? judgement.leading : judgement.rest).push_back(std::move(finding));
  }
  return judgement;
}

}  // namespace keyroute::gui
