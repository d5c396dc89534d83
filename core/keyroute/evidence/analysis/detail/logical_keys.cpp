#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include <xxhash.h>

#include <keyroute/clients/fit/long_keys.hpp>
#include <keyroute/evidence/analysis/detail/key_encoding.hpp>
#include <keyroute/evidence/analysis/detail/survey.hpp>

namespace keyroute::analysis::detail {
namespace {

/// Finds the keys that mean the same: it sorts them all by a hash of their meaning, a pile at a time.
class LogicalKeySearch {
 public:
  void glanceAt(std::string_view key) {
    const bool framed = schemaIdOf(key).has_value();
    if (key.starts_with('\0')) {
      FrameCount& count = frames_[key.size() == sizeof(std::int64_t) ? 1 : 0];
      ++(framed ? count.valid : count.invalid);
    }
    const std::uint64_t signature = signatureOf({key, framed});
    isVaried_ = isVaried_ || signature != lastSignature_.value_or(signature);
    lastSignature_ = signature;
  }
  [[nodiscard]] bool isVaried() const { return isVaried_; }

  void pileUp(const KeyView& key) {
    constexpr std::size_t kMostSignatures = 1024;
    Period period;
    key.forEachCopy([&](const Copy& copy) { period.cover(copy.period); });
    const EncodedKey encoded = read(key.bytes);
    if (const std::uint64_t signature = signatureOf(encoded);
        periods_.size() < kMostSignatures || periods_.contains(signature)) {
      periods_[signature].cover(period);
    }
    const std::string logical = logicalKeyOf(encoded);
    const std::uint64_t meaning = XXH3_64bits(logical.data(), logical.size());
    piles_[meaning % kKeyTables].push_back(
        {meaning, key.bytes, key.later.empty() ? key.first->partition : kSeveralPartitions, key.weight});
  }

  void sortPile(std::size_t index) {
    std::vector<Spelling> pile = std::move(piles_[index]);
    std::ranges::sort(pile, {}, [](const Spelling& each) { return std::pair(each.meaning, each.bytes); });
    for (auto from = pile.begin(); from != pile.end();) {
      const auto to =
          std::find_if(from, pile.end(), [&](const Spelling& each) { return each.meaning != from->meaning; });
      if (to - from > 1) {
        countKey({from, to});
      }
      from = to;
    }
  }

  [[nodiscard]] std::optional<LogicalKeys> result(std::uint64_t distinctKeys) const {
    if (changes_.empty()) {
      return std::nullopt;
    }
    const auto& [cause, change] =
        *std::ranges::max_element(changes_, {}, [](const auto& each) { return each.second.keys; });
    // An estimate could overshoot: each of these keys has two spellings at least.
    const std::uint64_t reencoded = std::min(reencoded_, distinctKeys / 2);
    return LogicalKeys{.keys = std::max(reencoded, distinctKeys - std::min(spareSpellings_, distinctKeys)),
                       .reencoded = reencoded,
                       .split = std::min(split_, reencoded),
                       .cause = cause,
                       .sinceMs = change.sinceMs == Period{}.firstMs ? std::nullopt : std::optional(change.sinceMs),
                       .before = std::string(change.before),
                       .after = std::string(change.after)};
  }

 private:
  static constexpr std::uint32_t kSeveralPartitions = kUnknownPartition - 1;

  struct Spelling {
    std::uint64_t meaning = 0;
    std::string_view bytes;
    std::uint32_t partition = 0;
    std::uint32_t weight = 1;
  };
  struct FrameCount {
    std::uint64_t valid = 0;
    std::uint64_t invalid = 0;
  };
  /// The keys with one cause, and the example of it that began first.
  struct Change {
    std::uint64_t keys = 0;
    std::int64_t sinceMs = 0;
    std::string_view before;
    std::string_view after;
  };

  /// One binary number in eight passes for a framed key, so nearly all keys that start as one must pass.
  [[nodiscard]] EncodedKey read(std::string_view key) const {
    const FrameCount& count = frames_[key.size() == sizeof(std::int64_t) ? 1 : 0];
    return {key, count.invalid * 20 <= count.valid && schemaIdOf(key).has_value()};
  }

  /// When the key's encoding first appears in the dump.
  [[nodiscard]] std::int64_t beginningOf(const Spelling& spelling) const {
    const auto found = periods_.find(signatureOf(read(spelling.bytes)));
    return (found == periods_.end() ? Period{} : found->second).firstMs;
  }

  void countKey(std::span<Spelling> spellings) {
    std::ranges::stable_sort(spellings, {}, [this](const Spelling& each) { return beginningOf(each); });
    const Spelling& before = spellings[0];
    const Spelling& after = spellings[1];
    // Each spelling is sampled by itself, so a pair stands for the product of their weights.
    const std::uint64_t weight = std::max<std::uint64_t>(1, std::uint64_t{before.weight} * after.weight);
    const auto isElsewhere = [&](const Spelling& each) {
      return each.partition != before.partition || each.partition == kSeveralPartitions;
    };
    reencoded_ += weight;
    spareSpellings_ += weight * (spellings.size() - 1);
    split_ += std::ranges::any_of(spellings, isElsewhere) ? weight : 0;
    Change& change = changes_[causeBetween(read(before.bytes), read(after.bytes))];
    if (const std::int64_t sinceMs = beginningOf(after); change.keys == 0 || sinceMs < change.sinceMs) {
      change = {change.keys, sinceMs, before.bytes, after.bytes};
    }
    change.keys += weight;
  }

  std::array<FrameCount, 2> frames_;  ///< The second is of keys as long as an int64.
  std::optional<std::uint64_t> lastSignature_;
  bool isVaried_ = false;
  std::map<std::uint64_t, Period> periods_;  ///< By signature.
  std::array<std::vector<Spelling>, kKeyTables> piles_;
  std::map<EncodingCause, Change> changes_;
  std::uint64_t reencoded_ = 0;
  std::uint64_t spareSpellings_ = 0;
  std::uint64_t split_ = 0;
};

void forEachWholeKey(KeyTable& table, const auto& visit) {
  table.forEachKey([&](const KeyView& key) {
    if (!key.bytes.empty() && !fit::isAbridged(key.bytes)) {
      visit(key);
    }
  });
}

}  // namespace

void scheduleLogicalKeys(Agenda& agenda, Report& report) {
  const auto search = std::make_shared<LogicalKeySearch>();
  agenda.forEachTable([search](std::size_t, KeyTable& table) {
    forEachWholeKey(table, [&](const KeyView& key) { search->glanceAt(key.bytes); });
  });
  agenda.then([search, &agenda, &report] {
    if (!search->isVaried()) {
      return;
    }
    agenda.forEachTable([search](std::size_t, KeyTable& table) {
      forEachWholeKey(table, [&](const KeyView& key) { search->pileUp(key); });
    });
    for (std::size_t pile = 0; pile < kKeyTables; ++pile) {
      agenda.then([search, pile] { search->sortPile(pile); }, static_cast<std::size_t>(report.keys / kKeyTables));
    }
    agenda.then([search, &report] { report.logicalKeys = search->result(report.keys); });
  });
}

}  // namespace keyroute::analysis::detail
