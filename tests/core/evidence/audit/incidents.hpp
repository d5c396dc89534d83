#pragma once

#include "tests/core/evidence/audit/cluster.hpp"

namespace keyroute::test {

/// A topic for each kind of finding. Every key holds `mark`, in whatever encoding.
inline audit::Report auditIncidents(const std::string& mark = "user") {
  Cluster cluster({.joins = {{"stray", "sound"}, {"sound", "hot"}}});
  const Service checkout{"kafka-java", {{"source", "checkout"}}, 7};
  const Service billing{"librdkafka-crc32", {{"source", "billing"}}, 8};
  const auto keyOf = [&](int index) { return fmt::format("{}-{}", mark, index * 7919); };
  const auto sendAll = [&](const char* topic, const std::vector<Service>& services, const std::string& prefix = "") {
    cluster.topic = topic;
    for (int index = 0; index < 120; ++index) {
      cluster.nowMs += 1000;
      for (const Service& service : services) {
        cluster.send(service, prefix + keyOf(index));
      }
    }
  };
  sendAll("sound", {checkout});
  sendAll("stray", {checkout});
  sendAll("stray", {checkout, billing});
  sendAll("switched", {billing});
  sendAll("switched", {checkout});
  sendAll("grown", {{.partitions = 4}});
  sendAll("grown", {{}});
  sendAll("hot", {checkout});
  for (int repeat = 0; repeat < 400; ++repeat) {
    cluster.send(checkout, keyOf(3));
  }
  sendAll("deleted", {checkout});
  cluster.coverage("deleted").cleanupPolicy = "compact";
  for (int index = 0; index < 60; ++index) {
    cluster.send(billing, keyOf(index), true);
  }
  // A registry's prefix, and then a JSON string.
  cluster.topic = "schema";
  for (const char id : {'\x05', '\x09'}) {
    for (int index = 0; index < 120; ++index) {
      cluster.send({}, std::string(4, '\0') + id + '"' + keyOf(index) + '"');
    }
  }
  cluster.topic = "prefix";
  for (int index = 0; index < 600; ++index) {
    const std::string tenant = keyOf(index % 150);
    cluster.put({.key = fmt::format("{}:{}", tenant, index), .partition = Service{}.partitionOf(tenant)});
  }
  cluster.topic = "round-robin";
  for (int index = 0; index < 600; ++index) {
    cluster.put({.key = keyOf(index % 47), .partition = index % 6});
  }
  cluster.topic = "keyless";
  cluster.put({.partition = 1});
  cluster.topic = "unplaced";
  cluster.put({.key = keyOf(1)});
  cluster.coverage("empty");
  sendAll("damaged", {checkout});
  cluster.coverage("damaged").faults.add("partition 2 has a batch with a wrong checksum");
  return cluster.finish();
}

}  // namespace keyroute::test
