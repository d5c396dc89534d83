#include "gui/app/shown_group.hpp"

#include <keyroute/base/ranges.hpp>
#include <keyroute/evidence/inputs/dump_file.hpp>
#include <keyroute/evidence/tables/reader.hpp>

#include "gui/app/workspace.hpp"

namespace keyroute::gui {
namespace {

Result<void> readTable(const Document::Source& source, tables::Snapshot& snapshot) {
  return tables::read(source.bytes, {source.name, inputs::topicOfFile(source.name)}, snapshot);
}

}  // namespace

Result<std::vector<std::string>> ShownGroup::addTable(Document::Source source) {
  tables::Snapshot alone;
  KEYROUTE_RETURN_IF_ERROR(readTable(source, alone));
  const bool startsAfresh = files_.empty() || tables::concernOtherGroups(alone, snapshot_);
  std::vector<std::string> replaced;
  std::erase_if(files_, [&](const TableFile& open) {
    const bool isSameFile =
        source.name != kPastedName && open.source.name == source.name && open.source.path == source.path;
    if (open.source.bytes == source.bytes || isSameFile) {
      return true;
    }
    if (!startsAfresh && !tables::retakes(alone, open.alone)) {
      return false;
    }
    replaced.push_back(open.source.name);
    return true;
  });
  source.name = unusedName(source.name);
  const std::string fingerprint = fingerprintOf(source.bytes);
  // The links of release 0.2 have only names.
  const bool isAwaited = awaitedFingerprints_.empty() ? std::ranges::count(awaited_, source.name) > 0
                                                      : contains(awaitedFingerprints_, ' ' + fingerprint + ' ');
  if (isAwaited && !awaited_.empty()) {
    const auto named = std::ranges::find(awaited_, source.name);
    awaited_.erase(named != awaited_.end() ? named : awaited_.begin());
  } else if (startsAfresh) {
    awaited_.clear();
    dumps_.clear();
    fingerprint_ = fingerprint;
  }
  files_.push_back({std::move(source), std::move(alone)});
  reread();
  return replaced;
}

std::string ShownGroup::unusedName(const std::string& name) const {
  std::string unused = name;
  const auto isTaken = [&](const TableFile& open) { return open.source.name == unused; };
  for (int count = 2; name == kPastedName && std::ranges::any_of(files_, isTaken); ++count) {
    unused = fmt::format("pasted-{}.txt", count);
  }
  return unused;
}

bool ShownGroup::offerDump(const std::shared_ptr<Dataset>& dataset, const std::string& options, bool mayAssume) {
  const std::uint64_t before = revision_;
  const auto keep = [&](const std::string& topic, const std::shared_ptr<Dataset>& keys, bool isAssumed) {
    if (snapshot_.topics.contains(topic)) {
      dumps_[topic] = {keys, options, isAssumed};
      ++revision_;
    }
  };
  keep(dataset->judged().name(), dataset, false);
  for (const auto& [topic, keys] : dataset->otherTopics()) {
    keep(topic, keys, false);
  }
  if (revision_ == before && mayAssume && dataset->report().topic.empty() && snapshot_.topics.size() == 1) {
    keep(snapshot_.topics.begin()->first, dataset, true);
  }
  return revision_ != before;
}

void ShownGroup::closeTable(std::size_t index) {
  files_.erase(files_.begin() + static_cast<std::ptrdiff_t>(index));
  if (files_.empty()) {
    clear();
  } else {
    reread();
  }
}

void ShownGroup::closeDump(const std::string& topic) {
  dumps_.erase(topic);
  ++revision_;
}

void ShownGroup::clear() {
  files_.clear();
  dumps_.clear();
  awaited_.clear();
  fingerprint_ = "example";
  reread();
}

void ShownGroup::settings(Settings settings) {
  std::string names;
  std::string fingerprints = awaited_.empty() ? " " : awaitedFingerprints_;
  for (const TableFile& file : files_) {
    names += file.source.name + "\n";
    fingerprints += fingerprintOf(file.source.bytes) + ' ';
  }
  for (const std::string& name : awaited_) {
    names += name + "\n";
  }
  if (settings.restoring()) {
    clear();
    fingerprint_ = names = fingerprints = "";
  }
  settings.bind("tables", names);
  settings.bind("tableFingerprints", fingerprints);
  settings.bind("group", fingerprint_);
  for (std::string_view rest = names; settings.restoring() && !rest.empty();) {
    awaited_.emplace_back(takeLine(rest));
    awaitedFingerprints_ = fingerprints;
  }
}

std::string ShownGroup::command() const {
  job::Request all{.paths = collect(files_, [](const TableFile& file) { return file.source.pathOrName(); })};
  all.paths = files_.empty() ? awaited_ : all.paths;
  std::string options;
  for (const auto& [topic, keys] : dumps_) {
    all.paths.insert(all.paths.end(), std::ranges::count(all.paths, keys.dataset->name()) == 0 ? 1 : 0,
                     keys.dataset->name());
    options = options.empty() ? keys.options : options;
  }
  return "keyroute assign" + (all.paths.empty() ? "" : " " + all.input()) + options;
}

void ShownGroup::reread() {
  snapshot_ = {};
  for (const TableFile& file : files_) {
    readTable(file.source, snapshot_).or_else([&](const Error& error) {
      snapshot_.remarks.push_back({Severity::Warning, "table-incomplete", file.source.name + ": " + error.message});
    });
  }
  ++revision_;
}

}  // namespace keyroute::gui
