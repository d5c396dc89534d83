#include <keyroute/hosts/proxy/detail/batch.hpp>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::proxy::detail {

std::string Opening::filledWith(std::uint32_t partition) const {
  if (form == Form::Number) {
    return std::to_string(partition);
  }
  if (form != Form::IggyPartitioning) {
    return fmt::format(R"("{}":{}{})", member, partition, form == Form::FirstMember ? "," : "");
  }
  std::string littleEndian;
  for (const unsigned shift : {0U, 8U, 16U, 24U}) {
    littleEndian += static_cast<char>(partition >> shift);
  }
  return fmt::format(R"({{"kind":"partition_id","value":"{}"}})", toBase64(littleEndian));
}

void Batch::clear() {
  records.clear();
  texts_.clear();
  document_ = json::Document();
}

Checked<json::Node> Batch::parse(std::string_view text) {
  // Documents would take these, but their offsets would not be the body's.
  if (detectEncoding(text) != TextEncoding::Utf8) {
    return invalidBody("the body must be UTF-8 without a byte-order mark");
  }
  auto document = json::Document::parse(std::string(text));
  if (!document) {
    const Finding& finding = document.error();
    return invalidBody(fmt::format("{}: {}", describePlace(finding.place, "body"), finding.message));
  }
  document_ = std::move(*document);
  return document_.root();
}

Checked<Record*> Batch::add() {
  if (records.size() == limits::kFilterRecords) {
    return refuse(413, "too-many-records", fmt::format("a request holds at most {} records", limits::kFilterRecords));
  }
  return &records.emplace_back();
}

Checked<void> requirePlainBody(const Request& request) {
  for (const Header& header : request.headers) {
    if (hasName(header, "content-encoding") && !equalsIgnoringCase(header.value, "identity")) {
      return refuse(415, "unreadable-body", "the body's content-encoding hides its keys; send it uncompressed");
    }
  }
  const std::string type = lowerCase(request.header("content-type").value_or(""));
  for (const std::string_view piece : split(type, ';')) {
    const std::string_view parameter = trim(piece);
    if (parameter.starts_with("charset=") && parameter != "charset=utf-8" && parameter != "charset=\"utf-8\"") {
      return refuse(415, "unreadable-body", "the body's charset must be UTF-8");
    }
  }
  // A value takes a byte, and another to set it apart, so usual bodies need no counting.
  if (request.body && request.body->size() > 2 * limits::kFilterJsonValues &&
      json::countValues(*request.body) > limits::kFilterJsonValues) {
    return refuse(413, "too-many-values",
                  fmt::format("a body holds at most {} JSON values", limits::kFilterJsonValues));
  }
  return {};
}

Checked<json::Node> onlyMember(json::Node object, std::string_view name) {
  json::Node found;
  for (const json::Node member : object.isObject() ? object : json::Node()) {
    if (member.name() != name) {
      continue;
    }
    if (found.exists()) {
      return invalidBody(fmt::format("an object of the body has {} twice", inQuotes(name)));
    }
    found = member;
  }
  return found;
}

Checked<std::int64_t> parsePartition(std::string_view text) {
  if (const auto partition = parseInteger<std::int64_t>(text)) {
    return *partition;
  }
  return refuse(400, "invalid-partition", fmt::format("the partition {} is not a whole number", inQuotes(text)));
}

tl::unexpected<Refusal> invalidBody(std::string reason) { return refuse(400, "invalid-body", std::move(reason)); }

tl::unexpected<Refusal> brokenEscape(std::string_view where) {
  return refuse(400, "invalid-escape", fmt::format("{} has a % that two hex digits do not follow", where));
}

}  // namespace keyroute::proxy::detail
