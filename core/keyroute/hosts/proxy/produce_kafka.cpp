#include <algorithm>

#include <fmt/format.h>

#include <keyroute/hosts/proxy/detail/key_bytes.hpp>
#include <keyroute/hosts/proxy/detail/produce.hpp>

namespace keyroute::proxy::detail {
namespace {

enum class Api : std::uint8_t { V2, V3Stream, V3Batch };

struct Endpoint {
  Api api = Api::V2;
  std::string_view topic;
  std::optional<std::string_view> partition;
};

std::optional<Endpoint> findEndpoint(Ingress ingress, Segments path) {
  if (path.size() == 2 && path[0] == "topics") {
    return Endpoint{Api::V2, path[1]};
  }
  if (path.size() == 4 && path[0] == "topics" && path[2] == "partitions" && ingress != Ingress::Redpanda) {
    return Endpoint{Api::V2, path[1], path[3]};
  }
  if (path.size() == 6 && path[0] == "v3" && path[1] == "clusters" && path[3] == "topics" &&
      (path[5] == "records" || path[5] == "records:batch") && ingress == Ingress::Confluent) {
    return Endpoint{path[5] == "records" ? Api::V3Stream : Api::V3Batch, path[4]};
  }
  return std::nullopt;
}

EmbeddedFormat formatOfMediaType(std::string_view type, Ingress ingress) {
  const auto is = [&](std::string_view name) { return type == fmt::format("application/vnd.kafka.{}.v2+json", name); };
  if (is("json")) {
    return EmbeddedFormat::Json;
  }
  if (is("binary")) {
    return EmbeddedFormat::Binary;
  }
  if (is("text") && ingress == Ingress::Strimzi) {
    return EmbeddedFormat::Text;
  }
  return is("avro") || is("protobuf") || is("jsonschema") ? EmbeddedFormat::Schema : EmbeddedFormat::Unknown;
}

/// A v3 key is `{"type","data"}`. Any other member that is set names a schema, and a key without a type is
/// written with its subject's latest.
EmbeddedFormat formatOfV3Key(json::Node key, json::Node type) {
  const auto namesSchema = [](json::Node member) {
    return member.isSet() && member.name() != "type" && member.name() != "data";
  };
  if (std::any_of(key.begin(), key.end(), namesSchema)) {
    return EmbeddedFormat::Schema;
  }
  const auto name = type.string();
  if (name == "BINARY") {
    return EmbeddedFormat::Binary;
  }
  if (name == "JSON") {
    return EmbeddedFormat::Json;
  }
  return name == "STRING" ? EmbeddedFormat::Text : EmbeddedFormat::Schema;
}

/// The length of the object that `text` starts with, going by brackets alone; all of it if it never closes.
std::size_t firstObjectSize(std::string_view text) {
  std::size_t depth = 0;
  bool inString = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (inString && character == '\\') {
      ++at;
    } else if (character == '"') {
      inString = !inString;
    } else if (!inString && character == '{') {
      ++depth;
    } else if (!inString && character == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

class KafkaBodyReader {
 public:
  KafkaBodyReader(Ingress ingress, const Endpoint& endpoint, const Request& request, Batch& batch)
      : ingress_(ingress),
        endpoint_(endpoint),
        format_(formatOfMediaType(request.mediaType(), ingress)),
        topic_(batch.keep(std::string(endpoint.topic))),
        batch_(batch) {}

  Checked<void> read(std::string_view body) {
    if (endpoint_.api == Api::V3Stream) {
      return readStream(body);
    }
    const std::string_view listName = endpoint_.api == Api::V2 ? "records" : "entries";
    const auto list = batch_.parse(body).and_then([&](json::Node root) { return onlyMember(root, listName); });
    KEYROUTE_RETURN_IF_ERROR(list);
    if (!list->isArray()) {
      return invalidBody(fmt::format(R"(the body needs an array named "{}")", listName));
    }
    for (const json::Node record : *list) {
      KEYROUTE_RETURN_IF_ERROR(addRecord(record, 0));
    }
    return {};
  }

 private:
  /// Records one after another, with nothing but white space between them.
  Checked<void> readStream(std::string_view body) {
    constexpr std::string_view kSpace = " \t\r\n";
    for (std::size_t at = body.find_first_not_of(kSpace); at != std::string_view::npos;) {
      const std::size_t size = firstObjectSize(body.substr(at));
      auto added =
          batch_.parse(body.substr(at, size)).and_then([&](json::Node record) { return addRecord(record, at); });
      if (!added) {
        return added;
      }
      at = body.find_first_not_of(kSpace, at + size);
    }
    return {};
  }

  /// `base` is where the node's document starts in the body.
  Checked<void> addRecord(json::Node node, std::size_t base) {
    if (!node.isObject()) {
      return invalidBody("each record is an object");
    }
    return batch_.add().and_then([&](Record* record) {
      record->topic = topic_;
      record->bytes = node.source().size();
      return readPartition(node, base, *record).and_then([&] { return readKey(node, *record); });
    });
  }

  Checked<void> readPartition(json::Node node, std::size_t base, Record& record) const {
    const std::string_view name = endpoint_.api == Api::V2 ? "partition" : "partition_id";
    const auto member = onlyMember(node, name);
    KEYROUTE_RETURN_IF_ERROR(member);
    if (member->exists() && endpoint_.partition && ingress_ == Ingress::Strimzi) {
      return invalidBody("Strimzi takes a partition from the path or from a record, never from both");
    }
    if (member->exists()) {
      record.opening = Opening{Opening::Form::Number, name, base + member->offset(), member->source().size()};
    } else {
      const auto form = node.size() == 0 ? Opening::Form::OnlyMember : Opening::Form::FirstMember;
      record.opening = Opening{form, name, base + node.offset() + 1, 0};
    }
    const auto text = member->isSet() ? member->source() : endpoint_.partition;
    if (!text) {
      return {};
    }
    return parsePartition(*text).map([&](std::int64_t partition) { record.partition = partition; });
  }

  Checked<void> readKey(json::Node node, Record& record) {
    auto key = onlyMember(node, "key");
    EmbeddedFormat format = format_;
    if (key && key->isSet() && endpoint_.api != Api::V2) {
      const auto type =
          key->isObject() ? onlyMember(*key, "type") : invalidBody(R"(a v3 key is an object with "type" and "data")");
      KEYROUTE_RETURN_IF_ERROR(type);
      format = formatOfV3Key(*key, *type);
      key = onlyMember(*key, "data");
    }
    return key.map([&](json::Node data) {
      auto bytes = keyBytes(data, format, ingress_);
      if (!bytes) {
        record.whyKeyIsUnknown = bytes.error();
      } else if (*bytes) {
        record.key = batch_.keep(std::move(**bytes));
      }
    });
  }

  Ingress ingress_;
  Endpoint endpoint_;
  EmbeddedFormat format_;
  std::string_view topic_;
  Batch& batch_;
};

}  // namespace

Checked<Reading> readKafkaProduce(Ingress ingress, Segments path, const Request& request, Batch& batch) {
  const auto endpoint = findEndpoint(ingress, path);
  if (!endpoint) {
    return Reading::NotAMessage;
  }
  return requirePlainBody(request).and_then([&]() -> Checked<Reading> {
    if (!request.body) {
      return Reading::NeedsBody;
    }
    return KafkaBodyReader(ingress, *endpoint, request, batch).read(*request.body).map([&] {
      return batch.records.empty() ? Reading::NotAMessage : Reading::Complete;
    });
  });
}

}  // namespace keyroute::proxy::detail
