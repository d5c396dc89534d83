#pragma once

#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/unicode.hpp>

namespace keyroute::json {

namespace detail {
struct Tree;
}  // namespace detail

enum class Type : std::uint8_t { Missing, Null, Boolean, Number, String, Array, Object };

/// A value in a `Document`, and where it stands in the text. A cheap handle, valid while a copy of the document lives.
/// Asking for what is not there gives a missing node, so look-ups chain: `root["a"]["b"].integer()`.
class Node {
 public:
  class Iterator;

  Node() = default;

  [[nodiscard]] Type type() const;
  [[nodiscard]] bool exists() const { return tree_ != nullptr; }
  /// Neither missing nor null.
  [[nodiscard]] bool isSet() const { return type() > Type::Null; }
  [[nodiscard]] bool isObject() const { return type() == Type::Object; }
  [[nodiscard]] bool isArray() const { return type() == Type::Array; }

  [[nodiscard]] std::optional<bool> boolean() const;
  /// Any whole number that fits, so also `12.0` and `1e3`.
  [[nodiscard]] std::optional<std::int64_t> integer() const;
  [[nodiscard]] std::optional<double> number() const;
  [[nodiscard]] std::optional<std::string_view> string() const;

  /// The first member of that name. Linear in the number of members.
  [[nodiscard]] Node operator[](std::string_view name) const;
  /// The elements of an array or the members of an object, in the order written.
  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] Iterator end() const;
  [[nodiscard]] std::size_t size() const;
  /// This member's name in its object.
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] Node parent() const;

  /// The value exactly as written: a slice of `Document::text()`.
  [[nodiscard]] std::string_view source() const;
  /// Byte offset in `Document::text()` of the value.
  [[nodiscard]] std::size_t offset() const;
  /// Byte offset of a member's name, or else of the value.
  [[nodiscard]] std::size_t memberOffset() const;
  [[nodiscard]] Place place() const { return placeAt(offset()); }
  [[nodiscard]] Place namePlace() const { return placeAt(memberOffset()); }

  friend bool operator==(const Node&, const Node&) = default;

 private:
  friend class Document;
  Node(const detail::Tree* tree, std::uint32_t index) : tree_(tree), index_(index) {}
  [[nodiscard]] Place placeAt(std::size_t offset) const;

  const detail::Tree* tree_ = nullptr;
  std::uint32_t index_ = 0;
};

class Node::Iterator {
 public:
  using iterator_category = std::forward_iterator_tag;
  using value_type = Node;
  using difference_type = std::ptrdiff_t;

  Iterator() = default;
  explicit Iterator(Node node) : node_(node) {}
  Node operator*() const { return node_; }
  Iterator& operator++();
  Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
  friend bool operator==(const Iterator&, const Iterator&) = default;

 private:
  Node node_;
};

/// Parsed JSON that remembers its text, so that a finding can point into it and an edit can leave the rest alone.
/// Immutable; copies share their storage. Size, depth and value count are bounded by `limits`.
class Document {
 public:
  Document() = default;

  /// Takes a file's bytes in any encoding that `decodeText` knows. Failure has the code `json-syntax`,
  /// `text-encoding` or `limit-exceeded`, and never quotes the input, which may hold a secret.
  [[nodiscard]] static tl::expected<Document, Finding> parse(std::string bytes);

  [[nodiscard]] Node root() const;
  /// UTF-8, without a byte-order mark.
  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] TextEncoding encoding() const;

 private:
  std::shared_ptr<const detail::Tree> tree_;
};

/// How many values the text holds if it is JSON, counted without storing any.
[[nodiscard]] std::size_t countValues(std::string_view text);

/// A JSON string literal for the text. It is also a valid YAML scalar.
[[nodiscard]] std::string quote(std::string_view text);

/// The value on one line without spaces: strings are quoted afresh, and numbers stay as written.
[[nodiscard]] std::string minify(Node node, std::string (*quoteString)(std::string_view) = quote);

}  // namespace keyroute::json
