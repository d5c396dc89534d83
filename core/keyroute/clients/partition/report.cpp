#include <keyroute/clients/partition/report.hpp>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/unicode.hpp>

namespace keyroute::partition {

std::vector<Step> explainFromKey(const Partitioner& partitioner, Key key, std::uint32_t partitions) {
  std::vector<Step> steps = explain(partitioner, place(partitioner, key, partitions), partitions);
  steps.insert(steps.begin(), explainKey(key));
  return steps;
}

Json toJson(const Partitioner* chosen, Key key, std::uint32_t partitions, bool withSteps) {
  const Partitioner& partitioner = chosen != nullptr ? *chosen : defaultPartitioner();
  const Placement placement = place(partitioner, key, partitions);
  Json object = Json::object();
  object["partition"] = json::orNull(placement.partition());
  if (!placement.partition()) {
    object["reason"] = whyNoPartition(partitioner, placement.outcome);
  }
  object["partitioner"] = partitioner.name;
  object["key"] = key && isValidUtf8(*key) ? Json(*key) : Json();
  object["keyHex"] = key ? Json(toHex(*key)) : Json();
  if (chosen == nullptr) {
    for (const Partitioner& other : allPartitioners()) {
      object["clients"][other.name] = json::orNull(place(other, key, partitions).partition());
    }
  }
  if (chosen == nullptr || partitioner.system == System::Pulsar) {
    object["segmentHash"] = key ? Json(segmentHash(*key)) : Json();
  }
  if (withSteps) {
    object["steps"] = toJson(explainFromKey(partitioner, key, partitions));
  }
  return object;
}

Json toJson(const Partitioner& entry) {
  return {{"name", entry.name},       {"system", systemName(entry.system)}, {"client", entry.client},
          {"setting", entry.setting}, {"default", entry.isDefault},         {"formula", describe(entry.formula)}};
}

Json toJson(const std::vector<Step>& steps) {
  Json array = Json::array();
  for (const Step& step : steps) {
    array.push_back({{"stage", step.stage}, {"result", step.result}, {"why", step.why}});
  }
  return array;
}

}  // namespace keyroute::partition
