#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

namespace keyroute::intake {

/// Of the files and folders that came in one drop, tells those that make one audit from those that open one by one.
class Several {
 public:
  explicit Several(std::size_t count) : count_(count) {}

  void addFolder() { parts_.push_back(Part::Storage); }
  /// With up to `dump::kHeadBytes`.
  void addFile(std::string_view name, std::string_view firstBytes);

  /// For each in the order of adding. None is, unless there is a folder, a broker's file or a second dump.
  [[nodiscard]] std::vector<bool> audited() const;

 private:
  enum class Part : std::uint8_t {
    Storage,
    Dump,
    Extra,  ///< A table, or what cannot be read. An audit must account for it, but it makes none.
    Other,
  };

  std::size_t count_;
  std::vector<Part> parts_;
};

}  // namespace keyroute::intake
