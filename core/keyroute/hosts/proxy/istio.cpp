#include <keyroute/hosts/proxy/istio.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/hosts/proxy/protocol.hpp>

namespace keyroute::proxy {

Result<void> checkIstioFits(const routing::Table& table, bool bodyRouting) {
  if (const auto fits = checkHostFits(table, bodyRouting); !fits) {
    return fail(
        fits.error().message + ": Istio's WasmPlugin cannot set allow_on_headers_stop_iteration, so " +
        "requests would hang. Use `keyroute export envoy`, or take the key from a header, the path or the query");
  }
  constexpr std::uint64_t kLargestExactDouble = std::uint64_t{1} << 53U;
  const auto losesDigits = [](const groupid::Field& field) { return field.maximum > kLargestExactDouble; };
  if (std::ranges::any_of(table.file().layout.fields(), losesDigits)) {
    return fail("Istio carries numbers as doubles, which cannot hold a layout maximum above 2^53");
  }
  return {};
}

Result<void> checkIstioDigest(std::string_view sha256) {
  constexpr std::size_t kDigits = 64;
  if (sha256.size() != kDigits || sha256.find_first_not_of("0123456789abcdef") != std::string_view::npos) {
    return fail("Istio takes exactly 64 lower-case hex digits, without sha256: before them");
  }
  return {};
}

std::optional<std::string> whyTooLargeToApply(std::size_t configBytes) {
  // kubectl keeps a copy of the whole resource in an annotation, and Kubernetes limits those.
  constexpr std::size_t kAnnotationBytes = 256 * limits::kKiB;
  constexpr std::size_t kRestOfResource = limits::kKiB;
  if (configBytes + kRestOfResource <= kAnnotationBytes) {
    return std::nullopt;
  }
  return fmt::format("the plugin takes {}, and kubectl apply holds {}; use kubectl apply --server-side",
                     byteSize(configBytes + kRestOfResource), byteSize(kAnnotationBytes));
}

}  // namespace keyroute::proxy
