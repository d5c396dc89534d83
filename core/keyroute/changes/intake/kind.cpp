#include <keyroute/changes/intake/kind.hpp>

#include <algorithm>

#include <keyroute/autoscale/traffic/series.hpp>
#include <keyroute/base/json/document.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/changes/importer/importer.hpp>
#include <keyroute/changes/settings/capture.hpp>
#include <keyroute/evidence/dump/format.hpp>
#include <keyroute/evidence/logs/storage.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/tables/reader.hpp>

namespace keyroute::intake {
namespace {

bool isSnapshot(const std::string& text) {
  const auto document = json::Document::parse(text);
  return document && document->root()["segments"].isArray() && !document->root()["version"].exists();
}

/// A routing file with a mistake in it must get the loader's message, and not be read as a list of keys.
bool isMeantAsRoutingFile(std::string_view name, std::string_view head) {
  return name.ends_with(".json") || (trim(head).starts_with('{') && contains(head, "version"));
}

}  // namespace

Result<Kind> kindOf(std::string_view name, std::string_view firstBytes) {
  const std::string text = decodeStart(firstBytes);
  if (trim(text).empty()) {
    return fail("it is empty");
  }
  if (name.ends_with(".state.json")) {
    return Kind::State;
  }
  if (audit::looksSaved(text)) {
    return Kind::Audit;
  }
  if (settings::looksLikeCapture(text)) {
    return Kind::Capture;
  }
  if (isSnapshot(text)) {
    return Kind::Snapshot;
  }
  const auto format = importer::detectFormat(name, text);
  // The output of `kafka-topics --describe` is imported, unless a group's follows it.
  if (tables::isTable(firstBytes) && (!format || contains(text, "CONSUMER-ID") || contains(text, "\"Key_Shared\""))) {
    return Kind::Table;
  }
  if (format) {
    return format == importer::Format::RoutingFile ? Kind::Routing : Kind::Import;
  }
  if (name.ends_with(".properties")) {
    return Kind::Variables;
  }
  const Result<dump::Likeness> likeness = dump::examine(firstBytes);
  if (likeness != dump::Likeness::Dump && traffic::looksLikeExport(text)) {
    return Kind::Metrics;
  }
  if (likeness != dump::Likeness::Dump && isMeantAsRoutingFile(name, text.substr(0, dump::kHeadBytes))) {
    return Kind::Routing;
  }
  if (const auto unread = likeness == dump::Likeness::Dump ? std::nullopt : importer::whyNotRead(name, text)) {
    return fail(unread->message + "; " + unread->fix);
  }
  return likeness.map([](dump::Likeness) { return Kind::Dump; });
}

void Several::addFile(std::string_view name, std::string_view firstBytes) {
  if (logs::parseFileName(name).role != logs::FileRole::Unknown || logs::startsLikeSegment(firstBytes)) {
    parts_.push_back(Part::Storage);
  } else if (count_ == 1) {
    parts_.push_back(Part::Other);
  } else if (name.ends_with(".state.json")) {
    parts_.push_back(Part::State);
  } else if (tables::isTable(firstBytes)) {
    tables::Snapshot snapshot;
    const bool hasGroup = tables::read(std::string(firstBytes), {}, snapshot) && !snapshot.groups.empty();
    parts_.push_back(hasGroup ? Part::GroupTable : Part::Extra);
    append(groupTopics_, hasGroup ? keysOf(snapshot.topics) : std::vector<std::string>());
  } else if (const Result<Kind> kind = kindOf(name, firstBytes); kind == Kind::Dump) {
    parts_.push_back(Part::Dump);
    dumpNames_.emplace_back(name);
  } else {
    parts_.push_back(kind ? Part::Other : Part::Extra);
  }
}

std::vector<Turn> Several::turns() const {
  const auto isOfGroup = [&](const std::string& name) {
    return std::ranges::any_of(groupTopics_, [&](const std::string& topic) { return name.starts_with(topic + '.'); });
  };
  const bool isAudit = std::ranges::count(parts_, Part::Storage) > 0 ||
                       (dumpNames_.size() > 1 && !std::ranges::all_of(dumpNames_, isOfGroup));
  return collect(parts_, [&](Part part) {
    if (part == Part::State || part == Part::Other) {
      return part == Part::State ? Turn::State : Turn::InOrder;
    }
    const Turn alone = part == Part::GroupTable ? Turn::GroupTable : Turn::InOrder;
    return isAudit ? Turn::Audit : alone;
  });
}

}  // namespace keyroute::intake
