#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/clients/partition/partitioner.hpp>

namespace keyroute::kafka {

/// How a topic's keys are meant to be placed.
struct Expectation {
  const partition::Partitioner* partitioner = nullptr;
  std::uint32_t partitions = 0;

  friend bool operator==(const Expectation&, const Expectation&) = default;
};

struct Diagnosis {
  std::vector<std::string> partitioners;  ///< Those that fit every key.
  std::uint32_t otherCount = 0;           ///< Set if the topic's own hash fits, over this many partitions.
  std::string cause;                      ///< With what mends it. It follows "its keys".
};

/// Works out what a client does from the keys that it misplaced. It keeps none of them.
class Evidence {
 public:
  explicit Evidence(Expectation expected);

  /// Around a resize, the client may be using one of `otherCounts`.
  void add(std::string_view key, std::string_view hashedPart, std::uint32_t partition,
           std::span<const std::uint32_t> otherCounts);
  /// It has seen enough, and looks at no more keys.
  [[nodiscard]] bool full() const;
  [[nodiscard]] const Expectation& expected() const { return expected_; }
  /// Nothing while chance could explain a fit, or if there has been no new key since the last call.
  [[nodiscard]] std::optional<Diagnosis> takeDiagnosis();

 private:
  Expectation expected_;
  std::vector<std::uint64_t> seen_;                     ///< A digest of each key.
  std::vector<const partition::Partitioner*> fitting_;  ///< Over the part that the topic hashes.
  bool wholeKeyFits_ = true;                            ///< The topic's own hash, over all of the key.
  /// The greatest common divisor of each hash less its partition. Any count that fits divides it.
  std::uint32_t commonDivisor_ = 0;
  std::uint32_t highestPartition_ = 0;
  std::size_t diagnosedKeys_ = 0;
};

}  // namespace keyroute::kafka
