#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <keyroute/base/json/reader.hpp>
#include <keyroute/hosts/admin/service.hpp>
#include <keyroute/hosts/admin/target.hpp>

namespace keyroute::admin::detail {

/// What a URL names.
struct Resource {
  Target target;
  std::string space;  ///< The namespace's name in the routing file.
  std::string topic;
  std::vector<std::string> segmentIds;

  /// `topic://tenant/ns/name`, as Pulsar's messages have it.
  [[nodiscard]] std::string topicUrl() const { return "topic://" + space + "/" + topic; }
};

/// A value, or the response that ends the request.
template <typename T>
using OrRefusal = tl::expected<T, Response>;

[[nodiscard]] inline tl::unexpected<Response> refuse(Status status, std::string_view reason) {
  return tl::unexpected(refusal(status, reason));
}

/// An admitted request, with all that its handler may use.
struct Call {
  const Request& request;
  const Resource& resource;
  const Service& service;
  const std::shared_ptr<const Deployment>& deployment;
  Autoscaler& autoscaler;
  KafkaBoard& kafkaBoard;
  std::int64_t nowMs;

  [[nodiscard]] const config::RoutingFile& file() const { return deployment->file(); }
  [[nodiscard]] OrRefusal<const config::Namespace*> space() const;
  /// Scalable or not. Null if there is none.
  [[nodiscard]] const config::Topic* declaredTopic() const;
  [[nodiscard]] OrRefusal<const config::Topic*> scalableTopic() const;
  /// An empty body reads as `null`.
  [[nodiscard]] OrRefusal<json::Document> body() const;
};

using Handled = OrRefusal<Outcome>;
using Handler = Handled (*)(const Call&);

/// 400, with the first few of the reader's problems.
[[nodiscard]] tl::unexpected<Response> refuseBody(json::Reader& reader);

/// `response` with the transaction and its note, or 412 if `written` failed.
[[nodiscard]] Handled conclude(const Result<void>& written, Transaction transaction, std::string note,
                               Response response = {});

}  // namespace keyroute::admin::detail
