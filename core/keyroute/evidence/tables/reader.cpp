#include <keyroute/evidence/tables/reader.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/evidence/limits.hpp>
#include <keyroute/evidence/tables/detail/rows.hpp>

namespace keyroute::tables {
namespace {

using detail::Columns;
using Words = std::vector<std::string_view>;

struct Layout {
  std::array<std::string_view, 2> headings;  ///< That tell it from the others.
  bool (*addRow)(const Columns&, detail::Context&, Snapshot&);
};

constexpr auto kLayouts = std::to_array<Layout>({
    {{"PARTITION", "LAG"}, detail::addPositionRow},
    {{"CURRENT-OFFSET", "LOG-END-OFFSET"}, detail::addPositionRow},
    {{"CONSUMER-ID", "#PARTITIONS"}, detail::addMemberRow},
    {{"STATE", "#MEMBERS"}, detail::addStateRow},
    {{"TOPIC", "ASSIGNED-PARTITIONS"}, detail::addAssignedRow},
    {{"PARTITION", "LOG-END-OFFSET"}, detail::addWatermarkRow},
    {{"PARTITION", "RECORDS"}, detail::addWatermarkRow},
    {{"TOPIC", "PARTITIONS"}, detail::addTopicRow},
});

/// For rows that came through `grep`.
constexpr std::string_view kUsualHeader =
    "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID";
constexpr std::string_view kGroupNotice = "onsumer group '";

/// No heading has a digit, which spares rows the reading of their words as names.
const Layout* layoutOf(std::string_view line) {
  const Columns columns(line.find_first_of(kDecimalDigits) == std::string_view::npos ? line : "");
  const auto* const found = std::ranges::find_if(kLayouts, [&](const Layout& layout) {
    return columns.has(layout.headings[0]) && columns.has(layout.headings[1]) && columns.isHeader();
  });
  return found == kLayouts.end() ? nullptr : found;
}

bool isUsualRow(const Words& words) {
  const auto isCount = [](std::string_view word) { return word == "-" || parseInteger<std::uint64_t>(word); };
  return words.size() == 9 && std::ranges::all_of(std::span(words).subspan(2, 4), isCount) && !isCount(words[1]) &&
         (words[7].starts_with('/') || (words[6] == "-" && words[7] == "-"));
}

/// A partition and two offsets make a row, whose header is missing or unknown.
bool hasLostHeader(const Words& words) {
  return std::ranges::count_if(words, [](auto word) { return parseInteger<std::uint64_t>(word).has_value(); }) >= 3;
}

/// A shell's prompt with its command, a fence of Markdown, a table's rule or total, or what the tools and their JVM say
/// beside a table.
bool isChatter(std::string_view line) {
  constexpr auto kStarts = std::to_array<std::string_view>(
      {"$", "# ", "% ", "> ", "```", "===", "--", "[20", "SLF4J", "WARNING", "Note:", "Picked up ", "Defaulted ",
       "Querying brokers", "Received log directory", "Total ", "Total\t", "Total,", "Total;"});
  const bool isRule = line.find_first_not_of("-=+|:,; \t─┼├┤┌┐└┘┬┴│") == std::string_view::npos;
  return isRule || std::ranges::any_of(kStarts, [&](std::string_view start) { return line.starts_with(start); }) ||
         line.ends_with('$') || line.ends_with('#') || containsAny(line, {" --", "rpk group ", "rpk topic "});
}

bool isGroupNotice(std::string_view line) {
  return contains(line, kGroupNotice) &&
         (line.starts_with("Consumer ") || line.starts_with("Warning: ") || line.starts_with("Error: "));
}

/// A scrape starts with the exporter's own figures, which may fill the head.
bool isPrometheusText(std::string_view text) { return text.starts_with("# HELP ") || text.starts_with("# TYPE "); }

class TableReader {
 public:
  TableReader(const Origin& origin, Snapshot& snapshot) : origin_(origin), snapshot_(snapshot) {
    context_.topic = origin.topic;
  }

  Result<void> read(std::string_view text) {
    for (rest_ = text; !rest_.empty() && problem_.empty();) {
      ++line_;
      if (trim(rest_.substr(0, rest_.find('\n'))).starts_with('{')) {
        takeJson();
      } else {
        const std::string_view line = takeLine(rest_);
        readLine(line);
        if (rest_.empty() && !text.ends_with('\n') && unreadLine_ != line_ && mayBeCutUnseen(line)) {
          remark("table-incomplete", "the last line has no line end. If it was cut, its last figure is too low");
        }
      }
      if (snapshot_.topics.size() > limits::kDumpTopics) {
        problem_ = fmt::format("there are more than {}", counted(limits::kDumpTopics, "topic"));
      }
    }
    if (!problem_.empty()) {
      return fail(fmt::format("line {}: {}", line_, problem_));
    }
    if (!hasRead_ && isPrometheusText(text) && unread_ == 0) {
      return fail("this is Prometheus's text, with no lag or offsets of kafka_exporter or kafka-lag-exporter");
    }
    if (!hasRead_) {
      return fail(unread_ > 0 ? "no row of the table can be read, starting with " + firstUnread_
                              : "the table has no rows");
    }
    if (unread_ > 0) {
      remark("table-incomplete", fmt::format("{} cut off or broken, and left out: first {}",
                                             counted(unread_, "row is", "rows are"), firstUnread_));
    }
    return {};
  }

 private:
  void remark(std::string code, std::string_view message) {
    snapshot_.remarks.push_back({Severity::Warning, std::move(code), fmt::format("{}: {}", origin_.name, message)});
  }

  /// In the other tables, a cell that follows shows that a number is whole.
  [[nodiscard]] bool mayBeCutUnseen(std::string_view line) const {
    const bool endsInDigit = !line.empty() && contains(kDecimalDigits, {&line.back(), 1});
    return endsInDigit && (detail::parseListedOffset(line, {}) || detail::isSample(line) ||
                           (layout_ != nullptr && columns_["HOST"].empty() && layout_->addRow != detail::addStateRow));
  }

  /// Joins the next lines to this one if that makes it whole. Mail wraps between words, and a terminal anywhere.
  template <typename Test>
  bool unwrap(std::string& line, Test isWhole) {
    constexpr std::uint64_t kMostWraps = 3;
    for (const std::string_view gap : {" ", ""}) {
      std::string joined = line;
      std::string_view rest = rest_;
      for (std::uint64_t wraps = 1; wraps <= kMostWraps && !rest.empty(); ++wraps) {
        const std::string_view next = takeLine(rest);
        if (!trim(next).empty() && isWhole(joined.append(gap).append(next))) {
          line = std::move(joined);
          rest_ = rest;
          line_ += wraps;
          return true;
        }
      }
    }
    return false;
  }

  void readHeader(std::string header) {
    while (unwrap(header, [](std::string_view joined) { return Columns(joined).knowsEachNameOnce(); })) {
    }
    layout_ = layoutOf(header);
    columns_ = Columns(header);
    if (!context_.isAmongMembers) {
      context_.namesakes.clear();
    }
  }

  bool readRow(std::string row, std::size_t words) {
    if (words < columns_.size() && columns_.has("HOST")) {
      unwrap(row, [&](std::string_view joined) {
        return detail::wordsOf(joined).size() == columns_.size() && columns_.take(joined) &&
               (columns_["HOST"].starts_with('/') || columns_["HOST"] == "-");
      });
    }
    row_ = std::move(row);
    const bool isRead = columns_.take(row_) && layout_->addRow(columns_, context_, snapshot_);
    context_.group = isRead && columns_.has("GROUP") ? columns_["GROUP"] : context_.group;
    return isRead;
  }

  void readLine(std::string_view line) {
    const std::string_view text = trim(line);
    if (text.empty() || readGroupNotice(text) || readTopicLine(text)) {
      return;
    }
    if (const auto listed = detail::parseListedOffset(text, context_.topic)) {
      detail::addListedOffset(*listed, snapshot_);
      layout_ = nullptr;
      hasRead_ = inListing_ = true;
      return;
    }
    if (layoutOf(line) != nullptr) {
      readHeader(std::string(line));
      return;
    }
    const Words words = detail::wordsOf(line);
    if (layout_ == nullptr && isUsualRow(words)) {
      layout_ = kLayouts.data();
      columns_ = Columns(kUsualHeader);
    }
    const bool isSample = detail::isSample(text);
    if (!isSample && detail::addLabelledLine(text, context_, snapshot_)) {
      layout_ = nullptr;
      inListing_ = false;
      hasRead_ = hasRead_ || snapshot_.groups.contains(context_.group) || snapshot_.topics.contains(context_.topic);
    } else if (isSample ? detail::addSample(text, snapshot_)
                        : layout_ != nullptr && !isChatter(text) && readRow(std::string(line), words.size())) {
      hasRead_ = true;
    } else if ((layout_ != nullptr || inListing_ || isSample || text.starts_with("Error") || hasLostHeader(words)) &&
               !isChatter(text)) {
      countUnread(text);
    }
  }

  void countUnread(std::string_view text) {
    unreadLine_ = line_;
    if (unread_++ == 0) {
      firstUnread_ = fmt::format("line {}, {}", line_, inQuotes(text));
    }
    if (const auto group = snapshot_.groups.find(context_.group);
        layout_ != nullptr && group != snapshot_.groups.end()) {
      group->second.hasUnreadRows = true;
    }
  }

  bool readGroupNotice(std::string_view line) {
    if (!isGroupNotice(line)) {
      return false;
    }
    std::string_view name = line.substr(line.find(kGroupNotice) + kGroupNotice.size());
    name = name.substr(0, name.rfind('\''));
    if (contains(line, "does not exist")) {
      problem_ = fmt::format("the tool says that the group {} does not exist", inQuotes(name));
    } else if (contains(line, "no active members") || contains(line, "rebalancing")) {
      context_.group = name;
      snapshot_.groups[context_.group].state =
          contains(line, "no active members") ? GroupState::Empty : GroupState::Rebalancing;
      hasRead_ = true;
    }
    return true;
  }

  bool readTopicLine(std::string_view line) {
    if (!line.starts_with("Topic:")) {
      return false;
    }
    const auto count = parseInteger<std::uint32_t>(wordAfter(line, "PartitionCount:"));
    if (count && *count <= limits::kDumpPartitions) {
      TopicFacts& topic = snapshot_.topics[std::string(wordAfter(line, "Topic:"))];
      topic.partitionCount = count;
      const std::string_view policy = wordAfter(line, "cleanup.policy=");
      if (!policy.empty()) {
        topic.cleanupPolicy =
            policy.starts_with("compact") || policy.starts_with("delete,compact") ? "compact" : "delete";
      }
      hasRead_ = true;
    }
    return true;
  }

  /// One line as the tool prints it, or all up to a fence of Markdown as `jq` does.
  void takeJson() {
    const bool isOneLine = trim(rest_.substr(0, rest_.find('\n'))).ends_with('}');
    const std::string_view text = rest_.substr(0, rest_.find(isOneLine ? "\n" : "\n```"));
    rest_.remove_prefix(text.size());
    takeLine(rest_);
    const auto document = json::Document::parse(std::string(text));
    if (!document) {
      problem_ = "the JSON is cut off or broken: " + document.error().message;
      return;
    }
    const json::Node status = document->root()["status"];
    const Result<void> added = status.isObject() ? detail::addBurrowStatus(status, snapshot_)
                                                 : detail::addLogDirs(document->root(), snapshot_);
    problem_ = added ? "" : added.error().message;
    hasRead_ = true;
  }

  const Origin& origin_;
  Snapshot& snapshot_;
  std::string_view rest_;
  std::string row_;  ///< That `columns_` points into.
  detail::Context context_;
  const Layout* layout_ = nullptr;
  Columns columns_;
  bool inListing_ = false;
  bool hasRead_ = false;
  std::uint64_t line_ = 0;
  std::uint64_t unread_ = 0;
  std::uint64_t unreadLine_ = 0;
  std::string firstUnread_;
  std::string problem_;
};

bool startsATable(std::string_view line, const Words& words, std::string_view previousLabel) {
  const bool isLogDirs =
      line.starts_with("Querying brokers for log") || line.starts_with("\"logDirs\":") ||
      ((line.starts_with("{\"brokers\":") || line.starts_with("{\"version\":")) && contains(line, "\"logDirs\":"));
  const bool isRpkSummary =
      words.size() == 2 && ((previousLabel == "GROUP" && words[0].starts_with("COORDINATOR")) ||
                            (previousLabel == "NAME" && (words[0] == "PARTITIONS" || words[0] == "INTERNAL")));
  const bool isMonitors =
      detail::isSample(line) || containsAny(line, {"\"consumer status returned\"", "\"current_lag\":"});
  return isLogDirs || isRpkSummary || isMonitors || line.starts_with("Group ID:") || layoutOf(line) != nullptr ||
         isUsualRow(words) || isGroupNotice(line) || (line.starts_with("Topic:") && contains(line, "PartitionCount:"));
}

/// Keys can look like `a:1:2` too. A listing numbers partitions from 0, names each once, and has gaps only in the topic
/// where it breaks off. A paste may hold two listings.
bool isOffsetListing(const Snapshot& listing) {
  std::size_t withGaps = 0;
  bool hasFirstPartition = false;
  for (const auto& [name, topic] : listing.topics) {
    if (std::ranges::any_of(topic.partitions, [](const auto& entry) { return entry.second.listings > 2; })) {
      return false;
    }
    withGaps += topic.leastCount() > topic.partitions.size() ? 1U : 0U;
    hasFirstPartition = hasFirstPartition || topic.partitions.contains(0);
  }
  return hasFirstPartition && withGaps <= 1;
}

/// A JSON reply as it is pasted from a ticket or a chat, without the Markdown fence around it.
std::string_view withoutFence(std::string_view text) {
  constexpr std::string_view kFence = "```";
  std::string_view inner = trim(text);
  if (!takeLine(inner).starts_with(kFence)) {
    return text;
  }
  return inner.substr(0, inner.size() - (inner.ends_with(kFence) ? kFence.size() : 0));
}

}  // namespace

bool isTable(std::string_view firstBytes) {
  const std::string head = plainText(decodeStart(firstBytes.substr(0, kHeadBytes)));
  if (detail::startsAsReply(withoutFence(head))) {
    return true;
  }
  Snapshot listing;
  bool hasOtherLines = false;
  std::string_view previousLabel;
  for (std::string_view text = head; !text.empty();) {
    const std::string_view line = trim(takeLine(text));
    if (line.empty()) {
      continue;
    }
    const Words words = detail::wordsOf(line);
    if (startsATable(line, words, previousLabel)) {
      return true;
    }
    previousLabel = words.front();
    if (const auto listed = detail::parseListedOffset(line, {})) {
      detail::addListedOffset(*listed, listing);
    } else if (!isChatter(line) && !line.starts_with("Skip getting") && (!text.empty() || head.ends_with('\n'))) {
      hasOtherLines = true;
    }
  }
  return isPrometheusText(head) || (!hasOtherLines && isOffsetListing(listing));
}

Result<void> read(std::string bytes, const Origin& origin, Snapshot& snapshot) {
  const Result<DecodedText> decoded = decodeText(std::move(bytes));
  KEYROUTE_RETURN_IF_ERROR(decoded);
  if (const std::string_view reply = withoutFence(decoded->text); detail::startsAsReply(reply.substr(0, kHeadBytes))) {
    return detail::addReply(std::string(reply), origin.topic, snapshot);
  }
  return TableReader(origin, snapshot).read(plainText(decoded->text));
}

std::string plainText(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  constexpr std::string_view kColourStart = "\x1b[";
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    if (text.starts_with(kColourStart)) {
      text.remove_prefix(kColourStart.size());
      takeRun(text, "0123456789;");
      text.remove_prefix(text.starts_with('m') || text.starts_with('K') ? 1 : 0);
    } else {
      const bool pads = text.starts_with(kNoBreakSpace);
      plain += pads ? ' ' : text.front();
      text.remove_prefix(pads ? kNoBreakSpace.size() : 1);
    }
  }
  return plain;
}

}  // namespace keyroute::tables
