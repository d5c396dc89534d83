#include <keyroute/evidence/analysis/writers.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/detail/label_safety.hpp>
#include <keyroute/evidence/analysis/detail/phrases.hpp>
#include <keyroute/evidence/analysis/detail/stray_writers.hpp>
#include <keyroute/evidence/analysis/report.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::analysis {
namespace {

/// A sentence names this many writers, or producer ids, and counts the rest.
constexpr std::size_t kNamedWriters = 3;

using WriterGroup = std::vector<const Writer*>;

template <typename Accept>
WriterGroup writersThat(const Report& report, Accept accept) {
  WriterGroup group;
  // A label with one value tells nobody apart.
  if (report.attribution.writers.size() > 1) {
    for (const Writer& writer : report.attribution.writers) {
      if (accept(writer)) {
        group.push_back(&writer);
      }
    }
  }
  return group;
}

WriterGroup writersOf(const Report& report, std::size_t producer) {
  return writersThat(report, [&](const Writer& writer) { return std::ranges::count(writer.producers, producer) > 0; });
}

WriterGroup unexplainedWriters(const Report& report) {
  return writersThat(report, [](const Writer& writer) { return writer.stray == true && writer.producers.empty(); });
}

std::string nameGroup(const Report& report, const WriterGroup& group) {
  std::vector<std::string> names;
  for (const Writer* writer : std::span(group).first(std::min(kNamedWriters, group.size()))) {
    names.push_back(nameWriter(report.attribution, *writer));
  }
  if (group.size() > kNamedWriters) {
    names.push_back(withCommas(group.size() - kNamedWriters) + " more");
  }
  return listInWords(names);
}

/// The hash's name, and the rest of the formula only where the name alone would not tell two producers apart.
std::string nameHashOf(const Report& report, const Producer& producer) {
  const partition::Formula formula = producer.partitioners.front()->formula;
  const bool hasSibling = std::ranges::any_of(report.producers, [&](const Producer& other) {
    return !other.hashesLike(producer) && other.partitioners.front()->formula.hash == formula.hash;
  });
  return hasSibling ? partition::describe(formula) : std::string(partition::hashName(formula.hash));
}

/// For the likeliest client only: the finding `stray-client` has every client's.
std::string remedyOf(const Report& report, const Producer& stray) {
  const partition::Partitioner* const match =
      partition::settingToMatch(*stray.partitioners.front(), report.current->partitioner->formula);
  return match != nullptr && !stray.isCustom
             ? fmt::format("; if that is {}, set {} there", match->client, match->setting)
             : "";
}

std::string describeStrayGroup(const Report& report, const WriterGroup& group, const Producer& stray, bool remedy) {
  const bool one = group.size() == 1;
  const std::string_view some = std::ranges::all_of(group, &Writer::partlyStray) ? " some keys" : "";
  if (std::ranges::count(stray.partitioners, report.current->partitioner) > 0) {
    return fmt::format("{} {}{} as if there were {}", nameGroup(report, group), one ? "hashes" : "hash", some,
                       counted(stray.partitions, "partition"));
  }
  if (detail::wasReplaced(stray, report)) {
    return fmt::format("{} used to hash by {}", nameGroup(report, group), nameHashOf(report, stray));
  }
  return fmt::format("{} {}{} by {}{}", nameGroup(report, group), one ? "hashes" : "hash", some,
                     nameHashOf(report, stray), remedy ? remedyOf(report, stray) : "");
}

Json writerJson(const Report& report, const Writer& writer) {
  std::vector<std::string_view> partitioners;
  for (const std::size_t producer : writer.producers) {
    for (const partition::Partitioner* partitioner : report.producers[producer].partitioners) {
      if (std::ranges::count(partitioners, partitioner->name) == 0) {
        partitioners.push_back(partitioner->name);
      }
    }
  }
  std::vector<std::string> ids;
  for (const std::int64_t id : writer.producerIds) {
    ids.push_back(std::to_string(id));
  }
  return {{"by", labelName(report.attribution.by)}, {"name", json::orNull(writer.name)},   {"records", writer.records},
          {"partitioners", partitioners},           {"stray", json::orNull(writer.stray)}, {"producerIds", ids},
          {"lastMs", json::orNull(writer.lastMs)}};
}

}  // namespace

Result<Label> parseLabel(std::string_view text) {
  if (text == "producer-id") {
    return Label{};
  }
  const auto [kind, name] = splitOnce(text, ':');
  if (kind != "header" || name.empty()) {
    return fail(fmt::format("{} is no label: give header:NAME or producer-id", inQuotes(text)));
  }
  if (detail::namesCredential(name)) {
    return fail(fmt::format("the header {} may hold a credential, so its values are never shown", inQuotes(name)));
  }
  return Label{std::string(name)};
}

std::string labelName(const Label& label) { return label.header ? "header:" + *label.header : "producer-id"; }

std::string nameWriter(const LabelledWriters& attribution, const Writer& writer) {
  const std::optional<std::string>& header = attribution.by.header;
  if (!header) {
    return writer.name ? "producer id " + *writer.name : "the writer without a producer id";
  }
  if (!writer.name) {
    return fmt::format("the writer without the header {}", inQuotes(*header));
  }
  // `billing` speaks for itself as a `source`, but `2` as a `schema-version` does not.
  std::string name = detail::namesService(*header) ? inQuotes(*writer.name)
                                                   : fmt::format("{}={}", printable(*header), inQuotes(*writer.name));
  std::vector<std::string> ids;
  for (const std::int64_t id :
       std::span(writer.producerIds).first(std::min(kNamedWriters, writer.producerIds.size()))) {
    ids.push_back(std::to_string(id));
  }
  if (writer.hasMoreProducerIds || writer.producerIds.size() > kNamedWriters) {
    ids.emplace_back("others");
  }
  return ids.empty() ? name : fmt::format("{} (producer id{} {})", name, ids.size() > 1 ? "s" : "", listInWords(ids));
}

std::optional<std::string> nameWritersOf(const Report& report, std::size_t producer) {
  const WriterGroup group = writersOf(report, producer);
  return group.empty() ? std::nullopt : std::optional(nameGroup(report, group));
}

std::string describeHashing(const Report& report, const Writer& writer) {
  std::vector<std::string> hashes;
  for (const std::size_t producer : writer.producers) {
    if (std::string name = nameHashOf(report, report.producers[producer]); std::ranges::count(hashes, name) == 0) {
      hashes.push_back(std::move(name));
    }
  }
  if (!hashes.empty()) {
    return listInWords(hashes);
  }
  if (writer.stray == true) {
    return "no known hash";
  }
  if (report.producers.empty()) {
    return "unknown";
  }
  return writer.sampledKeys == 0 ? "no keys" : "too few keys to tell";
}

std::vector<std::string> describeStrays(const Report& report, bool remedies) {
  std::vector<std::string> clauses;
  std::vector<WriterGroup> told;
  for (std::size_t producer = 0; producer < report.producers.size(); ++producer) {
    const WriterGroup group = writersOf(report, producer);
    const bool onAnotherCountToo = producer > 0 &&
                                   report.producers[producer].hashesLike(report.producers[producer - 1]) &&
                                   !told.empty() && told.back() == group;
    if (!group.empty() && !detail::isMain(report, report.producers[producer]) && !onAnotherCountToo) {
      clauses.push_back(describeStrayGroup(report, group, report.producers[producer], remedies));
      told.push_back(group);
    }
  }
  if (const WriterGroup group = unexplainedWriters(report); !group.empty()) {
    clauses.push_back(
        fmt::format("{} place{} keys by no known hash", nameGroup(report, group), group.size() == 1 ? "s" : ""));
  }
  return clauses;
}

std::string straySentences(const Report& report) {
  std::string text;
  for (std::string& clause : describeStrays(report, true)) {
    // A clause starts with a name in quotes, with a header's name, or with one of our own words.
    if (clause.starts_with("producer id") || clause.starts_with("the writer")) {
      clause.front() = static_cast<char>(clause.front() - 'a' + 'A');
    }
    text += " " + clause + ".";
  }
  return text;
}

std::vector<const Writer*> writersToShow(const LabelledWriters& attribution, std::size_t most) {
  WriterGroup shown;
  for (const Writer& writer : attribution.writers) {
    shown.push_back(&writer);
  }
  std::ranges::stable_partition(shown, [](const Writer* writer) { return writer->stray == true; });
  shown.resize(std::min(most, shown.size()));
  return shown;
}

void findWriters(const Report& report, Findings& found) {
  const LabelledWriters& attribution = report.attribution;
  if (const WriterGroup group = unexplainedWriters(report); !group.empty()) {
    std::uint64_t sampled = 0;
    std::uint64_t misplaced = 0;
    for (const Writer* writer : group) {
      sampled += writer->sampledKeys;
      misplaced += writer->misplacedKeys;
    }
    found.push_back({Severity::Warning, "stray-writer",
                     fmt::format("Of {} checked from {}, {} lie elsewhere than {} puts them", counted(sampled, "key"),
                                 nameGroup(report, group), withCommas(misplaced), report.current->partitioner->name),
                     "see whether it names partitions, ignores keys or has a partitioner of its own"});
  }
  if (const auto& label = attribution.unusableLabel) {
    const std::string name = label->header ? "the header " + inQuotes(*label->header) : "a producer id";
    found.push_back({Severity::Note, "label-unusable",
                     attribution.labelLooksSecret
                         ? fmt::format("A value of {} looks like a credential or personal data, so none is shown", name)
                         : fmt::format("No record here has {}", name),
                     "choose another label with --by, or leave it out"});
  }
  if (attribution.unlistedRecords > 0) {
    found.push_back(
        {Severity::Note, "writers-unlisted",
         fmt::format("The label has more than {} values, so {} no writer named", withCommas(limits::kWriters),
                     counted(attribution.unlistedRecords, "record has", "records have")),
         "choose a header that names the service with --by"});
  }
}

Json writersJson(const Report& report) {
  Json writers = Json::array();
  for (const Writer& writer : report.attribution.writers) {
    writers.push_back(writerJson(report, writer));
  }
  return writers;
}

}  // namespace keyroute::analysis
