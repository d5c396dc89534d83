// needs: librdkafka
//
// Batched partitioning beside librdkafka's own partitioner functions, on one thread.
//
// Both sides place the same 1,048,576 keys, lying end to end in one buffer, on 12 partitions, and their answers must
// be equal. librdkafka takes a key a call, which is the only way it offers. The contenders take turns for 15 rounds,
// and each is given its quickest. The key sets are random UUIDs, and random letters of uniform length from 8 to 40.
// "plain" is keyroute's own key-at-a-time code, which the portable kernel runs.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <vector>

#include <fmt/format.h>
#include <librdkafka/rdkafka.h>

#include <keyroute/clients/batch/batch.hpp>
#include <keyroute/clients/generate/key_generator.hpp>

namespace {

namespace batch = keyroute::batch;
using keyroute::partition::Formula;
using keyroute::partition::KeyHash;
using keyroute::partition::Reduction;
using Placed = std::vector<std::uint32_t>;

constexpr std::size_t kKeys = 1U << 20U;
constexpr std::uint32_t kPartitions = 12;
constexpr int kRounds = 15;

struct Race {
  const char* name;
  Formula formula;
  decltype(&rd_kafka_msg_partitioner_murmur2) peer;
};

constexpr std::array kRaces{
    Race{"murmur2", {KeyHash::Murmur2, Reduction::Masked}, rd_kafka_msg_partitioner_murmur2},
    Race{"CRC-32", {KeyHash::Crc32, Reduction::Unsigned}, rd_kafka_msg_partitioner_consistent},
    Race{"FNV-1a", {KeyHash::Fnv1a, Reduction::Magnitude}, rd_kafka_msg_partitioner_fnv1a},
};

batch::KeyBatch uuidKeys() {
  auto generator = keyroute::generate::KeyGenerator::create({.kind = keyroute::generate::KeyKind::Uuid, .keys = kKeys});
  batch::KeyBatch keys;
  while (keys.size() < kKeys) {
    keys.add(generator->next());
  }
  return keys;
}

batch::KeyBatch mixedKeys() {
  keyroute::Random random(1);
  batch::KeyBatch keys;
  while (keys.size() < kKeys) {
    std::string key(8 + random.below(33), ' ');
    std::ranges::generate(key, [&] { return static_cast<char>('a' + random.below(26)); });
    keys.add(key);
  }
  return keys;
}

/// Each contender's nanoseconds a key. Ends the program if their answers differ.
std::vector<double> timeEach(const std::vector<std::function<void(Placed&)>>& contenders) {
  std::vector<double> quickest(contenders.size(), 1e9);
  std::vector<Placed> answers(contenders.size(), Placed(kKeys));
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      const auto start = std::chrono::steady_clock::now();
      contenders[index](answers[index]);
      const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
      quickest[index] = std::min(quickest[index], took.count() / kKeys);
    }
  }
  if (std::ranges::adjacent_find(answers, std::not_equal_to()) != answers.end()) {
    fmt::print(stderr, "the contenders disagree\n");
    std::_Exit(1);
  }
  return quickest;
}

void racePartitioners(const Race& race, const char* keysName, const batch::Keys& keys) {
  const std::vector<double> times = timeEach({
      [&](Placed& placed) {
        for (std::size_t index = 0; index < kKeys; ++index) {
          const batch::Slice key = keys.slices[index];
          placed[index] = static_cast<std::uint32_t>(
              race.peer(nullptr, &keys.buffer[key.offset], key.size, kPartitions, nullptr, nullptr));
        }
      },
      [&](Placed& placed) { batch::partitionKeys(race.formula, keys, kPartitions, placed, batch::Kernel::Portable); },
      [&](Placed& placed) { batch::partitionKeys(race.formula, keys, kPartitions, placed); },
  });
  fmt::print("{:9}{:13}{:12.2f}{:9.2f}{:9.2f}{:8.1f}x\n", race.name, keysName, times[0], times[1], times[2],
             times[0] / times[2]);
}

void raceReduction(const batch::Keys& keys) {
  Placed hashes(kKeys);
  batch::hashKeys(KeyHash::Murmur2, keys, hashes);
  const std::vector<double> times = timeEach({
      [&](Placed& placed) { reduceHashes(Reduction::Masked, hashes, kPartitions, placed, batch::Kernel::Portable); },
      [&](Placed& placed) { batch::reduceHashes(Reduction::Masked, hashes, kPartitions, placed); },
  });
  fmt::print("\nCached hashes on a new partition count: {:.2f} ns each, against {:.2f} for plain division ({:.1f}x)\n",
             times[1], times[0], times[0] / times[1]);
}

}  // namespace

int main() {
  const batch::KeyBatch uuids = uuidKeys();
  const batch::KeyBatch mixed = mixedKeys();
  fmt::print("Nanoseconds a key: librdkafka {} against the {} kernel\n\n", rd_kafka_version_str(),
             batch::kernelName(batch::fastestKernel()));
  fmt::print("{:9}{:13}{:>12}{:>9}{:>9}{:>9}\n", "hash", "keys", "librdkafka", "plain", "batched", "ratio");
  for (const Race& race : kRaces) {
    racePartitioners(race, "36-byte UUID", uuids.keys());
    racePartitioners(race, "8-40 bytes", mixed.keys());
  }
  raceReduction(uuids.keys());
}
