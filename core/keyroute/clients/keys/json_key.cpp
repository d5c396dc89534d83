#include <keyroute/clients/keys/json_key.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::keys {
namespace {

/// The characters that every library writes as a backslash and a letter.
constexpr std::string_view kShortForms = "\"\\\b\t\n\f\r";
constexpr std::string_view kLetters = "\"\\btnfr";

class KeyRewriter {
 public:
  explicit KeyRewriter(JsonLibrary library) : library_(library) {}

  JsonKey rewrite(json::Node key) && {
    write(key);
    return doubt_.empty() ? JsonKey(std::move(text_)) : tl::unexpected(doubt_);
  }

 private:
  void write(json::Node node) {  // NOLINT(misc-no-recursion): a document's depth is bounded.
    if (const auto text = node.string()) {
      writeString(*text);
    } else if (node.isArray() || node.isObject()) {
      writeContainer(node);
    } else {
      if (node.type() == json::Type::Number && !keepsItsDigits(node)) {
        doubt_ = "libraries differ in how they write the key's number";
      }
      text_ += node.source();
    }
  }

  [[nodiscard]] bool keepsItsDigits(json::Node number) const {
    return isPlainInteger(number) && (library_ == JsonLibrary::Jackson || parseInteger<std::int64_t>(number.source()));
  }

  void writeContainer(json::Node node) {  // NOLINT(misc-no-recursion)
    std::vector<std::string_view> names;
    text_ += node.isObject() ? '{' : '[';
    std::string_view separator;
    for (const json::Node child : node) {
      text_ += std::exchange(separator, ",");
      if (node.isObject()) {
        writeString(names.emplace_back(child.name()));
        text_ += ':';
      }
      write(child);
    }
    text_ += node.isObject() ? '}' : ']';
    std::ranges::sort(names);
    if (std::ranges::adjacent_find(names) != names.end()) {
      doubt_ = "the key has a member twice";
    }
  }

  void writeString(std::string_view text) {
    text_ += '"';
    for (const char character : text) {
      const auto byte = static_cast<unsigned char>(character);
      if (const std::size_t form = kShortForms.find(character); form != std::string_view::npos) {
        text_ += {'\\', kLetters[form]};
      } else if (byte < ' ') {
        text_ += fmt::format("\\u{:04X}", byte);
      } else {
        text_ += character;
      }
    }
    text_ += '"';
    while (!text.empty()) {
      if (const std::string_view doubt = doubtAbout(takeCodePoint(text).value_or(0)); !doubt.empty()) {
        doubt_ = doubt;
      }
    }
  }

  [[nodiscard]] std::string_view doubtAbout(char32_t character) const {
    if (character < 0x80 && kShortForms.find(static_cast<char>(character)) != std::string_view::npos) {
      return {};
    }
    if (library_ == JsonLibrary::Python && (character < ' ' || character > '~' || character == '/')) {
      return "Python's JSON libraries differ in how they write a slash, or anything but visible ASCII";
    }
    if (library_ == JsonLibrary::Unknown && isUnsafeToShow(character)) {
      return "JSON libraries escape its control characters differently";
    }
    // Jackson 2 writes these as two escaped surrogates unless told otherwise, and Jackson 3 as UTF-8.
    if (library_ != JsonLibrary::RapidJson && character > 0xffff) {
      return "Jackson's versions differ in how they write a character above U+FFFF";
    }
    return {};
  }

  JsonLibrary library_;
  std::string text_;
  std::string_view doubt_;
};

}  // namespace

JsonKey rewriteJson(json::Node key, JsonLibrary library) { return KeyRewriter(library).rewrite(key); }

bool isPlainInteger(json::Node node) {
  return node.type() == json::Type::Number && node.source() != "-0" &&
         node.source().find_first_of(".eE") == std::string_view::npos;
}

}  // namespace keyroute::keys
