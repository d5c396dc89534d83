#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/json/document.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/routing/proxy/request.hpp>

namespace keyroute::proxy::detail {

/// The bytes of the body that give way when a record's partition is written into it.
struct Opening {
  enum class Form : std::uint8_t {
    Number,            ///< In place of a null.
    FirstMember,       ///< Right after the brace of an object that has members.
    OnlyMember,        ///< Right after the brace of an empty one.
    IggyPartitioning,  ///< In place of the whole object.
  };

  Form form = Form::Number;
  std::string_view member;
  std::size_t offset = 0;
  std::size_t size = 0;

  /// What takes their place.
  [[nodiscard]] std::string filledWith(std::uint32_t partition) const;
};

/// One message of a request, or for Iggy all of them, which share one key.
struct Record {
  std::optional<std::string_view> topic;
  std::vector<std::string_view> markers;
  Key key;
  std::string_view whyKeyIsUnknown;  ///< Set when there is a key, but its bytes cannot be known.
  std::optional<std::int64_t> partition;
  std::uint32_t messages = 1;
  std::optional<std::uint64_t> bytes;  ///< Nothing when it is the whole request's size.
  std::optional<Opening> opening;      ///< Set in a produce request.
};

/// What was read from a request. Records point into the request and into the batch's own storage.
class Batch {
 public:
  std::vector<Record> records;

  void clear();
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }
  /// The nodes last until the next call. Their offsets count from the start of `text`.
  Checked<json::Node> parse(std::string_view text);
  /// A new record, unless the request has too many.
  Checked<Record*> add();

 private:
  std::deque<std::string> texts_;
  json::Document document_;
};

enum class Reading : std::uint8_t { Complete, NeedsBody, NotAMessage };

/// Refuses a body that is compressed, declares a character set other than UTF-8, or holds too many JSON values.
[[nodiscard]] Checked<void> requirePlainBody(const Request& request);

/// The member, or a missing node. One that is there twice is refused, because parsers disagree on which counts.
[[nodiscard]] Checked<json::Node> onlyMember(json::Node object, std::string_view name);

[[nodiscard]] Checked<std::int64_t> parsePartition(std::string_view text);

[[nodiscard]] tl::unexpected<Refusal> invalidBody(std::string reason);
[[nodiscard]] tl::unexpected<Refusal> brokenEscape(std::string_view where);

}  // namespace keyroute::proxy::detail
