#include <keyroute/changes/diff/diff.hpp>

#include <algorithm>
#include <functional>
#include <iterator>

#include <keyroute/base/numbers.hpp>
#include <keyroute/changes/capacity/change.hpp>
#include <keyroute/changes/check/report.hpp>
#include <keyroute/changes/diff/detail/comparison.hpp>

namespace keyroute::diff {
namespace {

Findings layoutChanges(const routing::Table& before, const groupid::Layout& layout, json::Node root) {
  if (before.file().layout == layout) {
    return {};
  }
  Findings findings = capacity::compareLayouts(before.file().layout, layout, capacity::idsInUse(before)).findings;
  for (Finding& finding : findings) {
    const std::string field = finding.place.path.substr(finding.place.path.find('.') + 1);
    finding.place = detail::either(root["layout"][field], detail::either(root["layout"], root)).place();
  }
  return findings;
}

/// The layout that a file asks for, even if the rest of it is wrong.
Result<groupid::Layout> statedLayout(json::Node section) {
  const auto stated = [&](std::string_view field, std::uint64_t otherwise) {
    const auto value = section[field].isSet() ? section[field].integer().value_or(0) : std::int64_t(otherwise);
    return static_cast<std::uint64_t>(std::max<std::int64_t>(value, 0));
  };
  const groupid::Maxima usual;
  return groupid::Layout::create({stated("maxStreams", usual.streams), stated("maxTopics", usual.topics),
                                  stated("maxPartitions", usual.partitions)});
}

}  // namespace

Findings compare(const routing::Table& before, const routing::Table& after, const Options& options) {
  detail::Comparison comparison{before.file(), after.file(), options.keys, detail::matchTopics(before, after),
                                CappedFindings(options.listedPerCode)};
  for (const auto part : {detail::compareIds, detail::compareShards, detail::comparePartitioning, detail::compareJoins,
                          detail::comparePolicies, detail::compareMapping, detail::compareDelivery,
                          detail::compareConsumers, detail::compareOtherSections}) {
    part(comparison);
  }
  Findings findings = layoutChanges(before, after.file().layout, after.file().document.root());
  std::ranges::move(comparison.findings.take(), std::back_inserter(findings));
  std::ranges::stable_sort(findings, std::greater<>(), &Finding::severity);
  return findings;
}

Findings compareWithBroken(const routing::Table& before, const json::Document& after, Findings problems) {
  Findings findings{{Severity::Breaking, "file-broken",
                     "the new file does not load, so nothing can route with it and its other changes are not listed",
                     "mend the " + counted(problems.size(), "problem") + " reported with this one",
                     after.root().place()}};
  if (const auto layout = statedLayout(after.root()["layout"])) {
    std::ranges::move(layoutChanges(before, *layout, after.root()), std::back_inserter(findings));
  }
  std::ranges::move(problems, std::back_inserter(findings));
  return findings;
}

std::string summarise(const Findings& changes) { return check::tally(changes, "No change affects routing") + "."; }

bool fails(const Findings& changes, std::span<const std::string> allowedCodes) {
  return std::ranges::any_of(changes, [&](const Finding& change) {
    return change.severity == Severity::Error ||
           (change.severity == Severity::Breaking && std::ranges::count(allowedCodes, change.code) == 0);
  });
}

}  // namespace keyroute::diff
