#include "gui/app/document.hpp"

#include <keyroute/changes/check/check.hpp>
#include <keyroute/changes/diff/diff.hpp>

#include "gui/widgets/assets.hpp"

namespace keyroute::gui {
namespace {

constexpr std::size_t kUndoSteps = 500;
constexpr std::size_t kUndoBytes = 256 * limits::kMiB;
constexpr std::size_t kLargeBytes = 256 * limits::kKiB;
constexpr double kOneStepSeconds = 2;
constexpr double kTypingPauseBeforeLoad = 0.5;

tl::expected<routing::Table, Findings> loadTable(std::string bytes, const routing::LiveSegments& live) {
  tl::expected<config::RoutingFile, Findings> file = config::loadRoutingFile(std::move(bytes));
  KEYROUTE_RETURN_IF_ERROR(file);
  return routing::Table::compile(std::move(*file), live).map_error([](const Error& error) {
    return Findings{{Severity::Error, "state-mismatch", error.message}};
  });
}

std::shared_ptr<const std::string> textOf(const routing::Table& table) {
  return std::make_shared<const std::string>(table.file().document.text());
}

}  // namespace

Document::Document() { openText("routing.json", "", {std::string(kEmptyRoutingFile)}); }

void Document::start(std::string name, std::string path, TextEncoding encoding, const routing::Table& table) {
  remember();
  const Text text = textOf(table);
  current_ = {std::make_shared<OpenFile>(OpenFile{std::move(name), std::move(path), encoding, table}), text, text};
  current_.file->saved = text;
  current_.file->serial = revision_;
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

void Document::resume(std::string text, bool wasImported, bool openedBroken) {
  current_.imported = wasImported ? std::optional(opened()) : std::nullopt;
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
    leaveExample();
    changed();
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

Result<void> Document::changeByImport(std::string bytes, std::string deployed) {
  return change(std::move(bytes)).map([&] {
    current_.imported = loadTable(std::move(deployed), state().live()).value_or(table());
    changed();
  });
}

Result<void> Document::rename(std::string name) {
  if (trim(name).empty() || name.find_first_of("/\\") != std::string::npos) {
    return fail("give a name without a folder, such as routing.json");
  }
  current_.file->name = std::move(name);
  current_.file->path.clear();
  markUnsaved();
  return {};
}

Result<void> Document::setState(std::string name, segments::State state) {
  const routing::LiveSegments live = state.live();
  const Result<routing::Table> before = routing::Table::compile(opened().sharedFile(), live);
  const Result<routing::Table> after = routing::Table::compile(table_->sharedFile(), live);
  if (!before || !after) {
    return fail((before ? after : before).error().message);
  }
  (current_.imported ? *current_.imported : current_.file->opened) = *before;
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
           // Of a file with unsaved changes, a reload keeps only the version that was opened.
           const std::string& saved = *current_.file->saved;
           return example.name == name() && example.bytes == (saved.empty() ? opened().file().document.text() : saved);
         });
}

/// A text that has replaced all of an example's namespaces and topics is the user's own file.
void Document::leaveExample() {
  const config::RoutingFile& example = opened().file();
  const auto isKept = [&](const config::Topic& topic) {
    return example.findTopic(topic.name) != nullptr || example.requireNamespace(file().namespaceOf(topic).name);
  };
  if (loads() && isExample() && file().topics.size() + example.topics.size() > 0 &&
      std::ranges::none_of(file().topics, isKept)) {
    current_.file =
        std::make_shared<OpenFile>(OpenFile{.name = "routing.json", .opened = table(), .serial = revision_});
    current_.file->saved = std::make_shared<const std::string>();
  }
}

std::string_view Document::baselineName() const {
  if (current_.imported) {
    return "the last import";
  }
  return openedBroken() ? "it first loaded" : "it was opened";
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
  if (std::optional<routing::Table>& imported = current_.imported) {  // A state file may have come since.
    imported = routing::Table::compile(imported->sharedFile(), state().live()).value_or(*imported);
  }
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
