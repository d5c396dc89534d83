#include "gui/app/document.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include <keyroute/base/limits.hpp>
#include <keyroute/changes/check/check.hpp>
#include <keyroute/changes/diff/diff.hpp>

#include "gui/widgets/assets.hpp"
#include "gui/widgets/pace.hpp"

namespace keyroute::gui {
namespace {

constexpr std::string_view kEmptyRoutingFile = "{\n  \"version\": 1\n}\n";
constexpr std::size_t kUndoSteps = 500;
constexpr std::size_t kUndoBytes = 256 * limits::kMiB;
constexpr std::size_t kLargeBytes = 256 * limits::kKiB;
constexpr double kOneStepSeconds = 2;
constexpr double kTypingPauseBeforeLoad = 0.5;
/// Each costs a comparison at every edit, and a copy in a link.
constexpr std::size_t kComparedImports = 8;

tl::expected<routing::Table, Findings> loadTable(std::string bytes, const routing::LiveSegments& live) {
  tl::expected<config::RoutingFile, Findings> file = config::loadRoutingFile(std::move(bytes));
  if (!file) {
    return tl::unexpected(std::move(file.error()));
  }
  return routing::Table::compile(std::move(*file), live).map_error([](const Error& error) {
    return Findings{{Severity::Error, "state-mismatch", error.message}};
  });
}

std::shared_ptr<const std::string> textOf(const routing::Table& table) {
  return std::make_shared<const std::string>(table.file().document.text());
}

}  // namespace

Document::Document() { std::ignore = open({"routing.json", "", std::string(kEmptyRoutingFile)}); }

void Document::start(std::string name, std::string path, TextEncoding encoding, const routing::Table& table) {
  remember();
  const Text text = textOf(table);
  current_ = {std::make_shared<OpenFile>(OpenFile{std::move(name), std::move(path), encoding, table}), text, text};
  current_.file->saved = text;
  table_ = table;
  problems_.clear();
  changed();
}

tl::expected<void, Findings> Document::open(Source source) {
  return loadTable(std::move(source.bytes), {}).map([&](const routing::Table& table) {
    start(std::move(source.name), std::move(source.path), table.file().document.encoding(), table);
  });
}

void Document::openText(std::string name, std::string path, DecodedText content) {
  const auto table = loadTable(content.text, {});
  start(std::move(name), std::move(path), content.encoding,
        table ? *table : *loadTable(std::string(kEmptyRoutingFile), {}));
  if (!table) {
    current_.file->hasLoaded = false;
    current_.file->openedBroken = true;
    current_.file->saved = current_.text = std::make_shared<const std::string>(std::move(content.text));
    current_.loadable.reset();
    problems_ = table.error();
    changed();
  }
}

void Document::resume(std::string text, Imports imports, bool openedBroken) {
  imports.resize(std::min(imports.size(), kComparedImports));
  current_.imports = std::move(imports);
  current_.file->openedBroken = current_.file->openedBroken || openedBroken;
  if (text != this->text()) {
    current_.text = std::make_shared<const std::string>(std::move(text));
    load();
  }
}

void Document::type(std::string text) {
  if (text == this->text()) {
    return;
  }
  if (!typingTime_ || now() - *typingTime_ >= kOneStepSeconds) {
    remember();
  }
  typingTime_ = now();
  current_.text = std::make_shared<const std::string>(std::move(text));
  textChanged();
  loadTime_ = now() + kTypingPauseBeforeLoad;
  loadTyped(!large());
}

void Document::loadTyped(bool atOnce) {
  if (loadTime_ && (atOnce || now() >= *loadTime_)) {
    load();
  } else if (loadTime_) {
    requestFrameIn(*loadTime_ - now());
  }
}

Result<void> Document::change(std::string bytes) {
  if (!loads()) {
    return fail("the file's text does not load: correct it in the File view first");
  }
  tl::expected<routing::Table, Findings> table = loadTable(std::move(bytes), state().live());
  if (!table) {
    return fail(table.error().front().message);
  }
  if (table->file().document.text() != text()) {
    remember();
    current_.text = current_.loadable = textOf(*table);
    table_ = std::move(*table);
    changed();
  }
  return {};
}

Result<void> Document::changeByImport(std::string bytes, std::string inputName) {
  const Text before = current_.text;
  return change(std::move(bytes)).map([&] {
    if (current_.text == before) {
      return;
    }
    if (current_.imports.size() == kComparedImports) {
      current_.imports.erase(current_.imports.begin());
    }
    current_.imports.push_back({std::move(inputName), table_->sharedFile()});
  });
}

Result<void> Document::setState(std::string name, segments::State state) {
  const routing::LiveSegments live = state.live();
  const Result<routing::Table> before = routing::Table::compile(opened().sharedFile(), live);
  const Result<routing::Table> after = routing::Table::compile(table_->sharedFile(), live);
  if (!before || !after) {
    return fail((before ? after : before).error().message);
  }
  current_.file->opened = *before;
  current_.file->state = std::move(state);
  current_.file->stateName = std::move(name);
  current_.file->stateMissing = false;
  table_ = *after;
  changed();
  return {};
}

void Document::missState(std::string name) {
  current_.file->stateMissing = !name.empty();
  current_.file->stateName = std::move(name);
  requestFrames();
}

void Document::markSaved(const Version& version, std::string name, std::string path) {
  version.file->name = std::move(name);
  version.file->path = std::move(path);
  version.file->saved = version.text;
  typingTime_.reset();
  textChanged();
}

void Document::markUnsaved() {
  current_.file->saved = std::make_shared<const std::string>();
  textChanged();
}

bool Document::unsavedInHistory() const {
  const auto holdsChanges = [&](const Version& version) {
    const OpenFile& file = *version.file;
    return version.file != current_.file && file.latest != file.saved && *file.latest != *file.saved;
  };
  return std::ranges::any_of(undo_, holdsChanges) || std::ranges::any_of(redo_, holdsChanges);
}

bool Document::isExample() const {
  return path().empty() && std::ranges::any_of(embeddedRoutingFiles(), [&](const Asset& example) {
           return example.name == name() && example.bytes == *current_.file->saved;
         });
}

bool Document::large() const { return text().size() > kLargeBytes; }

const Findings& Document::findings() const {
  return loads() ? findings_.get(revision_, [&] { return check::checkTable(table()); }) : problems_;
}

const Findings& Document::changes() const {
  return changes_.get(revision_, [&] {
    Findings all = table().sharedFile() == opened().sharedFile() ? Findings() : diff::compare(opened(), table());
    std::set<std::string> said;
    for (const Finding& change : all) {
      said.insert(change.message);
    }
    for (const AfterImport& version : current_.imports) {
      if (version.file == table().sharedFile()) {
        continue;
      }
      const Result<routing::Table> before = routing::Table::compile(version.file, state().live());
      for (Finding& change : before ? diff::compare(*before, table()) : Findings()) {
        if (change.severity != Severity::Safe && said.insert(change.message).second) {
          change.message = "Since " + version.inputName + " was imported: " + change.message;
          all.push_back(std::move(change));
        }
      }
    }
    std::ranges::stable_sort(all, std::greater(), &Finding::severity);
    return all;
  });
}

void Document::remember() {
  typingTime_.reset();
  if (!current_.file) {
    return;
  }
  redo_.clear();
  undo_.push_back(current_);
  std::size_t bytes = 0;
  for (const Version& version : undo_) {
    bytes += version.text->size();
  }
  while (undo_.size() > kUndoSteps || (bytes > kUndoBytes && undo_.size() > 1)) {
    bytes -= undo_.front().text->size();
    undo_.pop_front();
  }
}

void Document::travel(std::deque<Version>& from, std::deque<Version>& to) {
  if (from.empty()) {
    return;
  }
  to.push_back(std::exchange(current_, from.back()));
  from.pop_back();
  typingTime_.reset();
  if (current_.loadable != current_.text) {
    table_ = current_.loadable ? loadTable(*current_.loadable, state().live()).value_or(opened()) : opened();
  }
  load();
}

void Document::load() {
  tl::expected<routing::Table, Findings> table = loadTable(text(), state().live());
  problems_.clear();
  if (table) {
    table_ = std::move(*table);
    current_.loadable = current_.text;
    if (!std::exchange(current_.file->hasLoaded, true)) {
      current_.file->opened = *table_;
    }
  } else {
    problems_ = std::move(table.error());
  }
  changed();
}

void Document::changed() {
  ++revision_;
  loadTime_.reset();
  textChanged();
}

void Document::textChanged() {
  current_.file->latest = current_.text;
  unsaved_ = text() != *current_.file->saved;
  requestFrames();
}

}  // namespace keyroute::gui
