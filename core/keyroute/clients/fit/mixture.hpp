#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <keyroute/clients/partition/formula.hpp>

/// The likelihood that chooses between explanations of where keys lie. docs/model.md describes it.
namespace keyroute::fit {

enum class Outcome : std::uint8_t {
  Beyond,  ///< The key lies on a partition that does not exist on this count.
  Miss,
  Hit,
};

/// One way in which a writer may place keys. Costs and scores are natural logarithms of odds.
struct Hypothesis {
  partition::Formula formula;
  std::uint32_t partitions = 0;
  /// No client's rule. It competes so that the client which it resembles is not named.
  bool isNearMiss = false;
  double cost = 0;
  double formulaCost = 0;         ///< Paid once for all counts of one formula.
  double chance = 0;              ///< Of a hit on a key that another writer placed.
  std::vector<Outcome> outcomes;  ///< One for each key.
};

/// The hypotheses that together explain some keys best, beside a writer whose choice has nothing to do with the key.
class Mixture {
 public:
  /// `entryCost` is paid for explaining anything at all.
  explicit Mixture(double entryCost) : entryCost_(entryCost) {}

  /// Takes the hypothesis if it raises the score, and drops those that it makes needless.
  bool offer(const Hypothesis& hypothesis);

  void drop(std::size_t index) {
    score_ = scoreWithout(index);
    chosen_.erase(chosen_.begin() + static_cast<std::ptrdiff_t>(index));
  }

  [[nodiscard]] const std::vector<Hypothesis>& chosen() const { return chosen_; }
  /// The likelihood ratio against the key-blind writer alone, less the costs.
  [[nodiscard]] double score() const { return score_; }
  /// The score if one of the chosen were left out, or replaced.
  [[nodiscard]] double scoreWithout(std::size_t index, const Hypothesis* replacement = nullptr) const;
  [[nodiscard]] bool explains(std::size_t key) const;

 private:
  [[nodiscard]] double scoreOf(std::span<const Hypothesis* const> hypotheses) const;

  double entryCost_;
  std::vector<Hypothesis> chosen_;
  double score_ = 0;
};

/// The likelihood ratio of `hits` in `trials` against this chance of each, as a logarithm. Its negative bounds the
/// logarithm of doing as well by luck (Chernoff).
[[nodiscard]] double surprise(double hits, double trials, double chance);

}  // namespace keyroute::fit
