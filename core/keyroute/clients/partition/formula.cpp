#include <keyroute/clients/partition/formula.hpp>

#include <array>

#include <fmt/format.h>

namespace keyroute::partition {

std::string_view hashName(KeyHash hash) {
  constexpr std::array<std::string_view, 12> kNames{"murmur2",
                                                    "KafkaJS's faulty murmur2",
                                                    "CRC-32",
                                                    "CRC-32 of one byte per character",
                                                    "FNV-1a",
                                                    "Java's string hash",
                                                    "string hash of unsigned bytes",
                                                    "string hash of signed bytes",
                                                    "MurmurHash3",
                                                    "XXH32",
                                                    "Boost's string hash",
                                                    "no hash"};
  return kNames[static_cast<std::size_t>(hash)];
}

std::string describe(Formula formula) {
  constexpr std::array<std::string_view, 4> kReductions{"top bit cleared", "all 32 bits", "absolute value",
                                                        "partitions from 1"};
  if (!formula.computable()) {
    return std::string(hashName(formula.hash));
  }
  return fmt::format("{}, {}", hashName(formula.hash), kReductions[static_cast<std::size_t>(formula.reduction)]);
}

std::string showReduction(Reduction reduction, std::uint32_t hash, std::uint32_t partitions) {
  const std::uint32_t number = dividend(reduction, hash);
  std::string text = fmt::format("{:#010x}", hash);
  if (reduction == Reduction::Masked) {
    text += " & 0x7fffffff";
  } else if (reduction == Reduction::Magnitude) {
    text = fmt::format("abs({} as signed)", text);
  }
  text += fmt::format(" = {}; {} mod {} = {}", number, number, partitions, number % partitions);
  if (reduce(reduction, hash, partitions) != number % partitions) {
    text += fmt::format(", which stands for the last partition, {}", partitions);
  }
  return text;
}

}  // namespace keyroute::partition
