#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/evidence/assignment/report.hpp>

#include "gui/widgets/charts.hpp"

namespace keyroute::gui {

/// A group's load on its members, laid out once for drawing. It points into the distribution.
class MemberFlow {
 public:
  /// With more members than this, only the heaviest and the lightest are named, under a bar for each.
  static constexpr std::size_t kMostNamed = 16;

  /// `laggard` is always among those named. `filter` keeps the members whose name has it.
  MemberFlow(const assignment::Distribution& distribution, std::optional<std::size_t> laggard, std::string_view filter);

  /// `name` tells two charts apart for tests.
  void draw(std::string_view name) const;

 private:
  /// One partition, or where there are too many, a member's partitions of one topic or of all.
  struct Band {
    std::string_view topic;
    std::string label;
    std::uint64_t load = 0;
    std::size_t seat = 0;
  };
  struct Seat {
    const assignment::MemberLoad* member = nullptr;
    std::string name;
    std::uint64_t load = 0;
    std::string_view status;
    Ink ink = Ink::Partition;
  };
  struct Geometry;

  void seatMembers(std::optional<std::size_t> laggard, std::string_view filter);
  void cutBands();
  void rankMembers();
  [[nodiscard]] bool areAlike() const;
  [[nodiscard]] Geometry arrange() const;
  void drawRibbons(std::string_view name) const;
  void drawBands(const Geometry& geometry) const;
  void drawSeat(const Seat& seat, const ImRect& rect, std::string_view name) const;
  void drawRanges(std::string_view name) const;

  const assignment::Distribution* distribution_;
  std::vector<Seat> seats_;
  std::vector<Band> bands_;
  std::string leftOut_;
  BarValues ranked_;
  std::vector<BarChart::Layer> layers_;
};

}  // namespace keyroute::gui
