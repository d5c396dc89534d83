// Any bytes read as a log segment give records in order and within their batches, or a fault. Few changes would get
// past the checksums, so the bytes are read again with those put right.

#include <keyroute/clients/wire/record_batch.hpp>

#include <cstdint>
#include <cstdlib>
#include <string>

#include <keyroute/clients/wire/crc32c.hpp>
#include <keyroute/evidence/logs/cluster_metadata.hpp>
#include <keyroute/hosts/cluster/saved_dump.hpp>

#include "tests/core/evidence/logs/segment_reading.hpp"

namespace {

using namespace keyroute;

std::string withRightChecksums(std::string bytes) {
  constexpr std::size_t kCheckedFrom = wire::Frame::kBytes + 4;
  for (std::size_t at = 0;;) {
    const std::string_view rest = std::string_view(bytes).substr(at);
    const wire::Frame frame = wire::Frame::at(rest);
    if (!frame.isPlausible() || frame.size > rest.size()) {
      return bytes;
    }
    const auto size = static_cast<std::size_t>(frame.size);
    std::uint32_t crc = wire::crc32c(rest.substr(kCheckedFrom, size - kCheckedFrom));
    for (std::size_t byte = kCheckedFrom; byte-- > wire::Frame::kBytes; crc >>= 8U) {
      bytes[at + byte] = static_cast<char>(crc);
    }
    at += size;
  }
}

void readAsSegment(std::string_view bytes) {
  std::uint64_t records = 0;
  std::int64_t last = -1;
  const sources::Coverage coverage = test::readSegment(bytes, [&](std::span<const dump::Record> batch) {
    std::string saved;
    cluster::appendAsDump(batch, saved);  // Touches every key.
    for (const dump::Record& record : batch) {
      if (record.offset <= last) {
        std::abort();
      }
      last = *record.offset;
    }
    records += batch.size();
  });
  if (records != coverage.summary.records) {
    std::abort();
  }
  static_cast<void>(logs::readClusterMetadata(
      {.segments = {{"0.log", bytes.size(), 0}}}, std::nullopt,
      [&](const logs::Segment&, std::uint64_t position, std::span<char> buffer) -> Result<std::size_t> {
        return bytes.copy(buffer.data(), buffer.size(), static_cast<std::size_t>(position));
      }));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  readAsSegment(bytes);
  readAsSegment(withRightChecksums(bytes));
  return 0;
}
