#include <keyroute/changes/importer/detail/topic_listing.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::importer::detail {
namespace {

/// Their partitions are not chosen by a producer's hash.
constexpr std::array<std::string_view, 4> kInternalTopics{"__consumer_offsets", "__transaction_state",
                                                          "__share_group_state", "__cluster_metadata"};

}  // namespace

void TopicListing::add(std::string_view name, std::optional<std::uint64_t> partitions, const Place& place) {
  if (name.empty() || !partitions || *partitions == 0 || *partitions > limits::kPartitions) {
    refuse(place, fmt::format("topic {} has no usable partition count", inQuotes(name)));
  } else if (!keepInternal_ && std::ranges::find(kInternalTopics, name) != kInternalTopics.end()) {
    findings_.add(Severity::Note, "internal-topic", fmt::format("{} is Kafka's own, and is left out", name),
                  "give --internal-topics to keep it", place);
  } else if (facts_.size() < limits::kTopics) {
    facts_.push_back({Fact::Owner::Topic, std::string(name), {"partitions"}, fmt::to_string(*partitions), place});
  } else if (!std::exchange(full_, true)) {
    findings_.add(Severity::Error, "limit-exceeded", "more than " + counted(limits::kTopics, "topic"), {}, place);
  }
}

void TopicListing::refuse(const Place& place, std::string message) {
  findings_.add(Severity::Error, "listing-incomplete", std::move(message), std::string(howToComplete_), place);
}

void TopicListing::skip(std::string_view name, std::string_view error, const Place& place) {
  warn("topic-unavailable",
       fmt::format("{} is left out, because the broker answered {}", inQuotes(name), inQuotes(error)),
       "check the topic's name and your access to it, and list it again", place);
}

void TopicListing::skipUncounted(std::string_view name, const Place& place) {
  warn("partitions-unknown",
       fmt::format("{} is left out, because it states no partition count and only the broker knows its default",
                   inQuotes(name)),
       "import the output of kafka-topics --describe as well", place);
}

void TopicListing::warn(std::string_view code, std::string message, std::string fix, const Place& place) {
  findings_.add(Severity::Warning, code, std::move(message), std::move(fix), place);
}

Contribution TopicListing::finish() {
  std::ranges::stable_sort(facts_, {}, &Fact::name);
  return {.facts = std::move(facts_), .findings = findings_.take()};
}

}  // namespace keyroute::importer::detail
