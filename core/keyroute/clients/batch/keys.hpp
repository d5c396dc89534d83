#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace keyroute::batch {

struct Slice {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

/// Keys that lie anywhere in one buffer, such as an arena or a chunk of a dump. The buffer needs no padding: nothing
/// outside it is ever read, and a slice that runs past its end is cut there.
struct Keys {
  std::string_view buffer;
  std::span<const Slice> slices;

  [[nodiscard]] std::size_t size() const { return slices.size(); }
  [[nodiscard]] std::string_view operator[](std::size_t index) const {
    return buffer.substr(std::min<std::size_t>(slices[index].offset, buffer.size()), slices[index].size);
  }
};

/// Gathers scattered keys into one buffer, which holds up to 4 GiB.
class KeyBatch {
 public:
  void add(std::string_view key) {
    slices_.push_back({static_cast<std::uint32_t>(buffer_.size()), static_cast<std::uint32_t>(key.size())});
    buffer_.append(key);
  }
  /// Keeps the memory.
  void clear() {
    buffer_.clear();
    slices_.clear();
  }

  [[nodiscard]] std::size_t size() const { return slices_.size(); }
  /// Valid until the batch changes.
  [[nodiscard]] Keys keys() const { return {buffer_, slices_}; }

 private:
  std::string buffer_;
  std::vector<Slice> slices_;
};

}  // namespace keyroute::batch
