#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include <keyroute/routing/table.hpp>

namespace keyroute::routing {

/// Where a run of messages went, and how that compares with where a dump found them. It points into the table.
struct Tally {
  struct Slot {
    Route route;  ///< Of the first message that went here.
    std::uint64_t messages = 0;
  };
  struct Unplaced {
    std::string firstReason;
    std::uint64_t firstLine = 0;
    std::uint64_t messages = 0;
  };

  std::uint64_t messages = 0;
  std::uint64_t refused = 0;
  std::uint64_t compared = 0;   ///< Given a partition, and found on one.
  std::uint64_t differing = 0;  ///< Of those, found on another.
  /// By topic name, then partition number or segment id.
  std::map<std::pair<std::string_view, std::uint64_t>, Slot> slots;
  std::map<Status, Unplaced> unplaced;

  void add(const Message& message, const Route& route, std::optional<std::uint32_t> recordedPartition,
           std::uint64_t line);

  /// One sentence.
  [[nodiscard]] std::string summary() const;
};

}  // namespace keyroute::routing
