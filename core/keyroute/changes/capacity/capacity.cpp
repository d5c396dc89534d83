#include <keyroute/changes/capacity/capacity.hpp>

#include <fmt/format.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>

namespace keyroute::capacity {

Capacity capacityOf(const groupid::Layout& layout) {
  const groupid::Maxima maxima = layout.maxima();
  const std::uint64_t groups = maxima.streams * maxima.topics * maxima.partitions;  // At most 2^63.
  return {groups, (std::uint64_t{1} << layout.usedBits()) - groups, groupid::kSentinelBit - layout.usedBits(),
          layout.packAdmitted({maxima.streams - 1, maxima.topics - 1, maxima.partitions - 1})};
}

std::string neverIssuedRange(const groupid::Field& field) {
  if (field.maximum > field.mask()) {
    return {};
  }
  return field.maximum == field.mask() ? withCommas(field.maximum)
                                       : fmt::format("{} to {}", withCommas(field.maximum), withCommas(field.mask()));
}

std::vector<std::string> describeCapacity(const groupid::Layout& layout) {
  const Capacity capacity = capacityOf(layout);
  return {
      fmt::format("The layout holds {}, up to {}.", counted(capacity.groups, "group id"),
                  groupid::format(capacity.largest)),
      capacity.spareBits == 0
          ? "It uses all 63 bits below the metadata sentinel, so no field can be widened."
          : fmt::format("It uses {} bits and leaves {} below the metadata sentinel, so maxStreams can rise to {} "
                        "without changing an id.",
                        layout.usedBits(), capacity.spareBits,
                        withCommas(std::uint64_t{1} << (layout.stream().width() + capacity.spareBits))),
      capacity.neverIssued == 0 ? "Every id that fits the masks can be issued."
                                : fmt::format("{} the masks but not the maxima, and will never be issued.",
                                              counted(capacity.neverIssued, "id fits", "ids fit")),
  };
}

Json toJson(const groupid::Layout& layout) {
  // Counts that can pass 2^53 are strings, like ids.
  Json fields = Json::array();
  for (const groupid::Field& field : layout.fields()) {
    fields.push_back({{"name", field.name},
                      {"maximum", std::to_string(field.maximum)},
                      {"shift", field.shift},
                      {"width", field.width()},
                      {"mask", fmt::format("{:#x}", field.mask())},
                      {"neverIssued", std::to_string(field.mask() + 1 - field.maximum)}});
  }
  const Capacity capacity = capacityOf(layout);
  return {{"fields", std::move(fields)},
          {"usedBits", layout.usedBits()},
          {"spareBits", capacity.spareBits},
          {"capacity", std::to_string(capacity.groups)},
          {"neverIssued", std::to_string(capacity.neverIssued)},
          {"largestId", groupid::format(capacity.largest)}};
}

}  // namespace keyroute::capacity
