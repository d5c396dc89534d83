#include <keyroute/changes/diff/recorded_keys.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/name_index.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/changes/diff/detail/comparison.hpp>
#include <keyroute/changes/diff/movement.hpp>
#include <keyroute/clients/keys/key_format.hpp>

namespace keyroute::diff {
namespace {

constexpr std::size_t kExampleKeys = 3;

std::pair<std::optional<std::uint32_t>, std::optional<std::uint64_t>> landingOf(const routing::Route& route) {
  return {route.partition, route.segment ? std::optional(route.segment->id) : std::nullopt};
}

std::string describeLanding(const routing::Route& route) {
  if (route.segment) {
    return fmt::format("segment {}", route.segment->id);
  }
  return route.partition ? std::to_string(*route.partition) : "no fixed partition";
}

}  // namespace

RecordedKeys::RecordedKeys(routing::Table before, routing::Table after)
    : before_(std::move(before)), after_(std::move(after)) {}

Result<void> RecordedKeys::add(std::string_view topic, Key key, std::uint64_t records) {
  const routing::Message message{topic, {}, key, {}};
  const routing::Route old = before_.route(message);
  const routing::Route now = after_.route(message);
  if (!key || records == 0 || old.destination == nullptr || now.destination == nullptr ||
      old.status == routing::Status::Unpredictable || now.status == routing::Status::Unpredictable) {
    return {};
  }
  auto& [tally, seen] = topics_[now.destination->name];
  const bool moved = landingOf(old) != landingOf(now);
  tally.records += records;
  tally.movedRecords += moved ? records : 0;
  if (!seen.insert(tableHash(*key)).second) {
    return {};
  }
  if (++distinctKeys_ > limits::kDiffKeys) {
    return fail(fmt::format("more than {} distinct keys; give a part of the dump", withCommas(limits::kDiffKeys)));
  }
  ++tally.keys;
  tally.movedKeys += moved ? 1 : 0;
  if (moved && tally.examples.size() < kExampleKeys) {
    tally.examples.push_back(
        fmt::format("{} from {} to {}", inQuotes(keys::displayKey(*key)), describeLanding(old), describeLanding(now)));
  }
  return {};
}

Result<void> RecordedKeys::add(std::string_view topic, const dump::Record& record) {
  if (record.keyLost) {
    return {};
  }
  const auto expected = before_.route({topic, {}, record.key, {}}).partition;
  mismatches_ += expected && record.partition && expected != record.partition ? 1U : 0U;
  return add(topic, record.key);
}

std::optional<std::string> RecordedKeys::takeMismatch() {
  if (mismatches_ == 0) {
    return std::nullopt;
  }
  return counted(std::exchange(mismatches_, 0), "record is", "records are") +
         " on another partition than OLD gives, so the count of moves may be wrong; keyroute analyze finds the client "
         "and key format that fit";
}

std::optional<std::string> RecordedKeys::whyUnused() const {
  const std::vector<std::string_view> changed = changedTopics();
  if (changed.empty() || std::ranges::any_of(changed, [&](std::string_view name) { return find(name) != nullptr; })) {
    return std::nullopt;
  }
  return fmt::format(
      "no dump holds a usable key of {}, so the share that moves is calculated; give --topic if the dump calls it "
      "otherwise",
      changed.front());
}

const KeyTally* RecordedKeys::find(std::string_view topic) const {
  const auto found = topics_.find(topic);
  return found == topics_.end() ? nullptr : &found->second.tally;
}

std::vector<std::string_view> RecordedKeys::changedTopics() const {
  std::vector<std::string_view> names;
  for (const detail::TopicPair& pair : detail::matchTopics(before_, after_).pairs) {
    if (keysCanMove(*pair.before, *pair.after)) {
      names.push_back(pair.after->name);
    }
  }
  return names;
}

}  // namespace keyroute::diff
