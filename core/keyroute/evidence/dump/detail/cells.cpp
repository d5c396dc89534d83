#include <keyroute/evidence/dump/detail/cells.hpp>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/date.hpp>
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
  auto time = readEpochTime(text);
  time = time ? time : parseDate(text);
  return time && *time >= 0 && *time <= kLatestTimeMs ? time : std::nullopt;
}

Place atLine(std::uint64_t line) {
  return {.line = line <= std::numeric_limits<std::uint32_t>::max() ? static_cast<std::uint32_t>(line) : 0};
}

}  // namespace keyroute::dump::detail
