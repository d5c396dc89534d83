#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <keyroute/clients/partition/partitioner.hpp>

namespace keyroute::analysis::detail {

/// A key and one partition that holds it. Each key votes once, however many records it has, so that votes are
/// independent and a hot key proves no more than any other.
struct Vote {
  std::string_view key;
  std::uint32_t partition = 0;
};

/// What is known before any hash is tried.
struct Scope {
  std::uint32_t highestPartition = 0;
  std::optional<std::uint32_t> given;  ///< The partition count.
  std::optional<partition::System> system;
  /// How many readings of the dump and of its keys are tried in all. Each is one more chance of a lucky fit.
  double readings = 1;
  /// For a guess at the keys' structure: try no count beyond twice the highest partition.
  bool nearCountsOnly = false;
};

/// Where in the dump's time some records lie.
enum class Edge : std::uint8_t { None, Start, End };

/// A hash and count that the votes bear out.
struct Fit {
  /// All that fit the same votes, in the catalogue's order.
  std::vector<partition::Formula> formulas;
  std::uint32_t partitions = 0;
  std::vector<std::uint32_t> otherCounts;
  std::uint32_t evidence = 0;  ///< As in `Producer`.
  double shareOfVotes = 0;
};

/// Minus the logarithm of the Chernoff bound on `hits` or more in `trials`, each with this chance.
[[nodiscard]] double surprise(double hits, double trials, double chance);

/// True where the partition is little more than a sum of the key's bytes.
[[nodiscard]] bool mixesPoorly(partition::KeyHash hash, std::uint32_t partitions);

/// Some hashes are twins on ASCII. A few stray keys may fit the rarer twin by chance, and are too little to rule out
/// the one that the catalogue has first.
[[nodiscard]] bool isTwinWithinChance(partition::Formula first, partition::Formula better, std::uint64_t keysBehind,
                                      std::uint32_t partitions);

/// Looks for the hash and count that best explain some votes.
///
/// A wrong hash puts a key on its recorded partition once in n, whatever the partitions' sizes. A candidate is scored
/// by the Chernoff bound on doing as well by chance, and accepted only if that stays under one in a million after
/// allowing for every candidate tried.
class Search {
 public:
  /// The votes' keys must outlive the search. `accepted` holds the fits that explain other records already.
  Search(std::vector<Vote> votes, Scope scope, std::vector<Fit> accepted = {});

  [[nodiscard]] std::size_t formulas() const { return tables_.size(); }
  /// Tries every count with one formula, on as many votes as each count needs.
  void scan(std::size_t formula);
  /// After every scan.
  [[nodiscard]] std::optional<Fit> best() const;
  /// After every scan, when `best` finds nothing: an accepted hash that fits every vote on another count. So narrow a
  /// guess needs far fewer keys, and fewer still if their times agree with a resize.
  [[nodiscard]] std::optional<Fit> acceptedHashOnOtherCount(Edge edge) const;

  /// True if this many keys would have shown an even mix of two clients on this count.
  [[nodiscard]] static bool enoughKeys(std::uint64_t keys, std::uint32_t partitions);

 private:
  /// One formula's view of the votes.
  struct Table {
    partition::Formula formula;
    /// For each vote, its dividend less its partition. A count fits the vote if it divides this.
    std::vector<std::uint32_t> gaps;
    std::vector<std::optional<std::uint32_t>> hashes;
  };
  struct Candidate {
    std::size_t table = 0;
    std::uint32_t partitions = 0;
    std::uint32_t eligible = 0;  ///< Votes for a partition that exists on this count.
    std::uint32_t hits = 0;
    double score = 0;  ///< Minus the logarithm of the chance of so many hits.

    [[nodiscard]] double rate() const { return eligible == 0 ? 0 : static_cast<double>(hits) / eligible; }
    [[nodiscard]] double chance() const { return 1.0 / partitions; }
  };
  using VoteTest = bool (Search::*)(const Candidate&, std::size_t) const;

  [[nodiscard]] partition::KeyHash hashOf(const Candidate& it) const { return tables_[it.table].formula.hash; }
  [[nodiscard]] std::vector<std::size_t> votesWhere(const auto& test) const;
  [[nodiscard]] Candidate tryCount(std::size_t table, std::uint32_t partitions, std::size_t votes) const;
  [[nodiscard]] bool isEligible(const Candidate& candidate, std::size_t vote) const;
  [[nodiscard]] bool isHit(const Candidate& candidate, std::size_t vote) const;
  /// The score, less what trying so many candidates is worth.
  [[nodiscard]] double evidenceFor(const Candidate& candidate) const;
  [[nodiscard]] double allowanceFor(const Candidate& candidate) const;
  [[nodiscard]] double chanceOfWeakHash(const Candidate& candidate) const;
  [[nodiscard]] std::vector<std::size_t> oneVotePerFamily(const Candidate& candidate, VoteTest test) const;
  // The six vetoes. Each knows one way in which a wrong candidate comes to score well.
  [[nodiscard]] bool missesByOneDistance(const Candidate& candidate) const;
  [[nodiscard]] bool fitsOneTopBitOnly(const Candidate& candidate) const;
  [[nodiscard]] bool followsNumbering(const Candidate& candidate) const;
  [[nodiscard]] bool couldBeLuck(const Candidate& candidate) const;
  [[nodiscard]] bool restsOnFewFamilies(const Candidate& candidate) const;
  [[nodiscard]] bool isShadowOfLargerCount(const Candidate& candidate) const;
  [[nodiscard]] bool supposesUnseenPartitions(const Candidate& candidate) const;
  [[nodiscard]] Fit describe(const Candidate& candidate) const;

  std::vector<Vote> votes_;
  Scope scope_;
  std::vector<Fit> accepted_;
  std::vector<Table> tables_;
  std::vector<Candidate> shortlist_;
  bool isSettled_ = false;  ///< A candidate fits every vote, far beyond chance.
};

}  // namespace keyroute::analysis::detail
