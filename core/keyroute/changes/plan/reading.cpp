#include <keyroute/changes/plan/reading.hpp>

#include <algorithm>
#include <utility>

#include <keyroute/base/ranges.hpp>
#include <keyroute/evidence/inputs/dump_file.hpp>

namespace keyroute::plan {

Reading::Reading(std::string topic, const inputs::Found& found)
    : topic_(std::move(topic)), namesOfDumps_(collect(found.dumps, inputs::topicOfFile)) {
  for (const auto& [name, stored] : found.topics) {
    cluster.topics[name] =
        stored.partitionCount.value_or(stored.partitions.empty() ? 0 : stored.partitions.rbegin()->first + 1);
  }
  for (const std::string& name : found.absentTopics) {
    cluster.topics.try_emplace(name);
  }
}

sources::TopicSink Reading::sink() {
  const auto wants = [this](std::string_view name) {
    // A dump that names no topic has its file's name, and may be of this one.
    const bool isWanted =
        name == topic_ || (!cluster.topics.contains(name) && std::ranges::count(namesOfDumps_, name) > 0);
    if (!isWanted) {
      cluster.topics.try_emplace(std::string(name));
    }
    return isWanted;
  };
  const auto close = [this](sources::Coverage coverage) {
    tables::TopicFacts& facts = cluster.snapshot.topics[coverage.topic];
    facts.partitionCount = coverage.partitionCount ? coverage.partitionCount : facts.partitionCount;
    facts.cleanupPolicy = coverage.cleanupPolicy ? coverage.cleanupPolicy : facts.cleanupPolicy;
    closed_ = closed_ ? recorded_.close(std::move(coverage)) : closed_;
  };
  return {.wants = wants, .named = {topic_}, .add = [this](auto records) { recorded_.add(records); }, .finish = close};
}

Result<Plan> Reading::finish(const Question& question, const Findings& remarks) {
  std::ranges::copy_if(remarks, std::back_inserter(cluster.snapshot.remarks),
                       [](const Finding& remark) { return remark.severity != Severity::Note; });
  const assignment::Dumps dumps = recorded_.analyse(
      {.topics = {{topic_, question.partitions.value_or(0)}}, .partitioner = question.partitioner}, cluster.snapshot);
  cluster.records = dumps.contains(topic_) ? dumps.at(topic_) : nullptr;
  if (cluster.records != nullptr &&
      analysis::systemOfSource(cluster.records->report().input.source) == partition::System::Pulsar) {
    cluster.snapshot.topics[topic_].system = partition::System::Pulsar;
  }
  return closed_.and_then([&] { return make(question, cluster); });
}

Brief briefOf(const Plan& plan) {
  Brief brief{.headline = plan.headline, .findings = plan.findings};
  for (std::size_t step = 0; step < plan.steps.size(); ++step) {
    brief.facts.push_back(std::to_string(step + 1) + ". " + plan.steps[step].text);
    for (const std::string& command : plan.steps[step].commands) {
      brief.facts.push_back("$ " + command);
    }
  }
  return brief;
}

}  // namespace keyroute::plan
