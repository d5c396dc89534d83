// Every kernel gets the same keys, and any difference from the plain hashes is a failure.

#include <keyroute/clients/batch/batch.hpp>

#include <algorithm>
#include <cstdlib>
#include <vector>

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keyroute;
  if (size < 6) {
    return 0;
  }
  const partition::Formula formula{
      static_cast<partition::KeyHash>(data[0] % static_cast<unsigned>(partition::KeyHash::Boost)),
      static_cast<partition::Reduction>(data[1] % 4)};
  std::uint32_t partitions = 0;
  std::copy_n(data + 2, sizeof partitions, reinterpret_cast<std::uint8_t*>(&partitions));
  partitions = std::max(partitions & 0x7fffffffU, 1U);

  // The input is the buffer, and its pairs of bytes are also the slices.
  std::vector<batch::Slice> slices;
  for (std::size_t at = 6; at + 1 < size; at += 2) {
    slices.push_back({data[at], data[at + 1]});
  }
  const batch::Keys keys{{reinterpret_cast<const char*>(data), size}, slices};
  std::vector<std::uint32_t> plain(keys.size());
  std::vector<std::uint32_t> fastest(keys.size());
  batch::partitionKeys(formula, keys, partitions, plain, batch::Kernel::Portable);
  batch::partitionKeys(formula, keys, partitions, fastest);
  if (plain != fastest) {
    std::abort();
  }
  return 0;
}
