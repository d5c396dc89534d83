#include <keyroute/evidence/analysis/detail/phrases.hpp>

#include <algorithm>
#include <vector>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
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
  const std::string_view first = producer.partitioners.front()->name;
  const auto byDefault = std::ranges::find_if(producer.partitioners, &partition::Partitioner::isDefault);
  if (byDefault == producer.partitioners.begin() || byDefault == producer.partitioners.end()) {
    return std::string(first);
  }
  return fmt::format("{} or {}", first, (*byDefault)->name);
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
