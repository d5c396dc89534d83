#include <keyroute/clients/senders/senders.hpp>

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/clients/keys/key_format.hpp>

namespace keyroute::partition {
namespace {

const Partitioner* firstKafkaDefault(const Senders& senders) {
  for (const Agreement& agreement : senders.clients) {
    for (const auto& [partitioner, placement] : agreement.members) {
      if (partitioner->system == System::Kafka && partitioner->isDefault) {
        return partitioner;
      }
    }
  }
  return nullptr;
}

NearMiss nearMissOf(const Partitioner& partitioner, std::string_view bytes, std::string_view text,
                    std::uint32_t partitions, std::uint32_t seen) {
  constexpr std::uint32_t kLargestOldCount = 10'000;
  constexpr std::size_t kMostCounts = 4;
  NearMiss miss{.partitioner = &partitioner};
  const Placement placement = place(partitioner, bytes, partitions);
  for (std::uint32_t count = std::min(partitions - 1, kLargestOldCount);
       placement.partition() && count > seen && miss.smallerCounts.size() < kMostCounts; --count) {
    if (reduce(partitioner.formula.reduction, placement.hash, count) == seen) {
      miss.smallerCounts.push_back(count);
    }
  }
  // The forms that stock serializers give a number, a UUID or a string.
  for (const char* name : {"int32", "int64", "uuid", "uuid-bytes"}) {
    const Result<std::string> other = (*keys::findKeyFormat(name))->encode(text);
    if (other && place(partitioner, *other, partitions).partition() == seen) {
      miss.keyFormats.emplace_back(name);
    }
  }
  return miss;
}

}  // namespace

Senders findSenders(std::string_view bytes, std::string_view text, std::uint32_t partitions, std::uint32_t seen) {
  Senders senders{.partition = seen, .clients = compareClients(bytes, partitions)};
  std::erase_if(senders.clients, [&](const Agreement& agreement) { return agreement.partition != seen; });
  if (firstKafkaDefault(senders) != nullptr) {
    return senders;
  }
  // With more clients than the three common ones, something would fit by chance every time.
  for (const char* name : {"kafka-java", "librdkafka", "sarama"}) {
    NearMiss miss = nearMissOf(**findPartitioner(name), bytes, text, partitions, seen);
    if (!miss.smallerCounts.empty() || !miss.keyFormats.empty()) {
      senders.nearMisses.push_back(std::move(miss));
    }
  }
  return senders;
}

std::string summarise(std::span<const Senders> all, std::uint32_t partitions) {
  std::vector<std::string> sentences;
  for (const Senders& senders : all) {
    const std::string where = fmt::format("partition {} of {}", senders.partition, partitions);
    if (const Partitioner* const usual = firstKafkaDefault(senders)) {
      sentences.push_back(fmt::format("By default, {} sends this key to {}.", usual->client, where));
    } else if (!senders.clients.empty() && senders.clients.front().system == System::Kafka) {
      const Partitioner& chosen = *senders.clients.front().members.front().partitioner;
      sentences.push_back(fmt::format("With {}, {} sends this key to {}.", chosen.setting, chosen.client, where));
    } else {
      sentences.push_back(fmt::format("No known Kafka client hashes this key to {}.", where));
    }
  }
  return fmt::to_string(fmt::join(sentences, " "));
}

std::string describe(const NearMiss& nearMiss) {
  std::vector<std::string> ways;
  if (!nearMiss.smallerCounts.empty()) {
    std::vector<std::string> counts;
    std::ranges::transform(nearMiss.smallerCounts, std::back_inserter(counts), withCommas);
    ways.push_back(fmt::format("on {} partitions", listInWords(counts, "or")));
  }
  if (!nearMiss.keyFormats.empty()) {
    ways.push_back("with the key as " + listInWords(nearMiss.keyFormats, "or"));
  }
  return fmt::format("{} {}", nearMiss.partitioner->name, fmt::join(ways, ", or "));
}

std::string describeOddsOfOneKey(std::uint32_t partitions) {
  return fmt::format(
      "One key is a lead, not proof: each hash fits by chance once in {}, and a producer that ignores keys can write "
      "anywhere. `keyroute analyze` settles it from a dump.",
      withCommas(partitions));
}

Json toJson(std::string_view key, std::uint32_t partitions, std::span<const Senders> all) {
  Json array = Json::array();
  for (const Senders& senders : all) {
    Json names = Json::array();
    for (const Agreement& agreement : senders.clients) {
      for (const Agreement::Member& member : agreement.members) {
        names.push_back(member.partitioner->name);
      }
    }
    Json nearMisses = Json::array();
    for (const NearMiss& miss : senders.nearMisses) {
      nearMisses.push_back({{"partitioner", miss.partitioner->name},
                            {"smallerCounts", miss.smallerCounts},
                            {"keyFormats", miss.keyFormats}});
    }
    array.push_back({{"partition", senders.partition}, {"partitioners", names}, {"nearMisses", nearMisses}});
  }
  return {{"keyHex", toHex(key)}, {"partitions", partitions}, {"seen", array}};
}

}  // namespace keyroute::partition
