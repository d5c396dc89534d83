#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <utility>

namespace keyroute::dump::detail {

/// Keys, each with a partition that it was found on.
using PlacedKeys = std::set<std::pair<std::string, std::uint32_t>>;

/// How well the best single hash and count account for some placed keys. It tests a reading, and names no client.
struct HashFit {
  /// Chance gets this far less than once in a thousand files, over all the hashes, counts and readings tried.
  static constexpr double kConvincing = 8;

  double evidence = 0;  ///< Chance fits as well once in ten to this power.
  bool explainsAll = false;

  [[nodiscard]] bool convinces() const { return evidence >= kConvincing; }
};

[[nodiscard]] HashFit bestHashFit(const PlacedKeys& keys);

}  // namespace keyroute::dump::detail
