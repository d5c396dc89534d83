#include <keyroute/hosts/proxy/detail/sources.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/clients/keys/json_key.hpp>

namespace keyroute::proxy::detail {
namespace {

constexpr std::string_view kOneEventType = "application/cloudevents+json";
constexpr std::string_view kEventBatchType = "application/cloudevents-batch+json";

/// The HTTP binding lets a proxy send any value as a quoted string.
std::string unquoteHeader(std::string_view value) {
  if (value.size() < 2 || value.front() != '"' || value.back() != '"') {
    return std::string(value);
  }
  std::string text;
  for (std::size_t at = 1; at + 1 < value.size(); ++at) {
    text += value[value[at] == '\\' ? ++at : at];
  }
  return text;
}

std::optional<std::string> decodeQueryPart(std::string_view part) {
  std::string spaced(part);
  std::ranges::replace(spaced, '+', ' ');
  return percentDecode(spaced);
}

Checked<json::Node> followPointer(json::Node node, const std::vector<std::string>& tokens) {
  for (const std::string& token : tokens) {
    if (node.isArray()) {
      const auto index = parseInteger<std::uint32_t>(token);
      node =
          index && *index < node.size() ? *std::next(node.begin(), static_cast<std::ptrdiff_t>(*index)) : json::Node();
    } else if (const auto member = onlyMember(node, token)) {
      node = *member;
    } else {
      return member;
    }
  }
  return node;
}

/// Fills one record, field by field.
class FieldReader {
 public:
  /// `event` is the JSON that body sources look into, once the body has been parsed.
  FieldReader(const Settings& settings, const Request& request, Batch& batch, Record& record,
              std::optional<json::Node> event)
      : settings_(settings), request_(request), batch_(batch), record_(record), event_(event) {}

  Checked<Reading> read() {
    for (const Field field : {Field::Topic, Field::Markers, Field::Key, Field::Partition}) {
      field_ = field;
      found_ = false;
      for (const Source& source : settings_.sourcesOf(field)) {
        if (!event_ && looksInBody(source)) {
          return Reading::NeedsBody;
        }
        KEYROUTE_RETURN_IF_ERROR(readSource(source));
        if (found_) {
          break;
        }
      }
    }
    return Reading::Complete;
  }

 private:
  [[nodiscard]] std::string_view fieldName() const { return kFieldNames[static_cast<std::size_t>(field_)]; }

  [[nodiscard]] bool looksInBody(const Source& source) const {
    return source.kind == Source::Kind::Json ||
           (source.kind == Source::Kind::CloudEvent && request_.mediaType().starts_with("application/cloudevents"));
  }

  Checked<void> readSource(const Source& source) {
    switch (source.kind) {
      case Source::Kind::Header:
        return readHeaders(source.name, &FieldReader::take);
      case Source::Kind::Query:
        return readQuery(source.name);
      case Source::Kind::Path:
        return readPath(source);
      case Source::Kind::Json:
        return readNode(followPointer(event_.value_or(json::Node()), source.steps));
      case Source::Kind::CloudEvent:
        break;
    }
    if (!looksInBody(source)) {
      return readHeaders("ce-" + source.name, &FieldReader::takeEventHeader);
    }
    const auto attribute = onlyMember(event_.value_or(json::Node()), source.name);
    return attribute && attribute->string() == "" ? emptyAttribute() : readNode(attribute);
  }

  Checked<void> readHeaders(std::string_view name, Checked<void> (FieldReader::*use)(std::string_view)) {
    for (const Header& header : request_.headers) {
      if (!hasName(header, name)) {
        continue;
      }
      KEYROUTE_RETURN_IF_ERROR((this->*use)(header.value));
    }
    return {};
  }

  Checked<void> readQuery(std::string_view name) {
    for (const std::string_view pair : split(request_.query(), '&')) {
      const auto [rawName, rawValue] = splitOnce(pair, '=');
      if (decodeQueryPart(rawName) != name) {
        continue;
      }
      auto value = decodeQueryPart(rawValue);
      KEYROUTE_RETURN_IF_ERROR(value ? take(batch_.keep(std::move(*value))) : brokenEscape("the query"));
    }
    return {};
  }

  Checked<void> readPath(const Source& source) {
    std::vector<std::string_view> segments = split(request_.path(), '/');
    std::erase(segments, "");
    const auto matches = [](const std::string& step, std::string_view segment) {
      return step.empty() || percentDecode(segment) == step;
    };
    if (!std::ranges::equal(source.steps, segments, matches)) {
      return {};
    }
    auto value = percentDecode(segments[source.capture]);
    return value ? take(batch_.keep(std::move(*value))) : brokenEscape("the path");
  }

  Checked<void> readNode(const Checked<json::Node>& node) {
    KEYROUTE_RETURN_IF_ERROR(node);
    if (field_ != Field::Markers || !node->isArray()) {
      return takeScalar(*node);
    }
    for (const json::Node marker : *node) {
      KEYROUTE_RETURN_IF_ERROR(takeScalar(marker));
    }
    return {};
  }

  Checked<void> takeScalar(json::Node node) {
    if (const auto text = node.string()) {
      return take(*text);
    }
    if (keys::isPlainInteger(node)) {
      return take(node.source());
    }
    if (node.isSet()) {
      return invalidBody(
          fmt::format("the {} at {} must be a string or a whole number", fieldName(), inQuotes(node.place().path)));
    }
    return {};
  }

  Checked<void> takeEventHeader(std::string_view value) {
    auto text = percentDecode(unquoteHeader(value));
    if (!text) {
      return brokenEscape("a ce- header");
    }
    if (!isValidUtf8(*text)) {
      return refuse(400, "invalid-event", fmt::format("the event's {} is not UTF-8", fieldName()));
    }
    return text->empty() ? emptyAttribute() : take(batch_.keep(std::move(*text)));
  }

  [[nodiscard]] Checked<void> emptyAttribute() const {
    return refuse(400, "invalid-event", fmt::format("the event's {} is empty", fieldName()));
  }

  Checked<void> take(std::string_view value) {
    if (std::exchange(found_, true) && field_ != Field::Markers) {
      return refuse(400, "repeated-value", fmt::format("the request gives its {} twice", fieldName()));
    }
    switch (field_) {
      case Field::Topic:
        record_.topic = value;
        break;
      case Field::Markers:
        record_.markers.push_back(value);
        break;
      case Field::Key:
        return takeKey(value);
      case Field::Partition:
        return parsePartition(value).map([&](std::int64_t partition) { record_.partition = partition; });
    }
    return {};
  }

  Checked<void> takeKey(std::string_view text) {
    if (settings_.keyFormat == nullptr) {
      record_.key = text;
      return {};
    }
    auto bytes = keys::encodeKey(text, *settings_.keyFormat);
    if (!bytes) {
      return refuse(400, "invalid-key", std::move(bytes.error().message));
    }
    record_.key = batch_.keep(std::move(*bytes));
    return {};
  }

  const Settings& settings_;
  const Request& request_;
  Batch& batch_;
  Record& record_;
  std::optional<json::Node> event_;
  Field field_ = Field::Topic;
  bool found_ = false;
};

Checked<Reading> readOneMessage(const Settings& settings, const Request& request, Batch& batch,
                                std::optional<json::Node> event) {
  return batch.add().and_then(
      [&](Record* record) { return FieldReader(settings, request, batch, *record, event).read(); });
}

Checked<Reading> readEventBatch(const Settings& settings, const Request& request, Batch& batch, json::Node events) {
  if (!events.isArray() || events.size() == 0) {
    return invalidBody("a CloudEvents batch is an array of one event or more");
  }
  // Each event reads the headers anew, so without a bound their product with the events would be the work.
  std::uint64_t headerBytes = 0;
  for (const Header& header : request.headers) {
    headerBytes += header.name.size() + header.value.size();
  }
  if (headerBytes * events.size() > limits::kEventBatchHeaderBytes) {
    return refuse(413, "too-many-records", "the batch has too many events for headers of this size");
  }
  for (const json::Node event : events) {
    auto reading = event.isObject() ? readOneMessage(settings, request, batch, event)
                                    : invalidBody("each event of a CloudEvents batch is an object");
    if (!reading) {
      return reading;
    }
    batch.records.back().bytes = event.source().size();
  }
  return Reading::Complete;
}

Checked<Reading> readWithBody(const Settings& settings, const Request& request, Batch& batch, std::string_view body) {
  if (body.empty()) {
    return readOneMessage(settings, request, batch, json::Node());
  }
  const std::string type = request.mediaType();
  if (type.starts_with("application/cloudevents") && type != kOneEventType && type != kEventBatchType) {
    return refuse(415, "unreadable-body", "structured CloudEvents are read in their JSON format only");
  }
  return batch.parse(body).and_then([&](json::Node root) {
    return type == kEventBatchType ? readEventBatch(settings, request, batch, root)
                                   : readOneMessage(settings, request, batch, root);
  });
}

/// Such as a health check, or a browser's preflight.
bool isNoMessage(const Request& request, const Record& record) {
  if (record.topic || record.key || !record.markers.empty()) {
    return false;
  }
  const auto method = request.header(":method");
  return method == "GET" || method == "HEAD" || method == "OPTIONS";
}

}  // namespace

Checked<Reading> readFromSources(const Settings& settings, const Request& request, Batch& batch) {
  auto reading = readOneMessage(settings, request, batch, std::nullopt);
  if (reading == Reading::NeedsBody) {
    batch.clear();
    reading = requirePlainBody(request).and_then(
        [&] { return request.body ? readWithBody(settings, request, batch, *request.body) : Reading::NeedsBody; });
  }
  return reading == Reading::Complete && isNoMessage(request, batch.records.front()) ? Reading::NotAMessage : reading;
}

}  // namespace keyroute::proxy::detail
