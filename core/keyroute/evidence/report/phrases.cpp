#include <keyroute/evidence/report/phrases.hpp>

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/fit/fit.hpp>
#include <keyroute/evidence/analysis/detail/key_encoding.hpp>
#include <keyroute/evidence/report/wording.hpp>

namespace keyroute::analysis::detail {

std::string partOf(std::uint64_t part, std::uint64_t whole, std::string_view noun, bool estimated) {
  if (part >= whole && whole > 1 && !estimated) {
    return "all " + counted(whole, noun);
  }
  return fmt::format("{}{} of {} ({})", estimated ? "about " : "", withCommas(part), counted(whole, noun),
                     percent(std::min(1.0, shareOf(part, whole))));
}

std::string listPartitions(std::span<const std::uint32_t> ascending) {
  constexpr std::size_t kMostRuns = 6;
  std::vector<std::string> runs;
  while (!ascending.empty() && runs.size() < kMostRuns) {
    std::size_t length = 1;
    while (length < ascending.size() && ascending[length] == ascending.front() + length) {
      ++length;
    }
    length = length == 2 ? 1 : length;
    runs.push_back(length == 1 ? std::to_string(ascending.front())
                               : fmt::format("{} to {}", ascending.front(), ascending[length - 1]));
    ascending = ascending.subspan(length);
  }
  if (!ascending.empty()) {
    runs.push_back(withCommas(ascending.size()) + " more");
  }
  return listInWords(runs);
}

std::string startSentence(std::string text) {
  for (const std::string_view word : {"a ", "about ", "all ", "producer id", "the "}) {
    if (text.starts_with(word)) {
      text.front() = static_cast<char>(text.front() - 'a' + 'A');
    }
  }
  return text;
}

std::string nameHash(const Report& report, const FittedHash& hash) {
  const partition::Formula formula = hash.partitioners.front()->formula;
  const bool hasSibling = std::ranges::any_of(report.hashes, [&](const FittedHash& other) {
    return !other.hashesLike(hash) && other.partitioners.front()->formula.hash == formula.hash;
  });
  return hasSibling ? partition::describe(formula) : std::string(partition::hashName(formula.hash));
}

std::string nameClient(const partition::Partitioner& partitioner) {
  const std::string_view client = partitioner.client;
  const bool takesArticle = client.ends_with("producer") || client.find(" client") != std::string_view::npos;
  return (takesArticle ? "the " : "") + std::string(client);
}

std::string nameHashAndClient(const Report& report, const FittedHash& hash) {
  if (hash.isCustom) {
    return fmt::format("a custom {} partitioner", nameHash(report, hash));
  }
  const partition::Partitioner& client = hash.likeliest();
  return fmt::format(
      "{}, {} {}{}", nameHash(report, hash), client.isDefault ? "the default of" : "an option of", nameClient(client),
      fit::mixesPoorly(client.formula.hash, hash.partitions) ? ", but too simple to prove that client" : "");
}

namespace {

Subject writersThat(const Report& report, bool ids, const auto& accept) {
  constexpr std::size_t kNamedWriters = 3;
  std::vector<std::string> names;
  bool isPartly = true;
  for (const Writer& writer : report.attribution.writers) {
    // A label with one value tells nobody apart.
    if (report.attribution.writers.size() > 1 && accept(writer)) {
      names.push_back(nameWriter(report.attribution, ids ? writer : Writer{writer.name}));
      isPartly = isPartly && writer.partlyStray;
    }
  }
  return {listSome(names, kNamedWriters), names.size() > 1, isPartly && !names.empty()};
}

}  // namespace

Subject writersOf(const Report& report, const FittedHash& hash, bool ids) {
  const bool isStale = hash.standing == Standing::StaleCount;
  return writersThat(report, ids, [&](const Writer& writer) {
    const auto isIt = [&](std::size_t i) {
      return isStale ? &report.hashes[i] == &hash : report.hashes[i].hashesLike(hash);
    };
    return std::ranges::any_of(writer.hashes, isIt) && (writer.stray == true) == hash.isAtFault();
  });
}

Subject unexplainedWriters(const Report& report) {
  return writersThat(report, true, [](const Writer& writer) { return writer.stray == true && writer.hashes.empty(); });
}

std::string soOutOfOrder(const Report& report, std::uint64_t splitKeys) {
  return splitKeys == 0 ? ""
                        : fmt::format(", so {} can be read out of order",
                                      partOf(splitKeys, report.keys, "key", report.estimate.has_value()));
}

std::string_view keyedNoun(const Report& report) {
  if (report.lostKeys > 0) {
    return "usable record";
  }
  return report.nullKeys > 0 ? "keyed record" : "record";
}

std::string whenBetween(std::optional<std::int64_t> lastOldMs, std::optional<std::int64_t> firstNewMs) {
  // Producers learn of new partitions within ten minutes by default, and a roll-out takes about as long. Times that
  // overlap by more are event times, and date nothing.
  constexpr double kLongestOverlapMs = 15 * 60 * 1000;
  if (!firstNewMs ||
      static_cast<double>(lastOldMs.value_or(*firstNewMs)) - static_cast<double>(*firstNewMs) > kLongestOverlapMs) {
    return {};
  }
  return lastOldMs && lastOldMs < firstNewMs
             ? fmt::format(" between {} and {}", formatDate(*lastOldMs), formatDate(*firstNewMs))
             : " around " + formatDate(*firstNewMs);
}

std::string describeGrowth(const Report& report) {
  return listInWords(collect(report.growth, [](const Growth& growth) {
    return fmt::format("from {} to {} partitions{}", growth.from, growth.to,
                       whenBetween(growth.lastOldMs, growth.firstNewMs));
  }));
}

std::string describeEncodings(const LogicalKeys& keys) {
  constexpr std::array<std::string_view, 8> kDifferences{"in their schema id",
                                                         "in JSON spacing or escapes",
                                                         "in the order of JSON members",
                                                         "in Connect's schema envelope",
                                                         "as an integer does from its text",
                                                         "as a 32-bit integer does from a 64-bit one",
                                                         "in how the UUID is written",
                                                         "in their serializer"};
  std::string differ = fmt::format("the encodings differ {}", kDifferences[static_cast<std::size_t>(keys.cause)]);
  if (keys.cause != EncodingCause::SchemaId) {
    return differ;
  }
  return fmt::format("{}, {} and {}", differ, schemaIdOf(keys.before).value_or(0), schemaIdOf(keys.after).value_or(0));
}

namespace {

/// A key in quotes, or in hex if it is not text.
std::string nameKey(std::string_view bytes) {
  constexpr std::size_t kMostHexBytes = 24;
  if (isPrintable(bytes)) {
    return inQuotes(bytes);
  }
  return "0x" + toHex(bytes.substr(0, kMostHexBytes)) + (bytes.size() > kMostHexBytes ? "…" : "");
}

std::string describeCause(const Report& report, const Skew& skew, bool inBytes) {
  switch (skew.cause) {
    case SkewCause::HotKeys: {
      const std::string key = nameKey(skew.hottest.value_or(KeyCount{}).key);
      return fmt::format("{} {} of that. More partitions cannot split a key",
                         skew.hotKeys == 1 ? fmt::format("One hot key, {}, makes", key)
                                           : fmt::format("{} hot keys, led by {}, make", skew.hotKeys, key),
                         percent(shareOf(skew.hotLoad, skew.peak)));
    }
    case SkewCause::FewKeys:
      return fmt::format("{} too few to spread over {}", counted(report.keys, "key is", "keys are"),
                         counted(report.partitions, "partition"));
    case SkewCause::UnluckyHashing:
      return fmt::format("No hot key is to blame: too many {}keys happen to hash there", inBytes ? "heavy " : "");
    case SkewCause::Keyless:
      return "Records without a key make most of the excess";
    case SkewCause::Growth:
      return "Some records were placed on a smaller count, which reaches only the lower partitions";
    default:
      return report.hashedPart ? "Keys that share their hashed part share a partition, whatever the count"
                               : "No hot key accounts for it";
  }
}

}  // namespace

std::string describeBusiest(const Report& report, bool inBytes) {
  const Skew& skew = inBytes ? report.byteSkew : report.recordSkew;
  return fmt::format("Partition {} holds {}, {:.1f} times an even share. {}", skew.busiest,
                     inBytes ? byteSize(skew.peak) : counted(skew.peak, "record"), skew.ratio,
                     describeCause(report, skew, inBytes));
}

}  // namespace keyroute::analysis::detail
