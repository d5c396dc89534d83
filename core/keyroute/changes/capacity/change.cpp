#include <keyroute/changes/capacity/change.hpp>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>

namespace keyroute::capacity {
namespace {

/// In the order of `Layout::fields`.
struct FieldSetting {
  std::string_view name;
  std::uint64_t groupid::Parts::* part;
};
constexpr std::array<FieldSetting, 3> kFieldSettings{{{"maxStreams", &groupid::Parts::stream},
                                                      {"maxTopics", &groupid::Parts::topic},
                                                      {"maxPartitions", &groupid::Parts::partition}}};

class LayoutComparison {
 public:
  LayoutComparison(const groupid::Layout& before, const groupid::Layout& after, std::span<const IdInUse> inUse)
      : before_(before), after_(after), inUse_(inUse) {}

  LayoutChange run() {
    const std::string example = findExample();
    for (std::size_t index = 0; index < kFieldSettings.size(); ++index) {
      const groupid::Field old = before_.fields()[index];
      const groupid::Field now = after_.fields()[index];
      const FieldSetting& setting = kFieldSettings[index];
      // Nothing lies above the stream field, so its width moves no other.
      const bool shifts = index != 0 && old.width() != now.width();
      if (shifts) {
        reportReencoding(setting, old, now, example);
      }
      if (now.maximum < old.maximum) {
        reportLowered(setting, old, now, shifts);
      } else if (now.maximum > old.maximum && !shifts) {
        reportRaised(setting, old, now);
      }
    }
    return std::move(change_);
  }

 private:
  void add(Severity severity, std::string_view code, const FieldSetting& setting, std::string message,
           std::string fix) {
    change_.verdict = std::max(change_.verdict, severity);
    change_.findings.push_back({severity, std::string(code), std::move(message), std::move(fix),
                                Place{0, 0, fmt::format("layout.{}", setting.name)}});
  }

  bool tryExample(groupid::Parts parts) {
    if (before_.admits(parts) && after_.admits(parts) && before_.packAdmitted(parts) != after_.packAdmitted(parts)) {
      change_.example = Reencoding{parts, before_.packAdmitted(parts), after_.packAdmitted(parts)};
    }
    return change_.example.has_value();
  }

  /// Sets the example, and returns it in words.
  std::string findExample() {
    const auto used = std::ranges::find_if(
        inUse_, [&](const IdInUse& id) { return tryExample({id.parts.stream, id.parts.topic, 0}); });
    if (used == inUse_.end() && !tryExample({1, 1, 0}) && !tryExample({1, 0, 0})) {
      tryExample({0, 1, 0});
    }
    if (!change_.example) {
      return {};
    }
    const auto& [parts, before, after] = *change_.example;
    const std::string what =
        used != inUse_.end() ? std::string(used->topic) : fmt::format("stream {}, topic {}", parts.stream, parts.topic);
    return fmt::format(": partition 0 of {} goes from {} to {}", what, groupid::format(before), groupid::format(after));
  }

  void reportReencoding(const FieldSetting& setting, const groupid::Field& old, const groupid::Field& now,
                        const std::string& example) {
    add(Severity::Breaking, "ids-reencoded", setting,
        fmt::format("the {} field goes from {} to {} bits, which re-encodes every group id outside {} and moves "
                    "most to another shard{}",
                    old.name, old.width(), now.width(), old.name == "topic" ? "stream 0" : "topic 0 of stream 0",
                    example),
        fmt::format("keep {} from {} to {}, or migrate all that is stored by group id", setting.name,
                    withCommas(old.width() == 1 ? 1 : old.mask() / 2 + 2), withCommas(old.mask() + 1)));
  }

  void reportLowered(const FieldSetting& setting, const groupid::Field& old, const groupid::Field& now, bool shifts) {
    const auto part = [&](const IdInUse& id) { return id.parts.*setting.part; };
    const auto outlawed = std::ranges::count_if(inUse_, [&](const IdInUse& id) { return part(id) >= now.maximum; });
    const std::string falls =
        fmt::format("{} falls from {} to {}", setting.name, withCommas(old.maximum), withCommas(now.maximum));
    if (outlawed > 0) {
      const IdInUse& highest = *std::ranges::max_element(inUse_, {}, part);
      add(Severity::Breaking, "ids-outlawed", setting,
          fmt::format("{}, which outlaws ids in use by {}: {} has {} id {}", falls,
                      counted(static_cast<std::uint64_t>(outlawed), "topic"), highest.topic, old.name, part(highest)),
          fmt::format("keep it at {} or more", withCommas(part(highest) + 1)));
    } else if (!shifts) {
      add(Severity::Caution, "maximum-lowered", setting,
          fmt::format("{}: no id changes, but {} ids from {} up become illegal", falls, old.name,
                      withCommas(now.maximum)),
          "make sure that nothing outside this file uses them");
    }
  }

  void reportRaised(const FieldSetting& setting, const groupid::Field& old, const groupid::Field& now) {
    add(Severity::Safe, "maximum-raised", setting,
        fmt::format("{} rises from {} to {}, and every group id stays as it is", setting.name, withCommas(old.maximum),
                    withCommas(now.maximum)),
        now.width() == old.width()
            ? ""
            : fmt::format("upgrade every reader before using stream {}, which the old layout reads as stream 0",
                          withCommas(old.mask() + 1)));
  }

  const groupid::Layout& before_;
  const groupid::Layout& after_;
  std::span<const IdInUse> inUse_;
  LayoutChange change_;
};

}  // namespace

std::vector<IdInUse> idsInUse(const routing::Table& table) {
  std::vector<IdInUse> ids;
  for (const routing::Destination& destination : table.destinations()) {
    if (destination.declared == nullptr) {
      continue;
    }
    std::uint64_t highest = destination.slotId(destination.slotCount() - 1);
    for (const routing::SegmentRange& segment : destination.liveSegments) {
      highest = std::max(highest, segment.id);
    }
    const config::Topic& topic = *destination.declared;
    ids.push_back({destination.name, {table.file().namespaceOf(topic).id, topic.id, highest}});
  }
  return ids;
}

LayoutChange compareLayouts(const groupid::Layout& before, const groupid::Layout& after,
                            std::span<const IdInUse> inUse) {
  return LayoutComparison(before, after, inUse).run();
}

}  // namespace keyroute::capacity
