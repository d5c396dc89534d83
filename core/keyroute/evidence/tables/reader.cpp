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
  std::string_view tool;
  std::array<std::string_view, 2> headings;  ///< That tell it from the others.
  bool (*addRow)(const Columns&, const detail::Context&, Snapshot&);
};

constexpr auto kLayouts = std::to_array<Layout>({
    {"kafka-consumer-groups", {"CURRENT-OFFSET", "CONSUMER-ID"}, detail::addPositionRow},
    {"rpk group describe", {"CURRENT-OFFSET", "MEMBER-ID"}, detail::addPositionRow},
    {"kafka-consumer-groups", {"CURRENT-OFFSET", "LAG"}, detail::addPositionRow},
    {"kafka-consumer-groups", {"CONSUMER-ID", "#PARTITIONS"}, detail::addMemberRow},
    {"kafka-consumer-groups", {"STATE", "#MEMBERS"}, detail::addStateRow},
    {"rpk topic describe", {"PARTITION", "HIGH-WATERMARK"}, detail::addWatermarkRow},
});

/// For rows that came through `grep`.
constexpr std::string_view kUsualHeader =
    "GROUP TOPIC PARTITION CURRENT-OFFSET LOG-END-OFFSET LAG CONSUMER-ID HOST CLIENT-ID";
constexpr std::string_view kGroupNotice = "onsumer group '";

bool mentions(std::string_view line, std::string_view text) { return line.find(text) != std::string_view::npos; }

const Layout* layoutOf(const Words& words) {
  const auto isHeading = [](std::string_view word) {
    return word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ-#() ") == std::string_view::npos;
  };
  if (!std::ranges::all_of(words, isHeading)) {
    return nullptr;
  }
  for (const Layout& layout : kLayouts) {
    if (std::ranges::count(words, layout.headings[0]) > 0 && std::ranges::count(words, layout.headings[1]) > 0) {
      return &layout;
    }
  }
  return nullptr;
}

bool isUsualRow(const Words& words) {
  const auto isCount = [](std::string_view word) { return word == "-" || parseInteger<std::uint64_t>(word); };
  return words.size() == 9 && std::ranges::all_of(std::span(words).subspan(2, 4), isCount) && !isCount(words[1]) &&
         (words[7].starts_with('/') || (words[6] == "-" && words[7] == "-"));
}

/// A shell's prompt with its command, a fence of Markdown, or what the tools and their JVM say beside a table.
bool isChatter(std::string_view line) {
  constexpr auto kStarts = std::to_array<std::string_view>({"$", "# ", "% ", "> ", "```", "===", "--", "[20", "SLF4J",
                                                            "WARNING", "Note:", "Picked up ", "Defaulted ",
                                                            "Querying brokers", "Received log directory"});
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return line.starts_with(start); }) ||
         line.ends_with('$') || line.ends_with('#') || mentions(line, " --") || mentions(line, "rpk group ") ||
         mentions(line, "rpk topic ");
}

bool isGroupNotice(std::string_view line) {
  return mentions(line, kGroupNotice) &&
         (line.starts_with("Consumer ") || line.starts_with("Warning: ") || line.starts_with("Error: "));
}

/// The value after a label of `kafka-topics --describe`. Old versions put no space between them.
std::string_view labelled(std::string_view line, std::string_view label) {
  const std::size_t at = line.find(label);
  const std::string_view rest = at == std::string_view::npos ? "" : trim(line.substr(at + label.size()));
  return rest.substr(0, rest.find_first_of(" \t"));
}

/// Without the colours of `grep` and of pagers, and with plain spaces for those that a chat or a wiki pads with.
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

class TableReader {
 public:
  TableReader(const Origin& origin, Snapshot& snapshot) : origin_(origin), snapshot_(snapshot) {
    context_.topic = origin.topic;
  }

  Result<void> read(std::string_view text) {
    const bool endsMidLine = !text.ends_with('\n');
    while (!text.empty() && problem_.empty()) {
      ++line_;
      if (trim(text.substr(0, text.find('\n'))).starts_with('{')) {
        takeJson(text);
      } else {
        const std::string_view line = takeLine(text);
        readLine(line);
        if (text.empty() && endsMidLine && unreadLine_ != line_ && mayBeCutUnseen(line)) {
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

  void credit(std::string_view tool) {
    hasRead_ = true;
    snapshot_.tools.emplace(tool);
  }

  /// In the other tables, a cell that follows shows that a number is whole.
  [[nodiscard]] bool mayBeCutUnseen(std::string_view line) const {
    const bool endsInDigit = !line.empty() && kDecimalDigits.find(line.back()) != std::string_view::npos;
    return endsInDigit && (detail::parseListedOffset(line) ||
                           (layout_ != nullptr && columns_["HOST"].empty() && layout_->addRow != detail::addStateRow));
  }

  void readLine(std::string_view line) {
    const std::string_view text = trim(line);
    if (text.empty() || readGroupNotice(text) || readTopicLine(text)) {
      return;
    }
    if (const auto listed = detail::parseListedOffset(text)) {
      detail::addListedOffset(*listed, snapshot_);
      credit("kafka-get-offsets");
      layout_ = nullptr;
      inListing_ = true;
      return;
    }
    const Words words = detail::wordsOf(line);
    if (const Layout* const layout = layoutOf(words)) {
      layout_ = layout;
      columns_ = Columns(line);
      return;
    }
    if (layout_ == nullptr && isUsualRow(words)) {
      layout_ = kLayouts.data();
      columns_ = Columns(kUsualHeader);
    }
    if (readRpkLine(words)) {
      layout_ = nullptr;
      inListing_ = false;
    } else if (layout_ != nullptr && columns_.take(line) && layout_->addRow(columns_, context_, snapshot_)) {
      credit(layout_->tool);
      context_.group = columns_.has("GROUP") ? columns_["GROUP"] : context_.group;
    } else if ((layout_ != nullptr || inListing_ || text.starts_with("Error")) && !isChatter(text)) {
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
    if (mentions(line, "does not exist")) {
      problem_ = fmt::format("the tool says that the group {} does not exist", inQuotes(name));
    } else if (mentions(line, "no active members") || mentions(line, "rebalancing")) {
      context_.group = name;
      snapshot_.groups[context_.group].state =
          mentions(line, "no active members") ? GroupState::Empty : GroupState::Rebalancing;
      credit("kafka-consumer-groups");
    }
    return true;
  }

  bool readTopicLine(std::string_view line) {
    if (!line.starts_with("Topic:")) {
      return false;
    }
    const auto count = parseInteger<std::uint32_t>(labelled(line, "PartitionCount:"));
    if (count && *count <= limits::kDumpPartitions) {
      TopicFacts& topic = snapshot_.topics[std::string(labelled(line, "Topic:"))];
      topic.partitionCount = count;
      const std::string_view policy = labelled(line, "cleanup.policy=");
      if (!policy.empty()) {
        topic.cleanupPolicy =
            policy.starts_with("compact") || policy.starts_with("delete,compact") ? "compact" : "delete";
      }
      credit("kafka-topics");
    }
    return true;
  }

  /// The labelled lines and section titles around rpk's tables.
  bool readRpkLine(const Words& words) {
    const std::string_view label = words.front();
    if (words.size() == 3 && label == "cleanup.policy") {
      snapshot_.topics[context_.topic].cleanupPolicy = words[1];
      return true;
    }
    if (words.size() != 2) {
      return words.size() == 1 && (label == "SUMMARY" || label == "CONFIGS" || label == "PARTITIONS");
    }
    const std::string_view value = words[1];
    const auto number = parseInteger<std::uint32_t>(value.substr(value.rfind('/') + 1));
    if (label == "NAME") {
      context_.topic = value;
    } else if (label == "PARTITIONS" && number && *number <= limits::kDumpPartitions) {
      snapshot_.topics[context_.topic].partitionCount = number;
      credit("rpk topic describe");
    } else if (label == "GROUP") {
      context_.group = value;
    } else if (label == "STATE") {
      snapshot_.groups[context_.group].state = detail::parseState(value);
      snapshot_.groups[context_.group].isRedpandas = true;
      credit("rpk group describe");
    } else if (label == "BALANCER") {
      snapshot_.groups[context_.group].assignor = value;
    } else if (label == "MEMBERS") {
      snapshot_.groups[context_.group].memberCount = number;
    } else if (label == "COORDINATOR-PARTITION") {
      snapshot_.groups[context_.group].offsetsPartition = number;
    } else {
      return false;
    }
    return true;
  }

  /// One line as the tool prints it, or all the rest as `jq` does.
  void takeJson(std::string_view& text) {
    const bool isOneLine = trim(text.substr(0, text.find('\n'))).ends_with('}');
    const auto document = json::Document::parse(std::string(isOneLine ? takeLine(text) : std::exchange(text, {})));
    if (!document) {
      problem_ = "the JSON of `kafka-log-dirs` is cut off or broken: " + document.error().message;
    } else if (const Result<void> added = detail::addLogDirs(document->root(), snapshot_); !added) {
      problem_ = added.error().message;
    }
    credit("kafka-log-dirs");
  }

  const Origin& origin_;
  Snapshot& snapshot_;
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
      ((line.starts_with("{\"brokers\":") || line.starts_with("{\"version\":")) && mentions(line, "\"logDirs\":"));
  const bool isRpkSummary =
      words.size() == 2 && ((previousLabel == "GROUP" && words[0].starts_with("COORDINATOR")) ||
                            (previousLabel == "NAME" && (words[0] == "PARTITIONS" || words[0] == "INTERNAL")));
  return isLogDirs || isRpkSummary || layoutOf(words) != nullptr || isUsualRow(words) || isGroupNotice(line) ||
         (line.starts_with("Topic:") && mentions(line, "PartitionCount:"));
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

}  // namespace

bool isTable(std::string_view firstBytes) {
  const std::string head = plainText(decodeStart(firstBytes.substr(0, kHeadBytes)));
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
    if (const auto listed = detail::parseListedOffset(line)) {
      detail::addListedOffset(*listed, listing);
    } else if (!isChatter(line) && !line.starts_with("Skip getting") && (!text.empty() || head.ends_with('\n'))) {
      hasOtherLines = true;
    }
  }
  return !hasOtherLines && isOffsetListing(listing);
}

Result<void> read(std::string bytes, const Origin& origin, Snapshot& snapshot) {
  const Result<DecodedText> decoded = decodeText(std::move(bytes));
  if (!decoded) {
    return fail(decoded.error().message);
  }
  return TableReader(origin, snapshot).read(plainText(decoded->text));
}

}  // namespace keyroute::tables
