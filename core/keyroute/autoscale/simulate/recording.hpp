#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <keyroute/autoscale/simulate/workload.hpp>
#include <keyroute/evidence/dump/record.hpp>

namespace keyroute::simulate {

/// Gathers a dump's records, in any order, into load by time and segment hash.
class Recording {
 public:
  /// A null key is spread evenly, as Pulsar's round robin does, and so is a key that the dump lost.
  /// Without a size, `Traffic::messageBytes` stands in.
  void add(const dump::Record& record);

  /// The records' own keys at their own times, as 60-second averages. Fails if they span less than two minutes.
  [[nodiscard]] Result<Workload> replay(const Traffic& traffic = {}) const;
  /// The keys alone, to put under a shape or a metric.
  [[nodiscard]] Result<std::shared_ptr<const KeySpread>> keySpread() const;

 private:
  /// The records of one hash in one slice of time.
  struct Cell {
    std::int64_t slice = 0;
    std::uint32_t hash = 0;  ///< 65,536 for records without a key.
    std::uint64_t records = 0;
    std::uint64_t unsized = 0;
    std::uint64_t bytes = 0;
  };

  struct HashTally {
    std::uint64_t records = 0;
    std::uint64_t lead = 0;  ///< Of `key` over the other keys of this hash (Boyer and Moore's majority vote).
    std::string key;
  };

  /// Sorts by slice and hash, and joins equals.
  static void compact(std::vector<Cell>& cells);
  /// Adds messages and bytes in to the rates of the ranges.
  static void addSlice(std::span<const Cell> slice, double messageBytes, std::span<const segments::Range> ranges,
                       std::span<Rates> rates);
  [[nodiscard]] std::function<std::string(std::uint16_t)> keyNames() const;

  std::vector<HashTally> hashes_;
  std::vector<Cell> cells_;
  std::size_t compactAt_ = 1U << 16U;
  std::uint64_t records_ = 0;
  std::uint64_t keyless_ = 0;
  std::uint64_t untimed_ = 0;
  std::int64_t firstMs_ = kNever;
  std::int64_t lastMs_ = 0;
  bool overflowed_ = false;
};

}  // namespace keyroute::simulate
