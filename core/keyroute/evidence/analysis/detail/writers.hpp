#pragma once

#include <cstddef>
#include <vector>

#include <keyroute/evidence/analysis/detail/history.hpp>
#include <keyroute/evidence/analysis/report.hpp>
#include <keyroute/evidence/count/labels.hpp>

namespace keyroute::analysis::detail {

/// The sampled keys of each value of each label, held against the report's hashes.
class WriterKeys {
 public:
  struct OfValue {
    const LabelValue* value = nullptr;
    std::vector<const KeySample::Kept*> keys;
    std::vector<HashBits> fits;       ///< Beside `keys`.
    std::vector<std::size_t> hashes;  ///< Those that the keys show.
  };

  WriterKeys(const Labels& labels, const Report& report);

  /// True if, by some label, each writer that used this hash has gone on with another.
  [[nodiscard]] bool haveLeft(const History& history, std::size_t hash) const;

  /// True if, by some label, a writer has stayed on this count while others went on to a larger one. Otherwise false
  /// if by some label each writer followed or ended, and unset if no label tells.
  [[nodiscard]] std::optional<bool> anyKeepsCount(const Report& report, const LogOrder& order, std::size_t hash) const;

  /// Once the hashes have their standings. Keeps the label that best singles out the strays.
  [[nodiscard]] LabelledWriters judge(const Report& report, const LogOrder& order) const;

 private:
  const Labels& labels_;
  std::vector<std::vector<OfValue>> byLabel_;  ///< Beside `Labels::tallies`.
};

}  // namespace keyroute::analysis::detail
