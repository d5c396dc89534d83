#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/json/document.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/unicode.hpp>

namespace keyroute::json::detail {

/// A string's content: a slice of the text, or of `Tree::unescaped` if it had escapes.
struct Slice {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// Entries are in document order, so a container's first child is the entry after it.
struct Entry {
  // Packed, because touching fresh memory is the largest cost of reading a big file.
  Type type : 7 = Type::Null;
  bool isInteger : 1 = false;
  std::uint32_t position : 24 = 0;  ///< Among its siblings.
  std::uint32_t parent = 0;
  std::uint32_t nextSibling = 0;  ///< 0 for the last one.
  std::uint32_t memberBegin = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  Slice name;
  /// By type: the bits of a boolean, integer, double or `Slice`, or the number of children.
  std::uint64_t payload = 0;
};

static_assert(limits::kJsonValues < 1U << 24U);

struct Tree {
  std::string text;
  TextEncoding encoding = TextEncoding::Utf8;
  std::string unescaped;  ///< Addressed as if it followed `text`.
  std::vector<Entry> entries;
  LineIndex lines;

  [[nodiscard]] std::string_view view(Slice slice) const {
    return slice.offset < text.size() ? std::string_view(text.data() + slice.offset, slice.size)
                                      : std::string_view(unescaped).substr(slice.offset - text.size(), slice.size);
  }
};

}  // namespace keyroute::json::detail
