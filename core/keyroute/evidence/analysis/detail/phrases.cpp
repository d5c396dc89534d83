#include <keyroute/evidence/analysis/detail/phrases.hpp>

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/analysis/detail/key_encoding.hpp>
#include <keyroute/evidence/analysis/detail/search.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

namespace keyroute::analysis::detail {

std::string partOf(std::uint64_t part, std::uint64_t whole, std::string_view noun, bool estimated) {
  if (part >= whole && whole > 1 && !estimated) {
    return "all " + counted(whole, noun);
  }
  const double share = whole == 0 ? 0 : std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
  return fmt::format("{}{} of {} ({})", estimated ? "about " : "", withCommas(part), counted(whole, noun),
                     percent(share));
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

std::string nameProducer(const Producer& producer) {
  constexpr std::size_t kMostNames = 3;
  const partition::Partitioner& first = *producer.partitioners.front();
  if (producer.isCustom) {
    return fmt::format("a custom {} partitioner", partition::hashName(first.formula.hash));
  }
  if (hasWeakHash(producer)) {
    return fmt::format("{} or simpler code", first.name);
  }
  std::vector<std::string> names;
  const auto byDefault = std::ranges::find_if(producer.partitioners, &partition::Partitioner::isDefault);
  for (auto each = producer.partitioners.begin(); each != producer.partitioners.end(); ++each) {
    const bool isAnotherClient = producer.partitioners.size() <= kMostNames && (*each)->client != first.client;
    if (names.empty() || each == byDefault || isAnotherClient) {
      names.emplace_back((*each)->name);
    }
  }
  return listInWords(names, "or");
}

bool hasWeakHash(const Producer& producer) {
  return mixesPoorly(producer.partitioners.front()->formula.hash, producer.partitions);
}

bool wasReplaced(const Producer& producer, const Report& report) {
  return std::ranges::any_of(report.switches,
                             [&](const Switch& each) { return producer.hashesLike(report.producers[each.from]); });
}

std::string_view keyedNoun(const Report& report) {
  if (report.lostKeys > 0) {
    return "usable record";
  }
  return report.nullKeys > 0 ? "keyed record" : "record";
}

std::string whenItSwitched(const Switch& change) {
  if (change.lastOldMs >= change.firstNewMs) {
    return "around " + describeTime(change.firstNewMs);
  }
  return fmt::format("between {} and {}", describeTime(change.lastOldMs), describeTime(change.firstNewMs));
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

std::string nameKey(std::string_view bytes) {
  constexpr std::size_t kMostHexBytes = 24;
  if (isPrintable(bytes)) {
    return inQuotes(bytes);
  }
  return "0x" + toHex(bytes.substr(0, kMostHexBytes)) + (bytes.size() > kMostHexBytes ? "…" : "");
}

std::string whenItGrew(const Growth& growth) {
  if (!growth.lastOldMs || *growth.lastOldMs >= growth.firstNewMs) {
    return "by " + describeTime(growth.firstNewMs);
  }
  return fmt::format("between {} and {}", describeTime(*growth.lastOldMs), describeTime(growth.firstNewMs));
}

}  // namespace keyroute::analysis::detail
