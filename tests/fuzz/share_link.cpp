// A share link, both as it arrives and with the input as its compressed content.

#include <cstdint>
#include <cstdlib>
#include <string>

#include <zlib.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/hosts/share/link.hpp>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keyroute;
  const std::string input(reinterpret_cast<const char*>(data), size);
  if (share::decodeLink(input) && input.starts_with("v1.eJ") && input.find_first_of(" \t\n\"#") == input.npos &&
      !share::looksLikeLink(input)) {
    std::abort();
  }

  uLongf packedSize = compressBound(size);
  std::string packed(packedSize, '\0');
  compress2(reinterpret_cast<Bytef*>(packed.data()), &packedSize, data, size, Z_NO_COMPRESSION);
  packed.resize(packedSize);
  const Result<share::State> state = share::decodeLink("v1." + toBase64(packed, Base64Style::UrlSafe));
  if (!state) {
    return 0;
  }
  // What was read can be shared again, and nothing but the documents' secrets changes.
  if (const Result<std::string> fragment = share::encodeFragment(*state)) {
    const Result<share::State> again = share::decodeLink(*fragment);
    if (!again || again->view != state->view || again->settings != state->settings) {
      std::abort();
    }
  }
  return 0;
}
