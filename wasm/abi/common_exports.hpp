#pragma once

// The callbacks of Proxy-Wasm 0.2.1 that both filters have. One source of each module includes this, after it has
// defined `module()`. Each export costs a call into the VM, so callbacks that a filter has no use for are left out.

#include <cstdint>
#include <cstdlib>

#define KEYROUTE_EXPORT(name) __attribute__((export_name("proxy_" name)))

namespace keyroute::filter::abi {

KEYROUTE_EXPORT("abi_version_0_2_1") void markVersion() {}

KEYROUTE_EXPORT("on_memory_allocate") void* allocate(std::size_t size) {
  return std::malloc(size);  // NOLINT(cppcoreguidelines-no-malloc)
}

KEYROUTE_EXPORT("on_context_create") void onCreate(std::uint32_t context, std::uint32_t root) {
  module().onCreate(context, root);
}

KEYROUTE_EXPORT("on_vm_start") bool onVmStart(std::uint32_t /*root*/, std::size_t /*size*/) { return true; }

KEYROUTE_EXPORT("on_configure") bool onConfigure(std::uint32_t root, std::size_t size) {
  return module().onConfigure(root, size);
}

KEYROUTE_EXPORT("on_tick") void onTick(std::uint32_t root) { module().onTick(root); }

KEYROUTE_EXPORT("on_http_call_response")
void onCallResponse(std::uint32_t root, std::uint32_t token, std::size_t /*headers*/, std::size_t bodySize,
                    std::size_t /*trailers*/) {
  module().onCallResponse(root, token, bodySize);
}

KEYROUTE_EXPORT("on_delete") void onDelete(std::uint32_t context) { module().onDelete(context); }

}  // namespace keyroute::filter::abi
