#include <keyroute/evidence/analysis/detail/advice.hpp>

#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/evidence/analysis/detail/phrases.hpp>
#include <keyroute/evidence/analysis/detail/stripe.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

namespace keyroute::analysis::detail {
namespace {

/// For each client that fits the producer, the setting under which it would hash like `target`.
std::string settingsToMatch(const Producer& producer, const partition::Partitioner& target) {
  std::vector<std::string_view> clients;
  std::vector<std::string> settings;
  for (const partition::Partitioner* partitioner : producer.partitioners) {
    const partition::Partitioner* match = partition::settingToMatch(*partitioner, target.formula);
    if (match != nullptr && std::ranges::count(clients, match->client) == 0) {
      clients.push_back(match->client);
      settings.push_back(fmt::format("in {}, use {}", match->client, match->setting));
    }
  }
  return fmt::to_string(fmt::join(settings, "; "));
}

/// Some clients, Java's among them, have one hash only. Then it is the others that must change, but never to the hash
/// of a client that has stopped.
std::string remedyForStray(const Producer& stray, const Producer& main, const partition::Partitioner& target) {
  const partition::Partitioner& named = *stray.partitioners.front();
  if (stray.isCustom) {
    return "remove its custom partitioner, or make that hash as the others do";
  }
  std::string remedy = settingsToMatch(stray, target);
  if (partition::settingToMatch(named, target.formula) != nullptr) {
    return remedy;
  }
  const bool mainCanFollow = !stray.stopped && (&named == &partition::defaultPartitioner() ||
                                                partition::settingToMatch(target, named.formula) != nullptr);
  const std::string reverse = mainCanFollow ? settingsToMatch(main, named) : "";
  return fmt::format("{}{}{} has no such setting, so {}", remedy, remedy.empty() ? "" : ". ", named.client,
                     reverse.empty() ? "it needs a custom partitioner" : "bring the largest to it instead: " + reverse);
}

std::string howItHashes(const Producer& producer, const partition::Partitioner& named) {
  const std::string formula = partition::describe(named.formula);
  return producer.isCustom ? fmt::format("in its own way ({})", formula)
                           : fmt::format("as {} does ({})", named.name, formula);
}

/// The stray began only as the main producer ended, and the dump ends too soon to call that a switch.
bool mayHaveTakenOver(const Producer& stray, const Producer& main) {
  constexpr double kLongestBurstMs = 5000;
  return !stray.stopped && stray.time && main.time && stray.time->firstMs > main.time->lastMs &&
         elapsed(stray.time->firstMs, stray.time->lastMs) > kLongestBurstMs;
}

std::string whenStrayWrote(const Producer& stray, const Producer& main) {
  if (stray.stopped && stray.time) {
    return ". The stray last wrote at " + describeTime(stray.time->lastMs);
  }
  return mayHaveTakenOver(stray, main)
             ? ". The stray began as the largest ended, and the dump is too short to tell whether it has replaced that"
             : "";
}

std::string remedyForEncodings(EncodingCause cause) {
  switch (cause) {
    case EncodingCause::SchemaId:
      return "pin the key's schema id (use.schema.id, with auto.register.schemas=false)";
    case EncodingCause::ConnectEnvelope:
      return "give every connector the same key.converter.schemas.enable and key schema";
    default:
      return "give every producer one key serializer, with the same settings";
  }
}

}  // namespace

void findStrayClients(const Report& report, Findings& found) {
  for (std::size_t i = 0; i < report.producers.size() && report.current; ++i) {
    const Producer& stray = report.producers[i];
    const Producer& main = report.mainProducer();
    const bool hasNewerCount = i + 1 < report.producers.size() && stray.hashesLike(report.producers[i + 1]);
    if (hasNewerCount || stray.hashesLike(main) || wasReplaced(stray, report)) {
      continue;
    }
    const partition::Partitioner& target = *report.current->partitioner;
    const std::optional<std::string> writers = nameWritersOf(report, i);
    found.push_back(
        {Severity::Warning, "stray-client",
         fmt::format("A producer hashes {}, while the largest{} hashes {}{}{}",
                     howItHashes(stray, *stray.partitioners.front()),
                     report.producers.front().stopped ? " that still writes" : "", howItHashes(main, target),
                     whenStrayWrote(stray, main), writers ? ". Its records come from " + *writers : ""),
         (mayHaveTakenOver(stray, main) ? "only if both still run: " : "") + remedyForStray(stray, main, target)});
  }
}

void findSwitches(const Report& report, Findings& found) {
  for (const Switch& change : report.switches) {
    found.push_back(
        {Severity::Note, "client-replaced",
         fmt::format("The hash of {} has written nothing since {}, so there is nothing to change unless that producer "
                     "runs again. Its records stay where a later tombstone or join will not find them",
                     nameProducer(report.producers[change.from]), describeTime(change.lastOldMs))});
  }
}

void findChangedEncodings(const Report& report, Findings& found) {
  if (const auto& keys = report.logicalKeys) {
    found.push_back({Severity::Warning, "key-encoding-changed",
                     fmt::format("Partitioners, compaction and joins compare a key's bytes, so to them each encoding "
                                 "is another key, and {}",
                                 describeEncodings(*keys)),
                     remedyForEncodings(keys->cause) + "; then publish the rows of the other encoding again"});
  }
}

}  // namespace keyroute::analysis::detail
