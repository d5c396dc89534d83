#include <keyroute/evidence/audit/find.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/audit/options.hpp>

namespace keyroute::search {
namespace {

std::vector<Consumer> consumersOf(const TopicPlace& found, const tables::Snapshot& snapshot) {
  std::vector<Consumer> consumers;
  for (const auto& [name, group] : snapshot.groups) {
    const auto topic = group.positions.find(found.topic);
    if (topic == group.positions.end() || !found.place.partition || !topic->second.contains(*found.place.partition)) {
      continue;
    }
    const tables::Position& position = topic->second.at(*found.place.partition);
    Consumer& consumer = consumers.emplace_back(Consumer{name, position.owner});
    // A commit is the offset of the next record to read.
    if (position.committed && found.place.lastOffset) {
      consumer.consumed = std::cmp_greater(*position.committed, *found.place.lastOffset);
    }
  }
  return consumers;
}

Json placeJson(const TopicPlace& found) {
  const Place& place = found.place;
  const auto orNull = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
  const auto groupJson = [&](const Consumer& each) {
    return Json{{"group", each.group}, {"member", orNull(each.member)}, {"consumed", json::orNull(each.consumed)}};
  };
  return {{"topic", found.topic},
          {"partition", json::orNull(place.partition)},
          {"records", place.records},
          {"firstOffset", json::orNull(place.firstOffset)},
          {"lastOffset", json::orNull(place.lastOffset)},
          {"lastMs", json::orNull(place.lastMs)},
          {"live", place.live},
          {"otherEncodingHex", place.match.isExact ? Json() : Json(toHex(place.bytes))},
          {"service", orNull(place.service)},
          {"producerId", orNull(place.producerId ? std::to_string(*place.producerId) : "")},
          {"groups", collect(found.consumers, groupJson)}};
}

}  // namespace

Finder::Finder(std::shared_ptr<const KeyList> keys, std::vector<std::string> patterns)
    : patterns_(std::move(patterns)), found_{std::move(keys)} {
  found_.places.resize(found_.keys->keys().size());
}

sources::TopicSink Finder::sink() {
  const audit::Options chosen{.patterns = patterns_};
  const auto add = [this](std::span<const dump::Record> records) {
    const auto known = open_.find(records.front().topic);
    (known != open_.end() ? known : open_.emplace(records.front().topic, found_.keys).first)->second.add(records);
  };
  return {.wants = [chosen](std::string_view topic) { return chosen.wants(topic); },
          .named = chosen.namedTopics(),
          .add = add,
          .finish = [this](const sources::Coverage& coverage) { close(coverage); }};
}

sources::StartTask Finder::tasks() {
  return [this](const std::string& topic) -> sources::TopicTask {
    const auto read = std::make_shared<std::pair<KeySearch, sources::Coverage>>(found_.keys, sources::Coverage());
    const auto add = [read](std::span<const dump::Record> records) {
      read->first.add(records);
      return std::size_t{0};
    };
    const auto handIn = [this, read, topic] {
      open_.emplace(topic, std::move(read->first));
      close(read->second);
    };
    return {add, [read](const sources::Coverage& coverage) { read->second = coverage; }, handIn};
  };
}

void Finder::close(const sources::Coverage& coverage) {
  if (auto search = open_.extract(coverage.topic)) {
    for (Place& place : search.mapped().take()) {
      found_.places[place.match.key].push_back({coverage.topic, std::move(place)});
    }
  }
  ++found_.topics;
  found_.records += coverage.summary.records;
  found_.fromDumps |= coverage.fromDumpsOnly;
  for (const Findings& findings : {sources::findings(coverage, true), dump::warnings(coverage.summary)}) {
    for (const Finding& finding : findings) {
      if (finding.severity > Severity::Note || finding.code == "sample") {
        gaps_[coverage.topic].emplace_back(finding).message.insert(0, inQuotes(coverage.topic) + ": ");
      }
    }
  }
}

Result<Found> Finder::finish(const tables::Snapshot& groups, const Findings& remarks) {
  if (found_.topics == 0) {
    return fail(patterns_.empty() ? "there is no topic to search" : "no topic matches " + inQuotes(patterns_.front()));
  }
  for (auto& [topic, gaps] : gaps_) {
    std::ranges::move(gaps, std::back_inserter(found_.findings));
  }
  found_.findings.insert(found_.findings.end(), remarks.begin(), remarks.end());
  for (std::vector<TopicPlace>& places : found_.places) {
    std::ranges::stable_sort(places, {}, &TopicPlace::topic);
    std::ranges::for_each(places, [&](TopicPlace& each) { each.consumers = consumersOf(each, groups); });
  }
  return std::move(found_);
}

std::string headline(const Found& found) {
  const auto present =
      static_cast<std::uint64_t>(std::ranges::count_if(found.places, [](const auto& each) { return !each.empty(); }));
  const std::string extent =
      found.fromDumps ? ". A dump does not say how much of its topic it holds" : ", each read whole";
  return fmt::format("Found {} of {} in {} of {}{}.", withCommas(present), counted(found.places.size(), "key"),
                     counted(found.records, "record"), counted(found.topics, "topic"),
                     found.findings.empty() || found.fromDumps ? extent : ". The remarks below say what was not read");
}

std::string nameWriter(const Place& place) {
  const std::string id = place.producerId ? fmt::format("producer id {}", *place.producerId) : "";
  return place.service.empty() ? id : inQuotes(place.service) + (id.empty() ? "" : " (" + id + ")");
}

Brief briefOf(const Found& found) {
  Brief brief{.headline = headline(found), .findings = found.findings};
  for (const auto& [topic, place, consumers] : found.places.front()) {
    const std::string writer = nameWriter(place);
    std::string& fact = brief.facts.emplace_back(fmt::format(
        "{}{} has {}{}. The last is a {}{}{}.", topic,
        place.partition ? fmt::format(", partition {},", *place.partition) : "", counted(place.records, "record"),
        place.match.isExact ? "" : " of it in another encoding", place.live ? "value" : "tombstone",
        place.lastOffset ? fmt::format(" at offset {}", *place.lastOffset) : "",
        writer.empty() ? "" : " from " + writer));
    for (const auto& [group, member, consumed] : consumers) {
      fact += consumed ? fmt::format(" Group {} has {}consumed it.", inQuotes(group), *consumed ? "" : "not yet ") : "";
    }
  }
  return brief;
}

Json toJson(const Found& found) {
  Json keys = Json::array();
  for (std::size_t i = 0; i < found.places.size(); ++i) {
    const std::string& key = found.keys->keys()[i];
    keys.push_back(
        {{"key", keys::displayKey(key)}, {"keyHex", toHex(key)}, {"places", collect(found.places[i], placeJson)}});
  }
  return {{"keys", std::move(keys)},
          {"topics", found.topics},
          {"records", found.records},
          {"findings", collect(found.findings, json::toJson)}};
}

}  // namespace keyroute::search
