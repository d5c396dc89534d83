#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/hosts/proxy/verdict.hpp>

#include "wasm/host.hpp"

namespace keyroute::filter {

/// The host's counters, by name. A host never frees one, and takes a new id each time a name is defined again.
class Counters {
 public:
  explicit Counters(Host& host) : host_(host) {}

  /// Adds to `keyroute.<name>`.
  void add(std::string_view name, std::uint64_t amount = 1);
  [[nodiscard]] bool has(std::string_view name) const { return ids_.contains(name); }
  [[nodiscard]] std::size_t size() const { return ids_.size(); }

 private:
  Host& host_;
  std::map<std::string, std::optional<std::uint32_t>, std::less<>> ids_;
};

/// Counts the messages of one table as `keyroute.messages.outcome.<outcome>.topic.<topic>`. Names come from the
/// table, never from a request. The host is called once for each flush, not for each request.
class MessageCounts {
 public:
  MessageCounts(Counters& counters, routing::Table table);

  void add(const proxy::Tally& tally);
  void flush();

 private:
  [[nodiscard]] std::string topicLabel(std::size_t row) const;

  Counters& counters_;
  routing::Table table_;
  std::size_t namedTopics_;
  /// A row of outcomes for each named topic, then one for all other topics, then one for no topic.
  std::vector<std::uint64_t> pending_;
  std::vector<std::size_t> touched_;
};

}  // namespace keyroute::filter
