#include "gui/app/intake.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/autoscale/segments/state_file.hpp>
#include <keyroute/autoscale/snapshot_json.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/changes/importer/importer.hpp>

#include "gui/app/dataset.hpp"
#include "gui/widgets/marks.hpp"
#include "gui/widgets/pace.hpp"

namespace keyroute::gui {
namespace {

using intake::Kind;

constexpr double kProgressSeconds = 0.2;

Notice refusal(std::string_view name, std::string_view reason) {
  return {Tone::Fault, fmt::format("Could not open {}: {}", name, reason)};
}

std::vector<std::string> describeAll(const Findings& findings, std::string_view name) {
  std::vector<std::string> lines;
  for (const Finding& finding : findings) {
    lines.push_back(describe(finding, name));
  }
  return lines;
}

Notice refusal(std::string_view name, const Findings& problems) {
  Notice notice = refusal(name, "it has " + counted(problems.size(), "problem") + ". The open file is unchanged");
  notice.details = describeAll(problems, name);
  return notice;
}

void openRoutingFile(Workspace& workspace, const Document::Source& source) {
  const bool replacesChanges = workspace.document.unsaved();
  const std::string previous = workspace.document.name();
  if (const auto opened = workspace.document.open(source); !opened) {
    Notice notice = refusal(source.name, opened.error());
    if (Result<DecodedText> decoded = decodeText(source.bytes)) {
      notice.actionName = "Open it to repair";
      notice.action = [&workspace, name = source.name, path = source.path, text = std::move(decoded->text)] {
        workspace.document.openEdited({name, path}, text);
        workspace.view = "file";
      };
    }
    workspace.notify(std::move(notice));
    return;
  }
  if (workspace.view == "key" || workspace.view == "distribution") {
    workspace.view = "file";
  }
  if (replacesChanges) {
    workspace.notify(
        {Tone::Caution, fmt::format("Opened {}. Undo goes back to your unsaved changes to {}", source.name, previous)});
  }
}

void openStateFile(Workspace& workspace, Document::Source source) {
  const auto state = segments::loadState(std::move(source.bytes));
  if (!state) {
    workspace.notify(refusal(source.name, state.error()));
  } else if (const Result<void> used = workspace.document.setState(*state); !used) {
    workspace.notify(refusal(source.name, used.error().message));
  } else {
    workspace.notify({Tone::Good, fmt::format("Using the live segments of {} from {}",
                                              counted(state->topics.size(), "topic"), source.name)});
  }
}

void decideSnapshot(Workspace& workspace, Document::Source source) {
  const json::Document document = json::Document::parse(std::move(source.bytes)).value_or(json::Document());
  const auto situation = autoscale::readSituation(document.root());
  if (!situation) {
    workspace.notify(refusal(source.name, situation.error()));
    return;
  }
  const autoscale::Decision decision = autoscale::evaluate(situation->policy, situation->snapshot);
  const std::string note = autoscale::rulesNote(*situation);
  workspace.notify({Tone::Neutral,
                    "The decision on " + source.name,
                    {sentence(autoscale::explain(decision) + (note.empty() ? "" : ". " + note))}});
  workspace.view = "autoscale";
}

void openMetrics(Workspace& workspace, Document::Source source) {
  Result<traffic::Export> data = traffic::readExport(std::move(source.bytes));
  if (!data) {
    workspace.notify(refusal(source.name, data.error().message));
    return;
  }
  workspace.metrics = std::make_shared<const MetricsFile>(
      MetricsFile{source.path.empty() ? source.name : source.path, std::move(*data)});
  workspace.view = "autoscale";
}

std::string viewForImport(std::optional<importer::Format> format) {
  using enum importer::Format;
  if (format == Logback) {
    return "route";
  }
  return format == BrokerConf || format == PulsarJson ? "policy" : "file";
}

/// Adds to the open file, so that several imports combine and each can be undone.
void importInto(Workspace& workspace, Document::Source source) {
  Document& document = workspace.document;
  const bool startsAfresh = document.isExample() && !document.unsaved();
  std::vector<importer::Input> inputs;
  if (!startsAfresh) {
    inputs.push_back({document.name(), document.text()});
  }
  const bool aboutOneTopic = importer::detectFormat(source.name, source.bytes) == importer::Format::PulsarJson;
  inputs.push_back({source.name, std::move(source.bytes), "", aboutOneTopic ? workspace.topic : ""});
  const importer::Imported imported = importer::importFiles(std::move(inputs), {.prefer = importer::Prefer::Last});

  Notice notice = refusal(source.name, "the import failed, and the open file is unchanged");
  if (imported.routingFile) {
    if (startsAfresh) {
      document.openEdited({"routing.json"}, *imported.routingFile);
    } else {
      document.setText(*imported.routingFile);
    }
    workspace.view = viewForImport(imported.inputs.back().format);
    notice = {Tone::Good, fmt::format("Imported {} into {}", source.name, document.name())};
  }
  for (const importer::InputReport& input : imported.inputs) {
    for (std::string& line : describeAll(input.findings, input.name)) {
      notice.details.push_back(std::move(line));
      notice.tone = std::max(notice.tone, Tone::Caution);
    }
  }
  workspace.notify(std::move(notice));
}

}  // namespace

void Intake::begin(File file) {
  reset();
  file_ = std::move(file);
}

bool Intake::feed(std::string_view chunk) {
  if (!file_ || ended_) {
    return false;
  }
  bytesRead_ += chunk.size();
  requestFrameIn(kProgressSeconds);
  if (dump_) {
    dump_->feed(chunk).or_else([&](const Error& error) { refuse(error.message); });
    return busy();
  }
  held_ += chunk;
  if (!kind_ && held_.size() >= intake::kDecidingBytes) {
    decide();
  }
  const bool readWhole = file_ && kind_ && !dump_;
  if (readWhole && std::max(file_->size.value_or(0), bytesRead_) > limits::kDocumentBytes) {
    refuse(fmt::format("it is larger than the limit of {}", byteSize(limits::kDocumentBytes)));
  }
  return busy();
}

void Intake::end() {
  if (file_ && !kind_) {
    decide();
  }
  if (!file_ || std::exchange(ended_, true)) {
    return;
  }
  if (dump_) {
    dump_->finish().or_else([&](const Error& error) { refuse(error.message); });
    return;
  }
  Document::Source source{file_->name, file_->path, std::move(held_)};
  if (kind_ == Kind::Routing) {
    openRoutingFile(workspace_, source);
  } else if (kind_ == Kind::State) {
    openStateFile(workspace_, std::move(source));
  } else if (kind_ == Kind::Snapshot) {
    decideSnapshot(workspace_, std::move(source));
  } else if (kind_ == Kind::Metrics) {
    openMetrics(workspace_, std::move(source));
  } else {
    importInto(workspace_, std::move(source));
  }
  reset();
}

void Intake::refuse(std::string_view reason) {
  if (file_) {
    workspace_.notify(refusal(file_->name, reason));
  }
  reset();
}

void Intake::cancel() {
  if (file_) {
    workspace_.notify({Tone::Neutral, "Stopped reading " + file_->name});
  }
  reset();
}

void Intake::take(File file, std::string_view bytes) {
  begin(std::move(file));
  feed(bytes);
  end();
}

bool Intake::work() {
  if (!dump_ || !dump_->work()) {
    return false;
  }
  if (dump_->ready()) {
    workspace_.dump = dump_;
    workspace_.view = "distribution";
    reset();
  }
  return true;
}

Intake::Progress Intake::progress() const {
  if (!file_) {
    return {};
  }
  if (ended_) {
    return {fmt::format("Analysing {} of {}", counted(dump_->records(), "record"), file_->name), 1};
  }
  Progress progress{fmt::format("Reading {}: {}", file_->name, byteSize(bytesRead_))};
  if (file_->size.value_or(0) > 0) {
    progress.text += " of " + byteSize(*file_->size);
    progress.share = static_cast<double>(bytesRead_) / static_cast<double>(*file_->size);
  }
  return progress;
}

void Intake::decide() {
  const std::string& name = file_->name;
  const Result<Kind> kind = intake::kindOf(name, held_);
  if (!kind) {
    refuse(kind.error().message);
    return;
  }
  kind_ = *kind;
  if (kind_ == Kind::Dump) {
    dump_ = std::make_shared<Dataset>(file_->path.empty() ? name : file_->path);
    dump_->feed(std::exchange(held_, {})).or_else([&](const Error& error) { refuse(error.message); });
  }
}

void Intake::reset() {
  file_.reset();
  kind_.reset();
  bytesRead_ = 0;
  ended_ = false;
  held_ = std::string();
  dump_.reset();
  requestFrames();
}

}  // namespace keyroute::gui
