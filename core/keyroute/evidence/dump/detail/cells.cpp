#include <keyroute/evidence/dump/detail/cells.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr auto kColumnNames = std::to_array<std::pair<std::string_view, Column>>({
    {"key", Column::Key},
    {"topic", Column::Topic},
    {"partition", Column::Partition},
    {"offset", Column::Offset},
    {"ts", Column::Time},
    {"payload", Column::Value},
    {"value", Column::Value},
    {"timestamp", Column::Time},
    {"headers", Column::Headers},
    {"messagekey", Column::Key},
    {"recordkey", Column::Key},
    {"kafkakey", Column::Key},
    {"keyhex", Column::KeyHex},
    {"keybase64", Column::KeyBase64},
    {"keysize", Column::KeySize},
    {"keylength", Column::KeySize},
    {"keylen", Column::KeySize},
    {"keyschemaid", Column::KeySchema},
    {"topicname", Column::Topic},
    {"partitionid", Column::Partition},
    {"kafkapartition", Column::Partition},
    {"time", Column::Time},
    {"timestampms", Column::Time},
    {"createtime", Column::Time},
    {"valuesize", Column::ValueSize},
    {"valuelength", Column::ValueSize},
    {"valuebytes", Column::ValueSize},
    {"size", Column::ValueSize},
});

/// The end of the year 9999.
constexpr std::int64_t kLatestTimeMs = 253'402'300'799'999;

/// Also as a data frame or a spreadsheet writes a whole number: `3.0`, `3E+00`.
std::optional<std::uint32_t> readCount(std::string_view text) {
  if (const auto plain = parseInteger<std::uint32_t>(text); plain || text.empty()) {
    return plain;
  }
  const std::int64_t whole = wholeNumber(parseNumber(text).value_or(-1)).value_or(-1);
  return std::in_range<std::uint32_t>(whole) ? std::optional(static_cast<std::uint32_t>(whole)) : std::nullopt;
}

/// The digits after a decimal point, as thousandths.
int thousandths(std::string_view digits) {
  int value = 0;
  for (std::size_t i = 0; i < 3; ++i) {
    value = (value * 10) + (i < digits.size() ? digits[i] - '0' : 0);
  }
  return value;
}

/// `Z`, `UTC`, `+02`, `+0200`, `+02:00` or nothing.
std::optional<std::chrono::minutes> zoneOffset(std::string_view zone) {
  if (zone.empty() || zone == "Z" || zone == "UTC") {
    return std::chrono::minutes(0);
  }
  if (zone.size() < 3 || (zone.front() != '+' && zone.front() != '-')) {
    return std::nullopt;
  }
  const auto hours = parseInteger<std::uint8_t>(zone.substr(1, 2));
  const auto minutes = parseInteger<std::uint8_t>(zone.size() == 3 ? "0" : zone.substr(zone[3] == ':' ? 4 : 3));
  if (!hours || !minutes) {
    return std::nullopt;
  }
  return std::chrono::minutes(((*hours * 60) + *minutes) * (zone.front() == '-' ? -1 : 1));
}

std::optional<std::int64_t> readIsoTime(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00T00:00:00";
  const auto fits = [](char shape, char seen) {
    return shape == '0' ? isDigit(seen) : seen == shape || (shape == 'T' && seen == ' ');
  };
  if (!std::ranges::equal(kShape, text.substr(0, kShape.size()), fits)) {
    return std::nullopt;
  }
  const auto number = [&](std::size_t from, std::size_t size) {
    return parseInteger<std::uint16_t>(text.substr(from, size)).value_or(0);
  };
  if (number(11, 2) > 24 || number(14, 2) > 59 || number(17, 2) > 60) {
    return std::nullopt;
  }
  const auto date = std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2);
  auto clock = std::chrono::milliseconds(((((number(11, 2) * 60) + number(14, 2)) * 60) + number(17, 2)) * 1000);
  text.remove_prefix(kShape.size());
  if (text.starts_with('.')) {
    const std::size_t digits = leadingDigits(text.substr(1));
    clock += std::chrono::milliseconds(thousandths(text.substr(1, digits)));
    text.remove_prefix(1 + digits);
  }
  const auto offset = zoneOffset(trim(text));
  if (!offset || !date.ok()) {
    return std::nullopt;
  }
  return (std::chrono::sys_days(date).time_since_epoch() + clock - *offset).count();
}

std::optional<std::int64_t> readEpochTime(std::string_view text) {
  const std::size_t digits = leadingDigits(text);
  const auto whole = parseInteger<std::int64_t>(text.substr(0, digits));
  if (!whole || digits == text.size()) {
    // Ten digits are the years 2001 to 2286 as seconds, and four months of 1970 as milliseconds.
    return whole && digits == 10 ? *whole * 1000 : whole;
  }
  const std::string_view fraction = text.substr(digits + 1);
  if (text[digits] != '.' || leadingDigits(fraction) != fraction.size() || digits < 9) {
    return std::nullopt;
  }
  return digits > 11 ? *whole : (*whole * 1000) + thousandths(fraction);
}

}  // namespace

Column columnNamed(std::string_view name) {
  std::array<char, 16> folded{};
  std::size_t size = 0;
  for (const char character : name) {
    const char lower = character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
    if (lower == '_' || lower == '-' || lower == ' ' || lower == '.') {
      continue;
    }
    if (size == folded.size()) {
      return Column::Other;
    }
    folded[size++] = lower;
  }
  for (const auto& [known, column] : kColumnNames) {
    if (known == std::string_view(folded.data(), size)) {
      return column;
    }
  }
  return Column::Other;
}

std::size_t leadingDigits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, isDigit) - text.begin());
}

bool isBlank(std::string_view line) { return trim(line).empty(); }

bool isToolMessage(std::string_view line) {
  constexpr std::array<std::string_view, 6> kOpenings = {"% Reached end of topic", "% Auto-selecting ",
                                                         "% Waiting for group",    "% Group ",
                                                         "Processed a total of ",  "^CProcessed a total of "};
  const bool librdkafkaLog = line.size() > 3 && line[0] == '%' && isDigit(line[1]) && line[2] == '|';
  const bool codeFence = line.starts_with("```") && line.size() < 12;
  return librdkafkaLog || codeFence ||
         std::ranges::any_of(kOpenings, [&](std::string_view start) { return line.starts_with(start); });
}

bool hasReplacementCharacter(std::string_view text) { return text.find("\xef\xbf\xbd") != std::string_view::npos; }

std::optional<std::uint32_t> readPartition(std::string_view text) {
  const auto partition = readCount(trim(text));
  return partition && *partition < limits::kDumpPartitions ? partition : std::nullopt;
}

std::string whyNotPartition(std::string_view text) {
  return fmt::format("the partition is {}, not a number from 0 to {}", inQuotes(text, 24),
                     withCommas(limits::kDumpPartitions - 1));
}

std::optional<std::uint32_t> readSize(std::string_view text) {
  text = trim(text);
  return text == "-1" ? 0 : readCount(text);
}

std::optional<std::int64_t> readTime(std::string_view text) {
  text = trim(text);
  const auto time = text.size() > 4 && text[4] == '-' ? readIsoTime(text) : readEpochTime(text);
  return time && *time >= 0 && *time <= kLatestTimeMs ? time : std::nullopt;
}

Place atLine(std::uint64_t line) {
  return {.line = line <= std::numeric_limits<std::uint32_t>::max() ? static_cast<std::uint32_t>(line) : 0};
}

}  // namespace keyroute::dump::detail
