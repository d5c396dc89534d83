#include <keyroute/clients/keys/json_key.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::keys {
namespace {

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
    constexpr std::string_view kShortForms = "\"\\\b\t\n\f\r";
    constexpr std::string_view kLetters = "\"\\btnfr";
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
      // Jackson 2 writes these as two escaped surrogates unless told otherwise, and Jackson 3 as UTF-8.
      if (library_ != JsonLibrary::RapidJson && byte >= 0xf0) {
        doubt_ = "Jackson's versions differ in how they write a character above U+FFFF";
      }
    }
    text_ += '"';
    const auto lacksShortForm = [&](std::string rest) {
      std::erase_if(rest, [&](char character) { return kShortForms.find(character) != std::string_view::npos; });
      return !isPrintable(rest);
    };
    if (library_ == JsonLibrary::Unknown && lacksShortForm(std::string(text))) {
      doubt_ = "JSON libraries escape its control characters differently";
    }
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
