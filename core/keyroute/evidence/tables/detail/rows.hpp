#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/base/json/document.hpp>
#include <keyroute/base/result.hpp>
#include <keyroute/evidence/tables/detail/columns.hpp>
#include <keyroute/evidence/tables/snapshot.hpp>

/// One row of each kind of table. Each function adds all of a row, or returns false and adds none of it.
namespace keyroute::tables::detail {

/// What rpk states above a table, and not in its rows.
struct Context {
  std::string group;
  std::string topic;
};

/// A line of `kafka-get-offsets`: `orders:4:9120`.
struct ListedOffset {
  std::string_view topic;
  std::uint32_t partition = 0;
  std::optional<std::uint64_t> offset;  ///< Old versions leave it blank when a time has none.
};
[[nodiscard]] std::optional<ListedOffset> parseListedOffset(std::string_view line);
void addListedOffset(const ListedOffset& listed, Snapshot& snapshot);

[[nodiscard]] GroupState parseState(std::string_view name);

/// `kafka-consumer-groups --describe` and `rpk group describe`.
[[nodiscard]] bool addPositionRow(const Columns& row, const Context& context, Snapshot& snapshot);
/// `kafka-consumer-groups --describe --members`.
[[nodiscard]] bool addMemberRow(const Columns& row, const Context& context, Snapshot& snapshot);
/// `kafka-consumer-groups --describe --state`.
[[nodiscard]] bool addStateRow(const Columns& row, const Context& context, Snapshot& snapshot);
/// `rpk topic describe -p`.
[[nodiscard]] bool addWatermarkRow(const Columns& row, const Context& context, Snapshot& snapshot);

/// The reply of `kafka-log-dirs`.
[[nodiscard]] Result<void> addLogDirs(json::Node root, Snapshot& snapshot);

}  // namespace keyroute::tables::detail
