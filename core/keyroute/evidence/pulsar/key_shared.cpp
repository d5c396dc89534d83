#include <keyroute/evidence/pulsar/key_shared.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/partition/placement.hpp>

namespace keyroute::pulsar {
namespace {

Result<const Subscription*> chooseSubscription(std::span<const Subscription> all, const std::string& name) {
  std::vector<std::string> names;
  for (const Subscription& each : all) {
    if (each.name == name || (name.empty() && all.size() == 1)) {
      return each.refusal.empty() ? Result<const Subscription*>(&each)
                                  : fail(fmt::format("subscription {}: {}", inQuotes(each.name), each.refusal));
    }
    names.push_back(inQuotes(each.name));
  }
  return fail(all.empty() ? "the stats show no Key_Shared subscription"
                          : "choose a Key_Shared subscription with --group: " + listInWords(names, "or"));
}

/// `worker-5` after `worker-4`.
std::string nextName(std::string_view name) {
  const std::size_t digits = name.find_last_not_of(kDecimalDigits) + 1;
  const auto number = parseInteger<std::uint32_t>(name.substr(digits));
  return number ? fmt::format("{}{}", name.substr(0, digits), std::uint64_t{*number} + 1) : std::string(name);
}

/// The consumers with those that join, the positions of those that leave, and in sticky mode the new ranges.
struct Change {
  std::vector<Consumer> consumers;
  std::vector<std::size_t> leaving;
  std::vector<HashRange> claimed;
};

Result<void> addJoining(std::string_view text, bool isSticky, Change& change) {
  const auto [name, ranges] = isSticky ? splitOnce(text, '=') : std::pair(text, std::string_view());
  for (const std::string_view range : isSticky ? split(ranges, ',') : std::vector<std::string_view>()) {
    const auto first = parseInteger<std::uint16_t>(trim(splitOnce(range, '-').first));
    const auto last = parseInteger<std::uint16_t>(trim(splitOnce(range, '-').second));
    if (!first || !last || *first > *last || *last == 0) {
      return fail(
          "in sticky mode a consumer joins with its own ranges, from 0 to 65535: give --joining NAME=FIRST-LAST");
    }
    change.claimed.push_back({std::max<std::uint32_t>(*first, 1), *last, change.consumers.size()});
  }
  change.consumers.push_back({.name = std::string(name)});
  return {};
}

Result<Change> changeOf(const Subscription& now, const Question& question, Findings& findings) {
  Change change{.consumers = now.consumers};
  const auto leaves = [&](std::string_view name) {
    for (std::size_t position = now.consumers.size(); position-- > 0;) {
      if ((name.empty() || now.consumers[position].name == name) && std::ranges::count(change.leaving, position) == 0) {
        change.leaving.push_back(position);
        return true;
      }
    }
    return false;
  };
  if (const auto absent = std::ranges::find_if_not(question.leaving, leaves); absent != question.leaving.end()) {
    return fail(fmt::format("no consumer named {} can leave", inQuotes(*absent)));
  }
  std::vector<std::string> joining = question.joining;
  const auto count = [&] { return now.consumers.size() + joining.size() - change.leaving.size(); };
  std::string name = now.consumers.empty() ? "consumer-0" : now.consumers.back().name;
  while (count() < question.members.value_or(0)) {
    do {
      name = nextName(name);
    } while (name != nextName(name) && std::ranges::count(now.consumers, name, &Consumer::name) > 0);
    joining.push_back(name);
  }
  while (question.members && count() > *question.members && leaves({})) {
  }
  if (joining.size() > question.joining.size() || change.leaving.size() > question.leaving.size()) {
    findings.push_back({Severity::Note, "consumers-assumed",
                        "Which keys move depends on the consumers' names, and these are assumed",
                        "name them with --joining or --leaving"});
  }
  for (const std::string& text : joining) {
    KEYROUTE_RETURN_IF_ERROR(addJoining(text, now.isSticky, change));
  }
  return change;
}

Result<Ring> changedRing(const Subscription& now, const Ring& ring, const Change& change) {
  if (!now.isSticky) {
    return splitAgain(ring, change.consumers, now.consumers.size(), change.leaving);
  }
  std::vector<HashRange> ranges = change.claimed;
  std::ranges::copy_if(ring, std::back_inserter(ranges),
                       [&](const HashRange& range) { return std::ranges::count(change.leaving, range.consumer) == 0; });
  const std::optional<Ring> next = ringOf(std::move(ranges));
  return next ? Result<Ring>(*next)
              : fail("the broker would refuse that consumer, because its ranges overlap another's");
}

Result<void> applyChange(const Change& change, Report& report) {
  std::map<Ring, Result<Ring>> changed;  // Most partitions have the same ring.
  auto& after = report.after.emplace();
  const auto weight = static_cast<double>(report.now.rings.size());
  for (const auto& [partition, ring] : report.now.rings) {
    const Result<Ring>& next =
        changed.contains(ring) ? changed.at(ring) : changed[ring] = changedRing(report.now, ring, change);
    KEYROUTE_RETURN_IF_ERROR(next);
    after[partition] = *next;
    // What changes owner, and what had none and gets one.
    report.moved += (shareOf(notIn(ring, *next)) + shareOf(notIn(gapsIn(ring), gapsIn(*next)))) / weight;
    for (const HashRange& range : *next) {
      report.members[range.consumer].shareAfter += shareOf({range}) / weight;
    }
  }
  return {};
}

KeyPlace placeKey(const Report& report, const Question& question, std::string_view key) {
  const Subscription& now = report.now;
  KeyPlace place{.key = std::string(key), .slot = slotOf(key, now.isSticky)};
  if (now.partitions > 0) {
    const partition::Partitioner* const router =
        question.partitioner != nullptr ? question.partitioner : *partition::findPartitioner("pulsar");
    place.partition = partition::place(*router, key, now.partitions).partition().value_or(0);
  }
  if (now.rings.contains(place.partition)) {
    place.owner = ownerOf(now.rings.at(place.partition), place.slot);
    place.ownerAfter = report.after ? ownerOf(report.after->at(place.partition), place.slot) : place.owner;
  }
  if (const auto old = now.draining.find({place.partition, place.slot}); old != now.draining.end()) {
    place.waitsBehind = old->second;
  }
  return place;
}

void listMembers(const std::vector<Consumer>& consumers, Report& report) {
  std::map<std::string_view, std::uint32_t> namesakes;
  for (const Consumer& consumer : consumers) {
    const std::uint32_t ordinal = ++namesakes[consumer.name];
    report.members.push_back({consumer, ordinal == 1 ? consumer.name : fmt::format("{} ({})", consumer.name, ordinal)});
  }
  for (const auto& [partition, ring] : report.now.rings) {
    for (const HashRange& range : ring) {
      report.members[range.consumer].share += shareOf({range}) / static_cast<double>(report.now.rings.size());
    }
  }
}

}  // namespace

Result<Report> examine(std::span<const Subscription> subscriptions, const Question& question) {
  const Result<const Subscription*> chosen = chooseSubscription(subscriptions, question.subscription);
  KEYROUTE_RETURN_IF_ERROR(chosen);
  Report report{.now = **chosen};
  const Result<Change> change = changeOf(report.now, question, report.findings);
  KEYROUTE_RETURN_IF_ERROR(change);
  listMembers(change->consumers, report);
  const bool changes = change->consumers.size() > report.now.consumers.size() || !change->leaving.empty();
  KEYROUTE_RETURN_IF_ERROR(changes ? applyChange(*change, report) : Result<void>());
  if (question.key) {
    report.key = placeKey(report, question, *question.key);
  }
  std::map<std::string_view, std::uint64_t> recordsByKey;
  std::ranges::for_each(question.keys, [&](const std::string& key) { ++recordsByKey[key]; });
  for (const auto& [key, records] : recordsByKey) {
    if (const auto owner = report.keys.emplace_back(placeKey(report, question, key)).owner) {
      report.members[*owner].records += records;
    }
  }
  putInWords(report, change->leaving, question.partitioner == nullptr);
  return report;
}

}  // namespace keyroute::pulsar
