#pragma once

#include <functional>
#include <string>
#include <vector>

#include <keyroute/base/result.hpp>
#include <keyroute/changes/importer/importer.hpp>

/// Which replies of Pulsar's admin API hold a cluster's autoscale policy. The caller makes the requests.
namespace keyroute::importer {

struct AdminReply {
  int status = 0;
  std::string body;
};

/// Sends a GET for a path that starts with `/admin/`. Fails if no reply came.
using AdminGet = std::function<Result<AdminReply>(const std::string& path)>;

/// What to read. The narrowest that is not empty counts, and with none every tenant is read.
struct ClusterScope {
  std::string tenant;
  std::string namespaceName;   ///< `tenant/namespace`.
  std::string topicName;       ///< In full, or within `namespaceName`.
  bool brokerDefaults = true;  ///< Only a superuser may read them.
  bool hasToken = false;       ///< For the wording of a refusal.
};

struct ClusterReplies {
  std::vector<Input> inputs;      ///< For `importFiles`, each named by its path.
  std::vector<std::string> gaps;  ///< A sentence for each topic that was listed but not found.
};

/// Asks for a topic's metadata and never for its stats: that request would start the topic's controller.
[[nodiscard]] Result<ClusterReplies> readPulsarCluster(const AdminGet& get, const ClusterScope& scope);

}  // namespace keyroute::importer
