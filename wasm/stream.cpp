#include "wasm/stream.hpp"

#include <keyroute/base/limits.hpp>

namespace keyroute::filter {

Action Stream::onHeaders(bool isEnd) {
  router_ = plugin_->router();
  const auto headers = stripStamps(HeaderMap::Request);
  if (!headers) {
    return Action::Pause;
  }
  if (!plugin_->ready()) {
    return waitForTable(*headers, isEnd);
  }
  const proxy::Verdict& verdict =
      router_->decide({*headers, isEnd ? std::optional<std::string_view>("") : std::nullopt});
  return verdict.needsBody ? waitForBody(*headers) : apply(verdict);
}

Action Stream::onBody(std::size_t size, bool isEnd) {
  if (waiting_ && waiting_->forTable) {
    waiting_->bodyBegan = true;
    waiting_->bodySize = size;
    waiting_->ended = isEnd;
    return decideLate(*waiting_);
  }
  if (waiting_) {
    return collectBody(*waiting_, size, isEnd);
  }
  return passBody(size);
}

Action Stream::passBody(std::size_t size) {
  if (unmeasured_) {
    unmeasured_->bytes = size;
    plugin_->addLoad(*unmeasured_);
  }
  return refused_ ? Action::Pause : Action::Continue;
}

Action Stream::onTrailers() {
  if (refused_ || !stripStamps(HeaderMap::RequestTrailers)) {
    return Action::Pause;
  }
  // With trailers, no chunk of the body was marked as the last.
  if (!waiting_) {
    return Action::Continue;
  }
  waiting_->ended = true;
  return waiting_->forTable ? decideLate(*waiting_) : decideWithBody(*waiting_);
}

void Stream::onResponseHeaders() {
  for (const std::string& line : explanation_) {
    host_.addHeader(HeaderMap::Response, proxy::kExplainResponseHeader, line);
  }
}

bool Stream::needsTick(std::uint64_t nowMs) const {
  return waiting_ && plugin_->ready() && (waiting_->canResume() || nowMs >= waiting_->deadlineMs);
}

void Stream::onTick() {
  if (!waiting_->canResume()) {
    apply(router_->bodyTooSlow());
  } else if (decideLate(*waiting_) == Action::Continue) {
    host_.resumeRequest();
  }
}

std::optional<std::span<const proxy::Header>> Stream::stripStamps(HeaderMap map) {
  const auto headers = host_.headers(map);
  if (!headers) {
    reply({431, "unreadable-headers", "the proxy could not hand the request's headers to the filter"});
    return std::nullopt;
  }
  for (const proxy::Header& header : *headers) {
    if (proxy::isStampName(header.name)) {
      host_.removeHeader(map, header.name);
    }
  }
  return headers;
}

Action Stream::waitForBody(std::span<const proxy::Header> headers) {
  waiting_ = std::make_unique<Waiting>();
  for (const proxy::Header& header : headers) {
    waiting_->headers.emplace_back(header.name, header.value);
  }
  waiting_->deadlineMs = host_.nowMs() + router_->settings().bodyTimeoutMs;
  return router_->settings().shadow ? Action::Continue : Action::Pause;
}

Action Stream::waitForTable(std::span<const proxy::Header> headers, bool isEnd) {
  waitForBody(headers);
  waiting_->forTable = true;
  waiting_->ended = isEnd;
  return Action::Pause;
}

Action Stream::decideLate(Waiting& waiting) {
  if (!plugin_->ready()) {
    return Action::Pause;
  }
  waiting.forTable = false;
  router_ = plugin_->router();
  const std::vector<proxy::Header> headers = waiting.headerViews();
  const proxy::Verdict& verdict = router_->decide({headers, std::nullopt});
  if (!verdict.needsBody) {
    const std::size_t bodySoFar = waiting.bodySize;
    apply(verdict);
    return passBody(bodySoFar);
  }
  if (router_->settings().shadow) {
    return skipInShadow();
  }
  return waiting.ended ? decideWithBody(waiting) : Action::Pause;
}

Action Stream::skipInShadow() { return apply({.tallies = {{.outcome = proxy::Outcome::ShadowUnknown}}}); }

Action Stream::collectBody(Waiting& waiting, std::size_t size, bool isEnd) {
  const bool shadow = router_->settings().shadow;
  waiting.bodySize = shadow ? waiting.bodySize + size : size;
  if (waiting.bodySize > router_->settings().maxBodyBytes) {
    return apply(router_->bodyTooLarge());
  }
  if (shadow) {
    if (shadowBytes_ + size > limits::kShadowCopyBytes) {
      return skipInShadow();
    }
    const std::string chunk = host_.read(Buffer::RequestBody, size);
    waiting.bodyCopy += chunk;
    shadowBytes_ += chunk.size();
  }
  if (isEnd) {
    return decideWithBody(waiting);
  }
  return shadow ? Action::Continue : Action::Pause;
}

std::vector<proxy::Header> Stream::Waiting::headerViews() const {
  std::vector<proxy::Header> views;
  views.reserve(headers.size());
  for (const auto& [name, value] : headers) {
    views.push_back({name, value});
  }
  return views;
}

Action Stream::decideWithBody(Waiting& waiting) {
  const std::vector<proxy::Header> headers = waiting.headerViews();
  const std::string body =
      router_->settings().shadow ? waiting.bodyCopy : host_.read(Buffer::RequestBody, waiting.bodySize);
  const proxy::Request request{headers, body};
  const proxy::Verdict& verdict = router_->decide(request);
  if (const auto& rewritten = verdict.rewrittenBody) {
    if (!host_.replace(Buffer::RequestBody, body.size(), *rewritten)) {
      return reply({500, "rewrite-failed", "the proxy did not let the filter write partitions into the body"});
    }
    if (request.header("content-length")) {
      host_.removeHeader(HeaderMap::Request, "content-length");
      host_.addHeader(HeaderMap::Request, "content-length", std::to_string(rewritten->size()));
    }
  }
  return apply(verdict);
}

Action Stream::apply(const proxy::Verdict& verdict) {
  stopWaiting();
  plugin_->account(*router_, verdict);
  if (verdict.refusal) {
    return reply(*verdict.refusal);
  }
  for (const proxy::Stamp& stamp : verdict.stamps) {
    host_.addHeader(HeaderMap::Request, stamp.name, stamp.value);
  }
  explanation_ = verdict.explanation;
  if (!verdict.arrivals.empty() && !verdict.arrivals.front().bytes) {
    unmeasured_ = verdict.arrivals.front();
    unmeasured_->messages = 0;
  }
  return Action::Continue;
}

Action Stream::reply(const proxy::Refusal& refusal) {
  stopWaiting();
  refused_ = true;
  host_.reply(refusal.status, "keyroute_" + std::string(refusal.code), refusal.toJson());
  return Action::Pause;
}

void Stream::stopWaiting() {
  if (waiting_) {
    shadowBytes_ -= waiting_->bodyCopy.size();
    waiting_.reset();
  }
}

}  // namespace keyroute::filter
