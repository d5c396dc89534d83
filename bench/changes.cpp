// `check` and `diff` on large routing files, beside the cost of only reading them.
//
// The files have namespaces of 1,000 topics. One topic in ten is scalable with an override of its own, one in a hundred
// is consumed and one in a thousand is mapped. `check` (parse, load, check, and route one test) stands beside
// nlohmann::json::parse of the same text. `diff` (load and compile both, compare) stands beside only loading both, for
// a small edit and for one that touches every topic's shards, partitions and policy. Each run is a process of its
// own; they alternate, and the least processor time of each counts. Reading and freeing are not timed.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <sys/wait.h>
#include <unistd.h>

#include <keyroute/changes/check/check.hpp>
#include <keyroute/changes/diff/diff.hpp>

namespace {

using namespace keyroute;

struct Variant {
  int shards = 8;
  int partitions = 12;
  int maxSegments = 32;
  int firstTopicPartitions = 24;
};

std::string topicText(int index, const Variant& variant) {
  std::string text = fmt::format(R"({{"name": "service-{}.events", "id": {})", index, index % 1000);
  if (index % 10 == 9) {
    text += fmt::format(R"(, "segments": 4, "autoScale": {{"mergeWindowSeconds": {}}})", 300 + index % 600);
  } else if (index % 2 == 0) {
    text += fmt::format(R"(, "partitions": {})", index == 0 ? variant.firstTopicPartitions : variant.partitions * 2);
  }
  return text + "}";
}

std::string joined(int count, const std::function<std::string(int)>& item) {
  std::string text;
  for (int index = 0; index < count; ++index) {
    text.append(index == 0 ? "\n  " : ",\n  ").append(item(index));
  }
  return text;
}

std::string fileText(int topics, const Variant& variant) {
  const auto space = [&](int id) {
    return fmt::format(R"({{"name": "team-{0}/prod", "id": {0}, "topics": [{1}]}})", id,
                       joined(1000, [&](int index) { return topicText(id * 1000 + index, variant); }));
  };
  const auto rule = [](int id) {
    return fmt::format(R"({{"marker": "M{}", "topic": "service-{}.events", "topicClass": "AUDIT"}})", id, id * 1000);
  };
  const auto group = [](int id) {
    return fmt::format(R"({{"name": "reader-{}", "topics": [{}]}})", id, joined(10, [&](int index) {
                         return fmt::format(R"({{"name": "service-{}.events"}})", id * 1000 + index);
                       }));
  };
  return fmt::format(
      R"({{"version": 1, "shards": {}, "defaults": {{"partitions": {}, "autoScale": {{"maxSegments": {}}}}},
"tests": [{{"message": {{"markers": ["M0"]}}, "expect": {{"topicClass": "AUDIT"}}}}],
"namespaces": [{}], "topicMapping": {{"defaultTopic": "service-1.events", "mappings": [{}]}},
"consumers": {{"kafka": {{"bootstrap.servers": "kafka:9092", "group.instance.id": "pod"}}, "groups": [{}]}}}})",
      variant.shards, variant.partitions, variant.maxSegments, joined(topics / 1000, space),
      joined(topics / 1000, rule), joined(topics / 1000, group));
}

struct Timing {
  double milliseconds = 1e18;
  std::size_t result = 0;
};

/// Calls `stop` with a count to show. That ends the timing and the process, so temporaries are not freed.
using Work = std::function<void(const std::function<void(std::size_t)>& stop)>;

/// In a child process, so that each run starts with an unused heap as a command does, and none tidies up another's.
Timing timeOnce(const Work& work) {
  std::array<int, 2> ends{};
  const pid_t child = ::pipe(ends.data()) == 0 ? ::fork() : -1;
  if (child == 0) {
    const std::clock_t start = std::clock();
    work([&](std::size_t result) {
      const Timing timing{1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, result};
      ::_exit(::write(ends[1], &timing, sizeof timing) > 0 ? 0 : 1);
    });
  }
  ::close(ends[1]);
  Timing timing;
  if (child < 0 || ::read(ends[0], &timing, sizeof timing) != sizeof timing) {
    std::abort();
  }
  ::close(ends[0]);
  ::waitpid(child, nullptr, 0);
  return timing;
}

std::vector<Timing> race(const std::vector<Work>& entrants, int rounds) {
  std::vector<Timing> best(entrants.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < entrants.size(); ++index) {
      best[index] = std::ranges::min(best[index], timeOnce(entrants[index]), {}, &Timing::milliseconds);
    }
  }
  return best;
}

config::RoutingFile load(std::string text) { return config::loadRoutingFile(std::move(text)).value(); }

void benchCheck(int topics, int rounds) {
  std::string text = fileText(topics, {});
  const auto parse = [&](const auto& stop) { stop(nlohmann::json::parse(text).size()); };
  const auto runCheck = [&](const auto& stop) {
    const auto file = std::make_shared<const config::RoutingFile>(load(std::move(text)));
    stop(check::checkFile(file, {}).size());
  };
  const auto times = race({parse, runCheck}, rounds);
  fmt::print(
      "check  {:>9} topics  {:8.1f} ms  nlohmann/json {:8.1f} ms  ratio {:.2f} (target 2)  {:.0f} ns a topic, {} "
      "findings\n",
      topics, times[1].milliseconds, times[0].milliseconds, times[1].milliseconds / times[0].milliseconds,
      times[1].milliseconds * 1e6 / topics, times[1].result);
}

void benchDiff(std::string_view name, const Variant& variant) {
  constexpr int kTopics = 100'000;
  const std::string before = fileText(kTopics, {});
  const std::string after = fileText(kTopics, variant);
  const auto loadBoth = [&](const auto& stop) { stop(load(before).topics.size() + load(after).topics.size()); };
  const auto compare = [&](const auto& stop) {
    stop(diff::compare(routing::Table::compile(load(before)).value(), routing::Table::compile(load(after)).value())
             .size());
  };
  const auto times = race({loadBoth, compare}, 5);
  fmt::print("diff   {:>9} topics  {:8.1f} ms  loading both  {:8.1f} ms  ratio {:.2f} (target 3)  {}, {} findings\n",
             kTopics, times[1].milliseconds, times[0].milliseconds, times[1].milliseconds / times[0].milliseconds, name,
             times[1].result);
}

}  // namespace

int main() {
  benchCheck(10'000, 15);
  benchCheck(100'000, 7);
  benchCheck(1'000'000, 2);
  benchDiff("one topic changed", {.firstTopicPartitions = 48});
  benchDiff("every topic changed", {.shards = 12, .partitions = 16, .maxSegments = 64});
}
