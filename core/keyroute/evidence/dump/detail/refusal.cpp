#include <keyroute/evidence/dump/detail/refusal.hpp>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/detail/cells.hpp>
#include <keyroute/evidence/dump/detail/json_cursor.hpp>

namespace keyroute::dump::detail {
namespace {

/// A tool's output is known by two texts: on one of its first lines, or anywhere in JSON that has no keys.
struct OtherTool {
  std::string_view mark;
  std::string_view secondMark;
  std::string_view what;
  std::string_view instead;  ///< Empty where the advice is to capture the records.
};

constexpr auto kOtherTools = std::to_array<OtherTool>({
    {"PartitionCount:", "", "`kafka-topics --describe`, which has no records"},
    {"Topic: ", "Leader: ", "`kafka-topics --describe`, which has no records"},
    {"\"logDirs\"", "", "`kafka-log-dirs`, which has sizes and no records"},
    {"\"brokers\"", "\"topics\"", "the metadata of `kcat -L`, which has no records"},
    {"\"originating_broker\"", "", "the metadata of `kcat -L`, which has no records"},
    {"Metadata for ", "from broker", "the metadata of `kcat -L`, which has no records"},
    {"LOG-START-OFFSET", "HIGH-WATERMARK", "`rpk topic describe`, which has offsets and no records"},
    {"CURRENT-OFFSET", "MEMBER-ID", "`rpk group describe`, which has offsets and no records"},
    {"CURRENT-OFFSET", "LOG-END-OFFSET", "`kafka-consumer-groups --describe`, which has offsets and no records"},
    {"GROUP ", "CONSUMER-ID", "`kafka-consumer-groups --describe`, which has members and no records"},
    {"GROUP ", "ASSIGNMENT-STRATEGY", "`kafka-consumer-groups --describe`, which has a group's state and no records"},
    {"Topic ", "] at offset ", "kcat with a format that has no %k"},
    {"PARTITION ", "NEWEST_OFFSET", "`kafkactl describe`, which has offsets and no records",
     "print those with kafkactl consume TOPIC -b -e --print-partitions --print-keys"},
    {"Partition ", "High Watermark", "kaf's `describe`, which has offsets and no records",
     "print those with kaf consume TOPIC --output json"},
    {"# TYPE ", "kafka_", "an exporter's metrics, which have no records", "give them to `keyroute assign`"},
    {"configs for ", " are:", "`kafka-configs --describe`", "give it to `keyroute policy survey`"},
    {"kind:", "KafkaTopic", "Strimzi's KafkaTopic", "give it to `keyroute import`"},
    {" records sent, ", "records/sec", "`kafka-producer-perf-test`, which shows no keys"},
    {"Current ACLs for ", "", "`kafka-acls`, which has no records"},
    {"ConsumerCoordinator", "groupId=", "a Java consumer's log",
     "for its group, give `keyroute assign` the output of kafka-consumer-groups --describe"},
    {"ProducerConfig values:", "", "a Java producer's log of its settings, which shows no keys"},
});
constexpr std::string_view kPrintKeys =
    "add --property print.key=true --property print.partition=true to kafka-console-consumer";
constexpr auto kOtherJson = std::to_array<OtherTool>({
    {"\"op\"", "\"after\"", "Debezium's change events without their keys", kPrintKeys},
    {"\"database\"", "\"table\"", "Maxwell's rows or its keys, without partitions", kPrintKeys},
    {"\"error\"", "\"request\"", "a reply of Burrow",
     "give that of /v3/kafka/CLUSTER/consumer/GROUP/lag to `keyroute assign`"},
    {"\"resultType\"", "", "a reply of Prometheus", "give it to `keyroute simulate`"},
    {"\"msgRateIn\"", "", "`pulsar-admin topics stats`, which has no messages",
     "print those with pulsar-client consume"},
    {"\"worker_id\"", "", "the status of a connector of Kafka Connect, which has no records"},
    {"\"newestOffset\"", "", "`kafkactl describe -o json`", "leave out -o json"},
});
/// rpk prints a summary and the topic's settings before its table of partitions.
constexpr std::size_t kToolLines = 80;
constexpr std::size_t kMostTitleLines = 3;
/// Names of people, firms and products seldom run to this many words.
constexpr std::ptrdiff_t kProseWords = 7;

std::string refusalOf(const OtherTool& tool) {
  return fmt::format(
      "this is {}; {}", tool.what,
      tool.instead.empty() ? "capture the records with: " + captureCommand({}) : std::string(tool.instead));
}

/// Lines of `topic:partition:offset` that list each partition from 0 on, once. Keys such as `eu:7:12` do not.
bool isOffsetListing(HeadLines head) {
  std::map<std::string_view, std::set<std::uint32_t>> partitions;
  for (const std::string_view line : head) {
    const std::vector<std::string_view> cells = split(line, ':');
    const auto partition = cells.size() == 3 ? parseInteger<std::uint32_t>(cells[1]) : std::nullopt;
    if (!partition || !parseInteger<std::int64_t>(cells[2]) || !partitions[cells[0]].insert(*partition).second) {
      return false;
    }
  }
  // The head may stop inside the last topic.
  const auto hasGaps = [](const auto& topic) { return *topic.second.rbegin() >= topic.second.size(); };
  return head.size() > 1 && std::ranges::count_if(partitions, hasGaps) <= (partitions.size() > 1 ? 1 : 0) &&
         partitions.size() < head.size();
}

/// Confluent's CLI sets its labels apart with spaces, and the value with a tab. The key would come before them.
bool isConfluentWithoutKeys(std::string_view line) {
  const std::string_view labels = line.substr(0, line.find('\t'));
  return labels.size() < line.size() && holds(labels, " Offset:") && isDigit(labels.back()) &&
         (labels.starts_with("Partition:") || labels.starts_with("Timestamp:"));
}

/// Such as `"3","cart-17"`, which no format string can unquote.
bool startsWithQuotedNumber(std::string_view line) {
  return takePrefix(line, "\"") && !takeRun(line, kDecimalDigits).empty() && takePrefix(line, "\"") &&
         !takeRun(line, "\t,;|").empty() && line.starts_with('"');
}

/// What the line looks like if not a key, completing "the lines look like".
std::string_view otherLikeness(std::string_view line) {
  const std::string_view text = trim(line);
  const auto words = std::ranges::count(text, ' ') + 1;
  if (text.starts_with('{') && text.ends_with('}') && !holds(text, "\t")) {
    return {};
  }
  if (text.find_first_not_of("-=_*#+|{}[](),; ") == std::string_view::npos && !text.empty()) {
    return "rules or brackets";
  }
  const auto numbers =
      std::ranges::count_if(split(text, ' '), [](auto word) { return readWholeNumber(word).has_value(); });
  if ((numbers > 1 && words > 3) || holds(text, "  ") || holds(text, "\t") || holds(text, " | ")) {
    return "the rows of a table";
  }
  if ((text.starts_with('<') && text.ends_with('>') && holds(text, "/")) || line.starts_with("  ") ||
      line.starts_with('\t') || text.starts_with("# ") || text.ends_with(" {") || holds(text, " = ")) {
    return "markup or code";
  }
  const bool hasFields = words > 1 && text.find_first_of("[=>") != std::string_view::npos && !text.ends_with('}');
  if (hasFields || holds(text, ": ") || holds(text, "Partition:") || holds(text, ":[") ||
      (words > 1 && text.ends_with(':'))) {
    return "labelled fields or a log";
  }
  const bool isLogLine = holds(text, " INFO ") || holds(text, " WARN ") || holds(text, " ERROR ");
  const bool isSentence = words >= kProseWords || (words > 3 && text.find_last_of(".!?") == text.size() - 1);
  return isLogLine || isSentence ? "prose or a log" : "";
}

bool isUnlikeAKey(std::string_view line) { return !otherLikeness(line).empty(); }

}  // namespace

std::string whyToolHasNoKeys(HeadLines head) {
  for (const std::string_view line : firstFew(head, kToolLines)) {
    for (const OtherTool& tool : kOtherTools) {
      if (holds(line, tool.mark) && holds(line, tool.secondMark)) {
        return refusalOf(tool);
      }
    }
    if (isConfluentWithoutKeys(line)) {
      return refusalOf({.what = "Confluent's CLI without its keys", .instead = "add --print-key"});
    }
  }
  if (!head.empty() && std::ranges::all_of(head, startsWithQuotedNumber)) {
    return "the cells are quoted and the columns have no names; add a header with key and partition, or capture the "
           "topic with: " +
           captureCommand({});
  }
  return isOffsetListing(head) ? refusalOf({.what = "`kafka-get-offsets`, which has offsets and no records"}) : "";
}

bool isJsonOfIds(std::string_view line) {
  const JsonValue whole = parseJsonValue(trim(line));
  // Connect's envelope has the key itself under `payload`.
  const bool inEnvelope = whole.kind == JsonValue::Kind::Object && memberOf(whole, "schema").isSet();
  const JsonValue key = inEnvelope ? memberOf(whole, "payload") : whole;
  if (key.kind != JsonValue::Kind::Object) {
    return false;
  }
  JsonCursor cursor(key.text);
  std::size_t ids = 0;
  for (auto member = cursor.next(); member; member = cursor.next(), ++ids) {
    const std::string name = lowerCase(member->name);
    if (name != "id" && !name.ends_with("_id") && !member->name.ends_with("Id") && !member->name.ends_with("ID")) {
      return false;
    }
  }
  return ids > 0;
}

std::string whyJsonHasNoKeys(std::string_view text) {
  const auto* const known = std::ranges::find_if(
      kOtherJson, [&](const OtherTool& tool) { return holds(text, tool.mark) && holds(text, tool.secondMark); });
  constexpr std::string_view kOrKeys = ". If each line is itself a key, give --format keys";
  if (known != kOtherJson.end()) {
    return refusalOf(*known) + std::string(known->instead == kPrintKeys ? kOrKeys : "");
  }
  // A console saves a list, and a command prints a value a line.
  return fmt::format("the JSON has no \"key\" or \"partition\" field, so it is probably values alone{}{}",
                     trim(text).starts_with('[')
                         ? ", as a web console saves them. In AKHQ, use \"Download query result\""
                         : fmt::format(": {}", kPrintKeys),
                     kOrKeys);
}

std::string whyNotKeys(HeadLines lines) {
  const auto unlike = static_cast<std::size_t>(std::ranges::count_if(lines, isUnlikeAKey));
  if (isNearlyAll(lines.size() - unlike, lines.size())) {
    return {};
  }
  return fmt::format(
      "this is in no format that keyroute knows, and its lines look like {} and not like keys. If each line is a key, "
      "give --format keys; if it has fields, name them, as in --format '%p\\t%k'. Or capture the topic with: {}",
      otherLikeness(*std::ranges::find_if(lines, isUnlikeAKey)), captureCommand({}));
}

std::size_t titleLinesOverKeys(HeadLines head) {
  const auto isSpaced = [](std::string_view line) { return holds(trim(line), " ") || isUnlikeAKey(line); };
  // Over many keys without a space, any line of several words is a title.
  const bool wordsStandOut = head.size() > kTitleLines && std::ranges::none_of(head.subspan(kMostTitleLines), isSpaced);
  const auto firstKey =
      wordsStandOut ? std::ranges::find_if_not(head, isSpaced) : std::ranges::find_if_not(head, isUnlikeAKey);
  const auto title = static_cast<std::size_t>(firstKey - head.begin());
  const bool restIsClean = std::none_of(firstKey, head.end(), isUnlikeAKey);
  return restIsClean && title <= kMostTitleLines && title * 2 < head.size() ? title : 0;
}

}  // namespace keyroute::dump::detail
