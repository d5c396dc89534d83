#include <keyroute/changes/intake/several.hpp>

#include <algorithm>

#include <keyroute/changes/intake/kind.hpp>
#include <keyroute/evidence/logs/storage.hpp>
#include <keyroute/evidence/tables/reader.hpp>

namespace keyroute::intake {

void Several::addFile(std::string_view name, std::string_view firstBytes) {
  if (logs::parseFileName(name).role != logs::FileRole::Unknown || logs::startsLikeSegment(firstBytes)) {
    parts_.push_back(Part::Storage);
  } else if (count_ == 1 || tables::isTable(firstBytes)) {
    parts_.push_back(Part::Extra);
  } else if (const Result<Kind> kind = kindOf(name, firstBytes)) {
    parts_.push_back(kind == Kind::Dump ? Part::Dump : Part::Other);
  } else {
    parts_.push_back(Part::Extra);
  }
}

std::vector<bool> Several::audited() const {
  const bool isAudit = std::ranges::count(parts_, Part::Storage) > 0 || std::ranges::count(parts_, Part::Dump) > 1;
  std::vector<bool> chosen;
  for (const Part part : parts_) {
    chosen.push_back(isAudit && part != Part::Other);
  }
  return chosen;
}

}  // namespace keyroute::intake
