#include <keyroute/evidence/analysis/detail/survey.hpp>

#include <algorithm>
#include <memory>
#include <tuple>

#include <keyroute/base/ranges.hpp>

namespace keyroute::analysis::detail {
namespace {

constexpr std::size_t kSurveyedKeys = 1000;

bool isSplit(const KeyView& key) {
  if (key.later.empty() || key.bytes.empty()) {
    return false;
  }
  // Later copies are sorted, so one without a partition comes last.
  return key.later.size() > 1 ||
         (key.first->partition != kUnknownPartition && key.later.back().copy.partition != kUnknownPartition);
}

KeyCount countOf(const KeyView& key) {
  KeyCount count{std::string(key.bytes), key.load(), {}, {}};
  key.forEachCopy([&](const Copy& copy) {
    if (copy.partition != kUnknownPartition) {
      count.partitions.push_back({copy.partition, copy.load.records});
    }
  });
  std::ranges::sort(count.partitions, [](const KeyOnPartition& left, const KeyOnPartition& right) {
    return std::tie(right.records, left.partition) < std::tie(left.records, right.partition);
  });
  return count;
}

/// The heaviest keys of a stream, by one measure. Equal ones are ordered by their bytes.
class HeaviestKeys {
 public:
  HeaviestKeys(std::size_t limit, std::uint64_t Load::* measure, std::uint64_t least = 0)
      : limit_(limit), measure_(measure), least_(limit > 0 ? least : UINT64_MAX) {}

  /// The key's table must not change before `take`.
  void offer(const KeyView& key, Load load) {
    if (load.*measure_ >= least_ && (load.*measure_ > least_ || !lastOfLeast_ || key.bytes < *lastOfLeast_)) {
      keep({load.*measure_, key});
    }
  }

  /// Heaviest first.
  [[nodiscard]] std::vector<KeyCount> take() {
    std::ranges::sort(kept_, &Ranked::beats);
    return collect(firstFew(kept_, limit_), [](const Ranked& ranked) { return countOf(ranked.key); });
  }

 private:
  struct Ranked {
    std::uint64_t load = 0;
    KeyView key;

    [[nodiscard]] bool beats(const Ranked& other) const {
      return load != other.load ? load > other.load : key.bytes < other.key.bytes;
    }
  };

  void keep(const Ranked& ranked) {
    kept_.push_back(ranked);
    if (kept_.size() / 2 >= limit_) {
      const auto last = kept_.begin() + static_cast<std::ptrdiff_t>(limit_ - 1);
      std::ranges::nth_element(kept_, last, &Ranked::beats);
      least_ = last->load;
      lastOfLeast_ = last->key.bytes;
      kept_.resize(limit_);
    }
  }

  std::size_t limit_;
  std::uint64_t Load::* measure_;
  std::uint64_t least_;
  std::optional<std::string_view> lastOfLeast_;
  std::vector<Ranked> kept_;
};

struct KeyLists {
  HeaviestKeys byRecords;
  HeaviestKeys byBytes;
  HeaviestKeys listed;
  HeaviestKeys split;
};

}  // namespace

void scheduleSurvey(Agenda& agenda, const Tally& tally, const Options& options, Survey& survey, Report& report) {
  double keys = 0;
  for (const KeyTable& table : tally.tables) {
    keys += static_cast<double>(table.size()) * Fingerprint::kRanks / table.sampledRanks();
  }
  const auto mayBeHot = [&, all = tally.sum()](std::uint64_t Load::* measure) {
    const std::uint64_t keyed =
        all.load.*measure - all.nullKeys.*measure - all.emptyKeys.*measure - tally.lostKeys.*measure;
    // A little less, since the number of keys may be an estimate.
    const double share = 0.75 * std::min(kHotOverAverage / std::max(keys, 1.0), 0.5);
    return HeaviestKeys(kSurveyedKeys, measure, static_cast<std::uint64_t>(share * static_cast<double>(keyed)));
  };
  const auto lists =
      std::make_shared<KeyLists>(KeyLists{mayBeHot(&Load::records),
                                          mayBeHot(&Load::bytes),
                                          {options.listedKeys, &Load::records},
                                          {options.listedSplitKeys.value_or(options.listedKeys), &Load::records}});
  // The lists come before any scaling, so that they show records that were really seen.
  agenda.forEachTable([lists](std::size_t, KeyTable& table) {
    table.seal();
    table.forEachKey([&](const KeyView& key) {
      const Load load = key.load();
      lists->byRecords.offer(key, load);
      lists->byBytes.offer(key, load);
      lists->listed.offer(key, load);
      if (isSplit(key)) {
        lists->split.offer(key, load);
      }
    });
  });
  agenda.then([lists, &survey, &report] {
    survey.byRecords = lists->byRecords.take();
    survey.byBytes = lists->byBytes.take();
    report.splitKeys = lists->split.take();
    report.hotKeys = survey.listed = lists->listed.take();
  });
  scheduleScaling(agenda, tally, report);
  agenda.forEachKey([&survey, &report](const KeyView& key) {
    const std::uint64_t records = key.load().records;
    report.keys += key.weight;
    survey.repeatedKeys += records > key.weight ? key.weight : 0;
    if (isSplit(key)) {
      report.splitKeyCount += key.weight;
      report.splitKeyRecords += records;
    }
  });
}

}  // namespace keyroute::analysis::detail
