// The HTTP filter's side of Proxy-Wasm.

#include "wasm/abi/abi_host.hpp"
#include "wasm/module.hpp"

namespace keyroute::filter::abi {
namespace {

Module& module() {
  static Module instance(abiHost());
  return instance;
}

}  // namespace
}  // namespace keyroute::filter::abi

#include "wasm/abi/common_exports.hpp"

namespace keyroute::filter::abi {

KEYROUTE_EXPORT("on_request_headers")
Action onRequestHeaders(std::uint32_t context, std::size_t /*count*/, std::uint32_t isEnd) {
  return module().onRequestHeaders(context, isEnd != 0);
}

KEYROUTE_EXPORT("on_request_body") Action onRequestBody(std::uint32_t context, std::size_t size, std::uint32_t isEnd) {
  Stream* stream = module().stream(context);
  return stream == nullptr ? Action::Pause : stream->onBody(size, isEnd != 0);
}

KEYROUTE_EXPORT("on_request_trailers") Action onRequestTrailers(std::uint32_t context, std::size_t /*count*/) {
  Stream* stream = module().stream(context);
  return stream == nullptr ? Action::Pause : stream->onTrailers();
}

KEYROUTE_EXPORT("on_response_headers")
Action onResponseHeaders(std::uint32_t context, std::size_t /*count*/, std::uint32_t /*isEnd*/) {
  if (Stream* stream = module().stream(context)) {
    stream->onResponseHeaders();
  }
  return Action::Continue;
}

}  // namespace keyroute::filter::abi
