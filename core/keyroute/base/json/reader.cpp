#include <keyroute/base/json/reader.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/name_index.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::json {
namespace {

std::string subjectOf(Node node) {
  if (!node.parent().exists()) {
    return "the document";
  }
  return node.parent().isArray() ? "each entry of " + subjectOf(node.parent()) : inQuotes(node.name());
}

std::string_view describeType(Type type) {
  constexpr std::array<std::string_view, 7> kPhrases{"missing",  "null",     "true or false", "a number",
                                                     "a string", "an array", "an object"};
  return kPhrases[static_cast<std::size_t>(type)];
}

std::string fixForType(Node node, std::string_view wanted) {
  const std::string_view text = node.string().value_or("");
  if (wanted.find("number") != std::string_view::npos && !text.empty()) {
    return parseNumber(text) ? "remove the quotes" : "write a plain number, without a unit or separators";
  }
  if (wanted == describeType(Type::Boolean) && (text == "true" || text == "false")) {
    return "remove the quotes";
  }
  if (wanted == describeType(Type::String) && (node.number() || node.boolean())) {
    return "put it in double quotes";
  }
  return wanted == describeType(Type::Array) ? "put it in [ ]" : "";
}

std::string signedWithCommas(std::int64_t value) {
  const auto bits = static_cast<std::uint64_t>(value);
  return value < 0 ? '-' + withCommas(0 - bits) : withCommas(bits);
}

}  // namespace

bool Reader::full() const { return problems_.size() > limits::kLoadProblems; }

void Reader::add(Place place, std::string_view code, std::string message, std::string fix) {
  if (problems_.size() == limits::kLoadProblems) {
    code = "limit-exceeded";
    message = fmt::format("there are more than {} problems; the rest are not listed", withCommas(problems_.size()));
    fix.clear();
  }
  problems_.push_back({Severity::Error, std::string(code), std::move(message), std::move(fix), std::move(place)});
}

void Reader::error(Node node, std::string_view code, std::string message, std::string fix) {
  if (!full()) {
    add(node.place(), code, std::move(message), std::move(fix));
  }
}

void Reader::wrongType(Node node, std::string_view wanted) {
  if (!full()) {
    error(node, "wrong-type", fmt::format("{} must be {}, not {}", subjectOf(node), wanted, describeType(node.type())),
          fixForType(node, wanted));
  }
}

void Reader::unknownField(Node member, std::string fix) {
  if (!full()) {
    add(member.namePlace(), "unknown-field", "unknown field " + inQuotes(member.name()), std::move(fix));
  }
}

void Reader::repeatedField(Node member, Node first) {
  if (!full()) {
    add(member.namePlace(), "duplicate-field",
        fmt::format("{} is already set on line {}", inQuotes(member.name()), first.namePlace().line),
        "keep one of the two");
  }
}

bool Reader::isOfType(Node node, Type type) {
  if (node.isSet() && node.type() != type) {
    wrongType(node, describeType(type));
  }
  return node.type() == type;
}

bool Reader::map(Node node) {
  if (!isOfType(node, Type::Object)) {
    return false;
  }
  constexpr std::size_t kFewMembers = 16;
  if (node.size() <= kFewMembers) {
    for (const Node member : node) {
      if (const Node first = node[member.name()]; first != member) {
        repeatedField(member, first);
      }
    }
    return true;
  }
  const std::vector<Node> members(node.begin(), node.end());
  NameIndex seen;
  for (std::uint32_t position = 0; position < members.size(); ++position) {
    if (const NameIndex::Entry entry = seen.insert(members[position].name(), position); !entry.isNew) {
      repeatedField(members[position], members[entry.value]);
    }
  }
  return true;
}

bool Reader::object(Node node, std::span<const std::string_view> fields) {
  if (!map(node)) {
    return false;
  }
  for (const Node member : node) {
    if (std::ranges::find(fields, member.name()) == fields.end() && !full()) {
      unknownField(member, suggestChoice(member.name(), fields));
    }
  }
  return true;
}

bool Reader::array(Node node) { return isOfType(node, Type::Array); }

bool Reader::element(Node node, std::initializer_list<std::string_view> fields) {
  if (node.type() == Type::Null) {
    wrongType(node, describeType(Type::Object));
  }
  return object(node, fields);
}

Node Reader::required(Node object, std::string_view field) {
  const Node member = object[field];
  if (object.isObject() && !member.isSet()) {
    error(object, "missing-field", inQuotes(field) + " is required here", "add it");
  }
  return member;
}

std::optional<bool> Reader::boolean(Node node) { return isOfType(node, Type::Boolean) ? node.boolean() : std::nullopt; }

std::optional<double> Reader::number(Node node) { return isOfType(node, Type::Number) ? node.number() : std::nullopt; }

std::optional<std::string_view> Reader::string(Node node) {
  return isOfType(node, Type::String) ? node.string() : std::nullopt;
}

std::optional<std::int64_t> Reader::integer(Node node, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> value = node.integer();
  if (!node.isSet() || (value && *value >= least && *value <= most)) {
    return value;
  }
  const std::optional<double> number = node.number();
  if (!number) {
    wrongType(node, "a whole number");
  } else if (!full()) {
    const bool whole = *number == std::floor(*number);
    error(node, whole ? "out-of-range" : "wrong-type",
          fmt::format("{} must be a whole number from {} to {}, not {}", subjectOf(node), signedWithCommas(least),
                      signedWithCommas(most), node.source().substr(0, 40)));
  }
  return std::nullopt;
}

std::optional<std::uint32_t> Reader::count(Node node, std::uint32_t least, std::uint32_t most) {
  const std::optional<std::int64_t> value = integer(node, least, most);
  return value ? std::optional(static_cast<std::uint32_t>(*value)) : std::nullopt;
}

std::optional<std::size_t> Reader::choice(Node node, std::span<const std::string_view> choices) {
  const std::optional<std::string_view> text = string(node);
  if (!text) {
    return std::nullopt;
  }
  if (const auto found = std::ranges::find(choices, *text); found != choices.end()) {
    return static_cast<std::size_t>(found - choices.begin());
  }
  if (!full()) {
    error(node, "unknown-value", fmt::format("{} cannot be {}", subjectOf(node), inQuotes(*text)),
          suggestChoice(*text, choices));
  }
  return std::nullopt;
}

Findings Reader::takeProblems() {
  sortByPlace(problems_);
  return std::exchange(problems_, {});
}

}  // namespace keyroute::json
