#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/hosts/proxy/detail/produce.hpp>

namespace keyroute::proxy::detail {
namespace {

constexpr std::size_t kIggyIdBytes = 4;
constexpr std::size_t kIggyKeyBytes = 255;

/// As Rust parses a u32: with an optional plus sign.
std::optional<std::uint32_t> iggyId(std::string_view segment) {
  return parseInteger<std::uint32_t>(segment.substr(segment.starts_with('+') ? 1 : 0));
}

Checked<void> readIggyPartitioning(json::Node partitioning, Batch& batch, Record& record) {
  const auto kind = onlyMember(partitioning, "kind");
  const auto value = onlyMember(partitioning, "value");
  if (!kind || !value) {
    return tl::unexpected(kind ? value.error() : kind.error());
  }
  record.opening = Opening{Opening::Form::IggyPartitioning, {}, partitioning.offset(), partitioning.source().size()};
  if (kind->string() == "balanced") {
    return {};
  }
  auto bytes = fromBase64(value->string().value_or("")).value_or("");
  if (kind->string() == "messages_key") {
    if (bytes.empty() || bytes.size() > kIggyKeyBytes) {
      return refuse(400, "key-refused", "a messages_key is 1 to 255 bytes in base64");
    }
    record.key = batch.keep(std::move(bytes));
    return {};
  }
  if (kind->string() != "partition_id") {
    return invalidBody("partitioning.kind is balanced, partition_id or messages_key");
  }
  if (bytes.size() != kIggyIdBytes) {
    return refuse(400, "invalid-partition", "a partition_id is four little-endian bytes in base64");
  }
  std::int64_t partition = 0;
  for (std::size_t index = 0; index < kIggyIdBytes; ++index) {
    partition |= std::int64_t{static_cast<unsigned char>(bytes[index])} << (8 * index);
  }
  record.partition = partition;
  return {};
}

Checked<void> readIggyBody(json::Node root, Batch& batch, Record& record) {
  const auto partitioning = onlyMember(root, "partitioning");
  KEYROUTE_RETURN_IF_ERROR(partitioning);
  const json::Node messages = root["messages"];
  if (!partitioning->isObject() || !messages.isArray() || messages.size() == 0) {
    return invalidBody(R"(the body needs "partitioning" and at least one of "messages")");
  }
  record.messages = static_cast<std::uint32_t>(messages.size());
  return readIggyPartitioning(*partitioning, batch, record);
}

}  // namespace

IggyReader::IggyReader(const config::RoutingFile& file) : file_(&file) {
  for (std::uint32_t index = 0; index < file.namespaces.size(); ++index) {
    streamById_.insert(std::to_string(file.namespaces[index].id), index);
  }
  for (std::uint32_t index = 0; index < file.topics.size(); ++index) {
    const config::Topic& topic = file.topics[index];
    topicById_.insert(fmt::format("{}/{}", file.namespaceOf(topic).name, topic.id), index);
  }
}

const config::Topic* IggyReader::findTopic(std::string_view stream, std::string_view topic) const {
  if (const auto id = iggyId(stream)) {
    const std::uint32_t* index = streamById_.find(std::to_string(*id));
    if (index == nullptr) {
      return nullptr;
    }
    stream = file_->namespaces[*index].name;
  }
  if (const auto id = iggyId(topic)) {
    const std::uint32_t* index = topicById_.find(fmt::format("{}/{}", stream, *id));
    return index == nullptr ? nullptr : &file_->topics[*index];
  }
  const config::Topic* found = file_->findTopic(fmt::format("{}/{}", stream, topic));
  return found != nullptr && found->name == topic && file_->namespaceOf(*found).name == stream ? found : nullptr;
}

Checked<Reading> IggyReader::read(Segments path, const Request& request, Batch& batch) const {
  if (path.size() != 5 || path[0] != "streams" || path[2] != "topics" || path[4] != "messages") {
    return Reading::NotAMessage;
  }
  const config::Topic* topic = findTopic(path[1], path[3]);
  if (topic == nullptr) {
    return refuse(404, "unknown-topic",
                  fmt::format("the routing file has no topic {} in stream {}", inQuotes(path[3]), inQuotes(path[1])));
  }
  return requirePlainBody(request).and_then([&]() -> Checked<Reading> {
    if (!request.body) {
      return Reading::NeedsBody;
    }
    Record& record = batch.records.emplace_back();
    record.topic = topic->fullName;
    return batch.parse(*request.body)
        .and_then([&](json::Node root) { return readIggyBody(root, batch, record); })
        .map([] { return Reading::Complete; });
  });
}

}  // namespace keyroute::proxy::detail
