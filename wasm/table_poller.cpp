#include "wasm/table_poller.hpp"

#include <utility>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::filter {
namespace {

std::string sharedKey(std::string_view digest, std::string_view name) {
  return fmt::format("keyroute/{}/{}", digest, name);
}

}  // namespace

TablePoller::TablePoller(Host& host, Counters& counters, const proxy::ServerLink& link, bool bodyRouting,
                         std::string_view digest)
    : host_(host),
      counters_(counters),
      client_(host, counters, link, "table"),
      bodyRouting_(bodyRouting),
      dueKey_(sharedKey(digest, "due")),
      tableKey_(sharedKey(digest, "table")),
      digestKey_(sharedKey(digest, "digest")),
      tagKey_(sharedKey(digest, "tag")),
      settledKey_(sharedKey(digest, "settled")) {}

std::string TablePoller::sharedValue(const std::string& key) { return host_.getShared(key).value_or(Shared{}).value; }

std::optional<routing::Table> TablePoller::takeShared() {
  settled_ = settled_ || host_.getShared(settledKey_);
  const std::string digest = sharedValue(digestKey_);
  if (digest.empty() || digest == digest_) {
    return std::nullopt;
  }
  // Another worker may have replaced the table since, so remember the digest of what was really read.
  std::string text = sharedValue(tableKey_);
  digest_ = proxy::entityTag(text);
  auto table = proxy::readPublishedTable(std::move(text));
  return table ? std::optional(std::move(*table)) : std::nullopt;
}

void TablePoller::pollIfDue(std::uint64_t nowMs) {
  const Shared due = host_.getShared(dueKey_).value_or(Shared{"0", Shared::kNoSuchVersion});
  if (client_.busy() || nowMs < parseInteger<std::uint64_t>(due.value).value_or(0)) {
    return;
  }
  // Nobody else polls until this poll has ended, so a slow answer can never replace a newer table.
  const std::uint64_t overdueMs = nowMs + 2 * std::uint64_t{ServerClient::kTimeoutMs};
  if (!host_.setShared(dueKey_, std::to_string(overdueMs), due.version)) {
    return;
  }
  polledAtMs_ = nowMs;
  counters_.add("table.polls");
  const std::string tag = sharedValue(tagKey_);
  std::vector<proxy::Header> headers;
  if (!tag.empty()) {
    headers.push_back({"if-none-match", tag});
  }
  if (!client_.send("GET", proxy::kTablePath, std::move(headers))) {
    scheduleNextPoll();
  }
}

std::optional<routing::Table> TablePoller::onResponse(std::uint32_t token, std::size_t bodySize) {
  const auto response = client_.receive(token, bodySize);
  if (!response) {
    return std::nullopt;
  }
  std::optional<routing::Table> table;
  if (response->status == "200") {
    table = accept(*response);
  } else if (response->status == "304") {
    client_.noteSuccess();
  } else {
    client_.noteFailure(*response);
  }
  scheduleNextPoll();
  return table;
}

std::optional<routing::Table> TablePoller::accept(const ServerResponse& response) {
  const auto reject = [&](const std::string& why) {
    counters_.add("table.rejected");
    client_.noteFailure("keeping the last good table, since the new one is refused: " + why);
    return std::nullopt;
  };
  if (response.bodySize > limits::kPublishedTableBytes) {
    return reject("it is larger than " + byteSize(limits::kPublishedTableBytes));
  }
  const std::string text = host_.read(Buffer::CallResponse, response.bodySize);
  auto table = proxy::readPublishedTable(text);
  const auto fits =
      table.and_then([&](const routing::Table& read) { return proxy::checkHostFits(read, bodyRouting_); });
  if (!fits) {
    return reject(fits.error().message);
  }
  client_.noteSuccess();
  const std::string digest = proxy::entityTag(text);
  if (digest != sharedValue(digestKey_)) {
    host_.setShared(tableKey_, text, 0);
    host_.setShared(digestKey_, digest, 0);
    counters_.add("table.updates");
    host_.log(LogLevel::Info, "keyroute table: now routing by " + digest);
  }
  host_.setShared(tagKey_, response.entityTag, 0);
  return std::exchange(digest_, digest) == digest ? std::nullopt : std::optional(std::move(*table));
}

void TablePoller::scheduleNextPoll() {
  host_.setShared(settledKey_, "yes", 0);
  host_.setShared(dueKey_, std::to_string(polledAtMs_ + client_.link().pollMs), 0);
}

}  // namespace keyroute::filter
