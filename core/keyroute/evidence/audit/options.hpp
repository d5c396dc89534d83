#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/result.hpp>
#include <keyroute/evidence/analysis/writers.hpp>
#include <keyroute/routing/config/routing_file.hpp>

namespace keyroute::audit {

/// Topics whose keys must lie on the same partitions.
using JoinedTopics = std::vector<std::string>;

struct Options {
  /// Names, with `*` for any text and `?` for one byte. None means every topic.
  std::vector<std::string> patterns;
  std::optional<analysis::Label> by;
  std::vector<JoinedTopics> joins;
  /// Its counts, partitioners and joins are held against the records.
  std::shared_ptr<const config::RoutingFile> file;
  std::optional<std::uint64_t> clockSkewMs;
  /// The user vouches that each dump holds all of its topics' records.
  bool dumpsAreWhole = false;
  /// Numbers the keys in place of showing them. Repairs keep theirs.
  bool hideKeys = false;
  /// For all the topics that are open at one time.
  std::size_t keyBudgetBytes = limits::kAnalysisKeyBytes / 4 * 3;
  std::size_t listedKeys = 10;

  /// True for a topic that a pattern or one of `joins` names.
  [[nodiscard]] bool wants(std::string_view topic) const;
  /// Those that are asked for by their exact name.
  [[nodiscard]] std::vector<std::string> namedTopics() const;
};

/// `orders,customers`.
[[nodiscard]] Result<JoinedTopics> parseJoin(std::string_view text);

}  // namespace keyroute::audit
