#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <keyroute/evidence/dump/record.hpp>
#include <keyroute/routing/table.hpp>

namespace keyroute::diff {

/// What a change does to one topic's keys in a dump.
struct KeyTally {
  std::uint64_t keys = 0;
  std::uint64_t records = 0;  ///< Those with a key.
  std::uint64_t movedKeys = 0;
  std::uint64_t movedRecords = 0;
  std::vector<std::string> examples;  ///< The first few, such as `"cart-17" from 4 to 10`.
};

/// Routes a dump's keys through both tables as the records stream by.
class RecordedKeys {
 public:
  RecordedKeys(routing::Table before, routing::Table after);

  /// Counts nothing for a null key, or for a topic that either table lacks. Fails past `limits::kDiffKeys` keys.
  [[nodiscard]] Result<void> add(std::string_view topic, Key key, std::uint64_t records = 1);
  /// Passes over a lost key, and notes a record that is not where the old table puts it.
  [[nodiscard]] Result<void> add(std::string_view topic, const dump::Record& record);

  /// A warning if the records since the last call contradict the old table.
  [[nodiscard]] std::optional<std::string> takeMismatch();
  /// A warning if keys can move, but none of them was added.
  [[nodiscard]] std::optional<std::string> whyUnused() const;

  /// By its shortest name in the new table. Null if no key of that topic was added.
  [[nodiscard]] const KeyTally* find(std::string_view topic) const;

  /// The topics whose keys can move. A dump that names no topic is of use only for one of these.
  [[nodiscard]] std::vector<std::string_view> changedTopics() const;

 private:
  struct TopicKeys {
    KeyTally tally;
    std::unordered_set<std::uint64_t> seen;  ///< Hashes, so that memory does not grow with the keys' length.
  };

  routing::Table before_;
  routing::Table after_;
  std::map<std::string_view, TopicKeys> topics_;
  std::size_t distinctKeys_ = 0;
  std::uint64_t mismatches_ = 0;
};

}  // namespace keyroute::diff
