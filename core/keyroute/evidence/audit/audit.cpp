#include <keyroute/evidence/audit/audit.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include <keyroute/evidence/analysis/analysis.hpp>
#include <keyroute/evidence/audit/detail/claims.hpp>
#include <keyroute/evidence/audit/detail/grading.hpp>
#include <keyroute/evidence/audit/detail/joins.hpp>
#include <keyroute/evidence/limits.hpp>

namespace keyroute::audit {
namespace {

/// A declared join's topics keep this many times the keys of the others.
constexpr std::size_t kDeclaredSketchFactor = 16;
constexpr std::size_t kLargestSketch = 65'536;

struct ClosedTopic {
  analysis::Analysis analysis;
  sources::Coverage coverage;
};

analysis::Options optionsForTopic(const Options& options, const sources::Coverage& coverage) {
  analysis::Options known{.listedKeys = options.listedKeys, .clockSkewMs = options.clockSkewMs};
  known.learn(coverage);
  return known;
}

/// Within a grade, what loses or exposes data comes before what only reorders it.
bool isWorse(const Topic& left, const Topic& right) {
  const auto harm = [](const Topic& topic) {
    const analysis::Report& report = topic.analysis;
    return std::tuple(topic.grade, report.compaction ? report.compaction->deletedButLive : 0,
                      report.splitKeyCount + (report.logicalKeys ? report.logicalKeys->split : 0));
  };
  return harm(left) != harm(right) ? harm(left) > harm(right) : left.name() < right.name();
}

}  // namespace

class Audit::Work {
 public:
  explicit Work(Options options)
      : options_(std::move(options)), joins_(detail::declaredJoins(options_)), bytesLeft_(options_.keyBudgetBytes) {
    for (const JoinedTopics& join : joins_) {
      joined_.insert(join.begin(), join.end());
    }
  }

  void add(std::span<const dump::Record> records) {
    analysis::Census& census = open(records.front().topic)->second;
    const std::size_t before = census.keyBytes();
    census.allowKeyBytes(bytesLeft_);
    census.add(records);
    bytesLeft_ = bytesLeft_ + before - std::min(bytesLeft_ + before, census.keyBytes());
  }

  void close(sources::Coverage coverage) {
    analysis::Census census = std::move(open_.extract(open(coverage.topic)).mapped());
    bytesLeft_ = open_.empty() ? options_.keyBudgetBytes : bytesLeft_ + census.keyBytes();
    analysis::Analysis analysis(std::move(census), coverage.summary, optionsForTopic(options_, coverage));
    closed_.push_back({std::move(analysis), std::move(coverage)});
  }

  bool step() {
    if (!closed_.empty() && !closed_.front().analysis.step()) {
      keep(closed_.front());
      closed_.pop_front();
    }
    return !closed_.empty();
  }

  Report finish(const Findings& remarks) {
    while (!open_.empty()) {
      sources::Coverage coverage{.topic = open_.begin()->first};
      coverage.faults.add("the reading stopped before the topic's end");
      close(std::move(coverage));
    }
    while (step()) {
    }
    detail::compareJoins(joins_, sketches_, report_);
    detail::findAbsentTopics(options_, report_);
    for (const Finding& remark : remarks) {
      report_.findings.push_back({remark});
    }
    std::ranges::sort(report_.topics, isWorse);
    std::ranges::stable_sort(report_.findings, std::greater{},
                             [](const SharedFinding& each) { return each.finding.severity; });
    return std::move(report_);
  }

 private:
  using OpenTopics = std::map<std::string, analysis::Census, std::less<>>;

  OpenTopics::iterator open(std::string_view topic) {
    if (const auto found = open_.find(topic); found != open_.end()) {
      return found;
    }
    return open_.emplace(topic, analysis::Census({std::string(topic), options_.keyBudgetBytes, options_.by})).first;
  }

  [[nodiscard]] std::size_t sketchSizeOf(const Topic& topic) const {
    return sketchSize_ * (joined_.contains(topic.name()) ? kDeclaredSketchFactor : 1);
  }

  void keep(ClosedTopic& closed) {
    Topic& topic = report_.topics.emplace_back(
        Topic{.analysis = closed.analysis.report(), .coverage = std::move(closed.coverage)});
    detail::gradeTopic(options_, topic);
    sketchedKeys_ += sketches_.emplace_back(closed.analysis.sketchKeys(sketchSizeOf(topic))).entries.size();
    while (sketchedKeys_ > limits::kSketchedKeys) {
      sketchSize_ /= 2;
      sketchedKeys_ = 0;
      for (std::size_t i = 0; i < sketches_.size(); ++i) {
        sketches_[i].shrinkTo(sketchSizeOf(report_.topics[i]));
        sketchedKeys_ += sketches_[i].entries.size();
      }
    }
  }

  Options options_;
  std::vector<JoinedTopics> joins_;
  std::set<std::string> joined_;
  OpenTopics open_;
  std::size_t bytesLeft_;
  std::deque<ClosedTopic> closed_;
  Report report_;
  std::vector<analysis::KeySketch> sketches_;  ///< Beside the report's topics, until those are ranked.
  std::size_t sketchSize_ = kLargestSketch;
  std::size_t sketchedKeys_ = 0;
};

Topic judgeTopic(analysis::Analysis& analysis, sources::Coverage coverage) {
  const Options options;
  Topic topic{.analysis = analysis.reportListing(options.listedKeys), .coverage = std::move(coverage)};
  topic.analysis.topic = topic.name();
  detail::gradeTopic(options, topic);
  return topic;
}

Audit::Audit(Options options) : work_(std::make_unique<Work>(std::move(options))) {}
Audit::~Audit() = default;
Audit::Audit(Audit&&) noexcept = default;
Audit& Audit::operator=(Audit&&) noexcept = default;

void Audit::add(std::span<const dump::Record> records) {
  if (!records.empty()) {
    work_->add(records);
  }
}

void Audit::close(sources::Coverage coverage) { work_->close(std::move(coverage)); }
bool Audit::step() { return work_->step(); }
Report Audit::finish(const Findings& remarks) { return work_->finish(remarks); }

}  // namespace keyroute::audit
