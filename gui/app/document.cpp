#include "gui/app/document.hpp"

#include <algorithm>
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
constexpr double kGestureSeconds = 2;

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

Document::Document() { openEdited({"routing.json"}, std::string(kEmptyRoutingFile)); }

tl::expected<void, Findings> Document::open(Source source) {
  tl::expected<routing::Table, Findings> table = loadTable(std::move(source.bytes), {});
  if (!table) {
    return tl::unexpected(std::move(table.error()));
  }
  remember({});
  const Text text = textOf(*table);
  current_ = {std::make_shared<OpenFile>(OpenFile{std::move(source.name), std::move(source.path), *table, {}, text}),
              text, text};
  table_ = std::move(*table);
  problems_.clear();
  changed();
  return {};
}

void Document::openEdited(Source source, std::string text) {
  if (!open(source)) {
    source.bytes = kEmptyRoutingFile;
    std::ignore = open(std::move(source));
  }
  if (text != this->text()) {
    current_.text = std::make_shared<const std::string>(std::move(text));
    load();
  }
}

void Document::setText(std::string text, std::string_view gesture) {
  if (text != this->text()) {
    remember(gesture);
    current_.text = std::make_shared<const std::string>(std::move(text));
    load();
  }
}

Result<void> Document::change(std::string bytes, std::string_view gesture) {
  if (!loads()) {
    return fail("the file's text does not load: correct it in the File view first");
  }
  tl::expected<routing::Table, Findings> table = loadTable(std::move(bytes), state().live());
  if (!table) {
    return fail(table.error().front().message);
  }
  if (table->file().document.text() != text()) {
    remember(gesture);
    current_.text = current_.loadable = textOf(*table);
    table_ = std::move(*table);
    changed();
  }
  return {};
}

Result<void> Document::setState(segments::State state) {
  const routing::LiveSegments live = state.live();
  const Result<routing::Table> before = routing::Table::compile(opened().sharedFile(), live);
  const Result<routing::Table> after = routing::Table::compile(table_->sharedFile(), live);
  if (!before || !after) {
    return fail((before ? after : before).error().message);
  }
  current_.file->opened = *before;
  current_.file->state = std::move(state);
  table_ = *after;
  changed();
  return {};
}

void Document::markSaved(std::string name, std::string path) {
  current_.file->name = std::move(name);
  current_.file->path = std::move(path);
  current_.file->saved = current_.text;
  unsaved_ = false;
  gesture_.clear();
}

std::string Document::bytes() const { return encodeText(text(), opened().file().document.encoding()); }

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
    return table().sharedFile() == opened().sharedFile() ? Findings() : diff::compare(opened(), table());
  });
}

void Document::remember(std::string_view gesture) {
  const bool continues = !gesture.empty() && gesture == gesture_ && now() - gestureTime_ < kGestureSeconds;
  gesture_ = gesture;
  gestureTime_ = now();
  if (continues || !current_.file) {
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
  gesture_.clear();
  if (current_.loadable != current_.text) {
    table_ = loadTable(*current_.loadable, state().live()).value_or(opened());
  }
  load();
}

void Document::load() {
  tl::expected<routing::Table, Findings> table = loadTable(text(), state().live());
  problems_.clear();
  if (table) {
    table_ = std::move(*table);
    current_.loadable = current_.text;
  } else {
    problems_ = std::move(table.error());
  }
  changed();
}

void Document::changed() {
  ++revision_;
  current_.file->latest = current_.text;
  unsaved_ = text() != *current_.file->saved;
  requestFrames();
}

}  // namespace keyroute::gui
