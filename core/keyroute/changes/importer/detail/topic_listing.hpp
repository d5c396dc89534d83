#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/capped_findings.hpp>
#include <keyroute/changes/importer/detail/contribution.hpp>

namespace keyroute::importer::detail {

/// Topics with their partition counts, as a Kafka tool lists them or a manifest declares them.
class TopicListing {
 public:
  /// `howToComplete` is the fix for a listing that is refused, and must outlive this.
  explicit TopicListing(const Options& options,
                        std::string_view howToComplete =
                            "save the whole output of kafka-topics --describe or kcat -L -J, without a filter")
      : keepInternal_(options.internalTopics), howToComplete_(howToComplete) {}

  void add(std::string_view name, std::optional<std::uint64_t> partitions, const Place& place);
  void refuse(const Place& place, std::string message);
  /// For a topic that the broker would not describe.
  void skip(std::string_view name, std::string_view error, const Place& place);
  /// For a topic that is declared without a count.
  void skipUncounted(std::string_view name, const Place& place);
  void warn(std::string_view code, std::string message, std::string fix, const Place& place);

  /// By name, so that ids do not depend on the order in which a broker happened to answer.
  Contribution finish();

 private:
  bool keepInternal_;
  std::string_view howToComplete_;
  bool full_ = false;
  std::vector<Fact> facts_;
  CappedFindings findings_;
};

}  // namespace keyroute::importer::detail
