#pragma once

#include <span>
#include <string>
#include <string_view>

#include <keyroute/base/name_index.hpp>
#include <keyroute/hosts/proxy/detail/batch.hpp>
#include <keyroute/routing/config/routing_file.hpp>

/// The produce requests of HTTP ingresses.
namespace keyroute::proxy::detail {

/// The decoded segments of a path, after the prefix.
using Segments = std::span<const std::string>;

/// Confluent v2 and v3, Strimzi and Redpanda.
[[nodiscard]] Checked<Reading> readKafkaProduce(Ingress ingress, Segments path, const Request& request, Batch& batch);

/// Iggy names a stream and a topic each by name or by id.
class IggyReader {
 public:
  /// The file must outlive the reader.
  explicit IggyReader(const config::RoutingFile& file);
  [[nodiscard]] Checked<Reading> read(Segments path, const Request& request, Batch& batch) const;

 private:
  [[nodiscard]] const config::Topic* findTopic(std::string_view stream, std::string_view topic) const;

  const config::RoutingFile* file_;
  NameIndex streamById_;
  NameIndex topicById_;  ///< By `stream name/topic id`.
};

}  // namespace keyroute::proxy::detail
