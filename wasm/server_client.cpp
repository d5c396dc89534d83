#include "wasm/server_client.hpp"

#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::filter {

ServerClient::ServerClient(Host& host, Counters& counters, proxy::ServerLink link, std::string_view name)
    : host_(host), counters_(counters), link_(std::move(link)), name_(name) {
  // A token read from a mounted secret often ends in a line feed.
  if (const std::string token = proxy::headerSafe(trim(host.environment(proxy::kTokenVariable))); !token.empty()) {
    authorization_ = "Bearer " + token;
  }
}

bool ServerClient::send(std::string_view method, std::string_view path, std::vector<proxy::Header> headers,
                        std::string_view body) {
  headers.insert(headers.begin(), {{":method", method}, {":path", path}, {":authority", link_.authority}});
  if (!authorization_.empty()) {
    headers.push_back({"authorization", authorization_});
  }
  pending_ = host_.call(link_.cluster, headers, body, kTimeoutMs);
  if (!pending_) {
    noteFailure(fmt::format("the proxy could not call the cluster {}", inQuotes(link_.cluster)));
  }
  return pending_.has_value();
}

void ServerClient::post(std::string_view path, std::string_view json) {
  const std::string length = std::to_string(json.size());
  send("POST", path, {{"content-type", "application/json"}, {"content-length", length}}, json);
}

std::optional<ServerResponse> ServerClient::receive(std::uint32_t token, std::size_t bodySize) {
  if (pending_ != token) {
    return std::nullopt;
  }
  pending_.reset();
  const proxy::Request response{host_.headers(HeaderMap::CallResponse).value_or(std::span<const proxy::Header>())};
  return ServerResponse{std::string(response.header(":status").value_or("")),
                        std::string(response.header("etag").value_or("")), bodySize};
}

void ServerClient::noteFailure(const std::string& problem) {
  counters_.add(fmt::format("{}.failures", name_));
  if (std::exchange(lastProblem_, problem) != problem) {
    host_.log(LogLevel::Warning, printable(fmt::format("keyroute {}: {}", name_, problem)));
  }
}

void ServerClient::noteFailure(const ServerResponse& response) {
  if (response.status.empty()) {
    noteFailure(fmt::format("no answer from {}", link_.authority));
  } else if (response.status == "401" || response.status == "403") {
    noteFailure(fmt::format("status {} from {}; {} must be the same for the proxy and the server", response.status,
                            link_.authority, proxy::kTokenVariable));
  } else {
    noteFailure(fmt::format("status {} from {}", response.status, link_.authority));
  }
}

void ServerClient::noteSuccess() { lastProblem_.clear(); }

}  // namespace keyroute::filter
