#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include <keyroute/hosts/proxy/router.hpp>

namespace keyroute::test {

/// A routing file whose `proxy` section has these members.
inline std::string proxyFile(std::string_view members) {
  return fmt::format(R"({{"version":1,"namespaces":[{{"name":"shop","id":5,"topics":[
    {{"name":"orders","id":2,"partitions":12}}, {{"name":"clicks","id":3,"segments":4}},
    {{"name":"carts","id":4,"partitions":7,"partitioner":"iggy"}}]}}],
    "topicMapping":{{"defaultTopic":"logs","mappings":[{{"marker":"PAID","topic":"orders","topicClass":"AUDIT"}}]}},
    "proxy":{{{}}}}})",
                     members);
}

inline const proxy::Verdict& post(proxy::Router& router, std::string_view path, std::vector<proxy::Header> headers,
                                  std::optional<std::string_view> body = "") {
  headers.insert(headers.begin(), {{":method", "POST"}, {":path", path}});
  return router.decide({headers, body});
}

/// The refusal, or else the topic and the partition or segment that were stamped, such as `orders 4`.
inline std::string gist(const proxy::Verdict& verdict) {
  if (verdict.refusal) {
    return fmt::format("{} {}", verdict.refusal->status, verdict.refusal->code);
  }
  std::string text = verdict.needsBody ? "needs body" : "";
  for (const proxy::Stamp& stamp : verdict.stamps) {
    if (stamp.name == "x-keyroute-topic") {
      text += stamp.value;
    } else if (stamp.name == "x-keyroute-partition" || stamp.name == "x-keyroute-segment") {
      text += " " + stamp.value;
    }
  }
  return text;
}

/// The gist of a message that reaches `orders` with these key bytes.
inline std::string ordersWithKey(std::string_view key) {
  return fmt::format("orders {}", partition::place(partition::defaultPartitioner(), key, 12).reduced);
}

}  // namespace keyroute::test
