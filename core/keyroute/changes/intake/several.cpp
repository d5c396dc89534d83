#include <keyroute/changes/intake/several.hpp>

#include <algorithm>

#include <keyroute/changes/intake/kind.hpp>
#include <keyroute/evidence/logs/storage.hpp>
#include <keyroute/evidence/tables/reader.hpp>

namespace keyroute::intake {

void Several::addFile(std::string_view name, std::string_view firstBytes) {
  if (logs::parseFileName(name).role != logs::FileRole::Unknown || logs::startsLikeSegment(firstBytes)) {
    parts_.push_back(Part::Storage);
  } else if (count_ == 1) {
    parts_.push_back(Part::Other);
  } else if (name.ends_with(".state.json")) {
    parts_.push_back(Part::State);
  } else if (tables::isTable(firstBytes)) {
    addTable(firstBytes);
  } else if (const Result<Kind> kind = kindOf(name, firstBytes); kind == Kind::Dump) {
    parts_.push_back(Part::Dump);
    dumpNames_.emplace_back(name);
  } else {
    parts_.push_back(kind ? Part::Other : Part::Extra);
  }
}

void Several::addTable(std::string_view firstBytes) {
  tables::Snapshot snapshot;
  if (!tables::read(std::string(firstBytes), {}, snapshot) || snapshot.groups.empty()) {
    parts_.push_back(Part::Extra);
    return;
  }
  parts_.push_back(Part::GroupTable);
  for (const auto& topic : snapshot.topics) {
    groupTopics_.push_back(topic.first);
  }
}

bool Several::makesAudit() const {
  const auto isOfGroup = [&](const std::string& name) {
    return std::ranges::any_of(groupTopics_, [&](const std::string& topic) { return name.starts_with(topic + '.'); });
  };
  return std::ranges::count(parts_, Part::Storage) > 0 ||
         (dumpNames_.size() > 1 && !std::ranges::all_of(dumpNames_, isOfGroup));
}

std::vector<Turn> Several::turns() const {
  const bool isAudit = makesAudit();
  std::vector<Turn> turns;
  for (const Part part : parts_) {
    if (part == Part::State) {
      turns.push_back(Turn::State);
    } else if (isAudit && part != Part::Other) {
      turns.push_back(Turn::Audit);
    } else {
      turns.push_back(part == Part::GroupTable ? Turn::GroupTable : Turn::InOrder);
    }
  }
  return turns;
}

}  // namespace keyroute::intake
