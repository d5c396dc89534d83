#include "gui/app/opening.hpp"

#include <ranges>

#include <keyroute/autoscale/snapshot_json.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/changes/importer/in_place.hpp>
#include <keyroute/changes/settings/capture.hpp>
#include <keyroute/evidence/findings/audit_report.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/report/sentences.hpp>
#include <keyroute/evidence/tables/reader.hpp>

namespace keyroute::gui {
namespace {

Notice refusalFor(std::string_view name, const Findings& problems) {
  Notice notice = refusal(name, "it has " + counted(problems.size(), "problem") + ". The open file is unchanged");
  notice.details = collect(problems, [&](const Finding& problem) { return describe(problem, name); });
  return notice;
}

void openRoutingFile(Workspace& workspace, const Document::Source& source) {
  Document& document = workspace.document;
  const bool replacesChanges = document.unsaved();
  const std::string previous = document.name();
  const std::string stateName = previous == source.name ? document.stateName() : "";
  if (const auto opened = document.open(source); !opened) {
    Notice notice = refusalFor(source.name, opened.error());
    if (Result<DecodedText> decoded = decodeText(source.bytes)) {
      notice.actions = {
          {"Open it to repair", [&workspace, name = source.name, path = source.path, content = std::move(*decoded)] {
             workspace.document.openText(name, path, content);
             workspace.view = "file";
           }}};
    }
    workspace.notify(std::move(notice));
    return;
  }
  // A file that is opened again still has its live segments elsewhere.
  document.missState(stateName);
  workspace.capture = {};
  workspace.shared =
      workspace.shared && allViews()[indexOfView(workspace.shared->view)].showsTable ? std::nullopt : workspace.shared;
  if (workspace.view == "cluster" || workspace.view == "key" || workspace.view == "distribution") {
    workspace.view = "file";
  }
  if (replacesChanges) {
    workspace.notify(
        {Tone::Caution, fmt::format("Opened {}. Undo goes back to your unsaved changes to {}", source.name, previous)});
  }
}

void openStateFile(Workspace& workspace, Document::Source source) {
  Document& document = workspace.document;
  const auto state = segments::loadState(std::move(source.bytes));
  const Result<void> used = state ? document.setState(source.name, *state) : Result<void>();
  if (state && used) {
    workspace.notify({Tone::Good, fmt::format("Using the live segments of {} from {}",
                                              counted(state->topics.size(), "topic"), source.name)});
    return;
  }
  workspace.notify(state ? refusal(source.name, used.error().message) : refusalFor(source.name, state.error()));
  if (document.stateName().empty() && source.name == segments::statePathFor(document.name())) {
    document.missState(source.name);
  }
}

void decideSnapshot(Workspace& workspace, Document::Source source) {
  const json::Document document = json::Document::parse(std::move(source.bytes)).value_or(json::Document());
  const auto situation = autoscale::readSituation(document.root());
  if (!situation) {
    workspace.notify(refusalFor(source.name, situation.error()));
    return;
  }
  const autoscale::Decision decision = autoscale::evaluate(situation->policy, situation->snapshot);
  workspace.notify({Tone::Neutral, "The decision on " + source.name, {sentence(autoscale::explain(decision))}});
  workspace.show("autoscale");
}

Result<void> openMetrics(Workspace& workspace, const Document::Source& source) {
  return traffic::readExport(source.bytes).map([&](traffic::Export data) {
    workspace.metrics = {source.name, fingerprintOf(source.bytes), source.pathOrName(),
                         std::make_shared<const traffic::Export>(std::move(data))};
    workspace.show("autoscale");
  });
}

void openSavedAudit(Workspace& workspace, Document::Source source) {
  auto report = audit::readSaved(std::move(source.bytes));
  if (!report) {
    workspace.notify(refusalFor(source.name, report.error()));
  } else if (ShownAudit& shown = workspace.audit; std::exchange(workspace.wantsBaseline, false) && shown.report) {
    const auto compared = std::make_shared<audit::Report>(*shown.report);
    audit::compareWithBaseline(*compared, *report);
    shown.report = compared;
    shown.baseline = source.pathOrName();
  } else {
    audit::word(*report, audit::Reader::App);
    workspace.showAudit({ShownAudit::Origin::SavedJson, source.name,
                         std::make_shared<const audit::Report>(std::move(*report)),
                         job::pathWord(source.pathOrName())});
  }
}

Result<void> openTable(Workspace& workspace, const Document::Source& source) {
  return workspace.group.addTable(source).map([&](const std::vector<std::string>& replaced) {
    workspace.show(kConsumersView);
    if (const DumpSource& dump = workspace.dumpSource; workspace.dump && !dump.isExample && !dump.audit) {
      workspace.group.offerDump(workspace.dump, dump.reading.options(), false);
      // The dump's other topics were passed over when it was read.
      if (dump.reopen && std::ranges::any_of(dump.topics, [&](const std::string& topic) {
            return workspace.group.snapshot().topics.contains(topic) && !workspace.group.dumps().contains(topic);
          })) {
        workspace.readDumpAs(dump.reading);
      }
    }
    if (!replaced.empty()) {
      workspace.notify({Tone::Neutral, "The new table takes the place of " + listSome(replaced)});
    }
  });
}

/// Beside a group's tables, a description of its topics is one more of them, and no import.
bool joinsOpenTables(const Workspace& workspace, const Document::Source& source) {
  return workspace.view == kConsumersView && !workspace.group.files().empty() && tables::isTable(source.bytes);
}

std::string_view viewForImport(std::optional<importer::Format> format) {
  using enum importer::Format;
  if (format == Logback || format == Iggy) {
    return format == Iggy ? "group-id" : "route";
  }
  return format == BrokerConf || format == PulsarJson ? "policy" : "file";
}

Result<void> openProperties(Workspace& workspace, const Document::Source& source) {
  return importer::readPropertiesFile(source.name, source.bytes).map([&](importer::PropertiesFile variables) {
    workspace.notify({Tone::Good, fmt::format("Took {} from {}, for importing a Logback file",
                                              counted(variables.names, "variable"), source.name)});
    workspace.propertyFiles[source.name] = std::move(variables);
  });
}

/// A Logback file that leaves something to choose waits in the import form. Anything else goes in at once.
void openImport(Workspace& workspace, Document::Source input) {
  if (importer::detectFormat(input.name, input.bytes) == importer::Format::Logback) {
    const importer::LogbackChoices choices = importer::choicesOf(input.bytes);
    const Findings findings = tryImport(workspace, input, {}).inputs.back().findings;
    if (choices.hasVariables || !choices.profiles.empty() ||
        std::ranges::find(findings, "appender-ambiguous", &Finding::code) != findings.end()) {
      if (workspace.pendingImport && workspace.pendingImport->name != input.name) {
        workspace.notify({Tone::Caution, fmt::format("Did not import {}, since {} came after it",
                                                     workspace.pendingImport->name, input.name)});
      }
      workspace.pendingImport = std::make_shared<const Document::Source>(std::move(input));
      return;
    }
  }
  applyImport(workspace, input, {});
}

Result<ShownCapture> readCaptures(std::vector<Document::Source> files) {
  settings::Reader reader;
  std::string arguments;
  for (const Document::Source& file : files) {
    reader.feed(file.name, file.bytes);
    KEYROUTE_RETURN_IF_ERROR(reader.endFile());
    arguments += (arguments.empty() ? "" : " ") + job::pathWord(file.pathOrName());
  }
  return std::move(reader).finish().map([&](settings::Cluster cluster) {
    return ShownCapture{std::move(files), arguments, std::make_shared<const settings::Cluster>(std::move(cluster))};
  });
}

/// Beside a capture, a description of its topics gives their replicas, and is no import.
bool joinsOpenCapture(const Workspace& workspace, const Document::Source& source) {
  return workspace.view == "policy" && workspace.capture.cluster &&
         decodeStart(source.bytes).find("Replicas:") != std::string::npos;
}

}  // namespace

void openCapture(Workspace& workspace, Document::Source source, const std::string& liveArguments) {
  std::vector<Document::Source> files =
      liveArguments.empty() ? workspace.capture.files : std::vector<Document::Source>();
  std::erase_if(files,
                [&](const Document::Source& file) { return file.name == source.name && file.name != kPastedName; });
  files.push_back(source);
  Result<ShownCapture> read =
      readCaptures(std::move(files)).or_else([&](const Error&) { return readCaptures({source}); });
  if (!read) {
    workspace.notify(refusal(source.name, read.error().message));
    return;
  }
  read->arguments = liveArguments.empty() ? read->arguments : liveArguments;
  workspace.capture = std::move(*read);
  workspace.show("policy");
}

Notice refusal(std::string_view name, std::string_view reason) {
  return {Tone::Fault, fmt::format("Could not open {}: {}", name, reason)};
}

void openWhole(Workspace& workspace, intake::Kind kind, Document::Source source) {
  using enum intake::Kind;
  workspace.document.loadTyped(true);
  workspace.notices.dropEarlier();
  const auto refuse = [&](const Error& error) { workspace.notify(refusal(source.name, error.message)); };
  if (kind == Routing) {
    openRoutingFile(workspace, source);
  } else if (kind == State) {
    openStateFile(workspace, std::move(source));
  } else if (kind == Snapshot) {
    decideSnapshot(workspace, std::move(source));
  } else if (kind == Metrics) {
    openMetrics(workspace, source).or_else(refuse);
  } else if (kind == Audit) {
    openSavedAudit(workspace, std::move(source));
  } else if (kind == Capture || joinsOpenCapture(workspace, source)) {
    openCapture(workspace, std::move(source));
  } else if (kind == Variables) {
    openProperties(workspace, source).or_else(refuse);
  } else if (kind == Table || joinsOpenTables(workspace, source)) {
    openTable(workspace, source).or_else(refuse);
  } else {
    openImport(workspace, std::move(source));
  }
}

bool refusePaste(Workspace& workspace, std::string offer, std::string view, std::function<void()> retry) {
  const ViewEntry& inFront = allViews()[indexOfView(workspace.view)];
  if (!inFront.takes.empty()) {
    const auto goOn = [&workspace, view = std::move(view), retry = std::move(retry)] {
      workspace.view = view;
      retry();
    };
    workspace.notify({Tone::Caution,
                      fmt::format("Did not use the paste: {} takes {}, and this is none", inFront.title, inFront.takes),
                      {},
                      {{std::move(offer), goOn}}});
  }
  return !inFront.takes.empty();
}

importer::Imported tryImport(const Workspace& workspace, const Document::Source& input, importer::Options options,
                             bool intoBaseline) {
  const Document& document = workspace.document;
  const bool aboutOneTopic = importer::detectFormat(input.name, input.bytes) == importer::Format::PulsarJson;
  importer::Input added{input.name, input.bytes, "", aboutOneTopic ? workspace.topic : ""};
  options.prefer = importer::Prefer::Last;
  if (document.isExample()) {
    return importer::importFiles({std::move(added)}, options);
  }
  if (!document.loads()) {
    return {{}, {}, {{document.name(), {}, document.findings()}, {input.name}}};
  }
  const routing::Table& table = intoBaseline ? document.opened() : document.table();
  return importer::importInto(table.file().document, document.name(), std::move(added), options);
}

void applyImport(Workspace& workspace, const Document::Source& input, const importer::Options& options) {
  Document& document = workspace.document;
  const importer::Imported imported = tryImport(workspace, input, options);
  Result<void> done = fail(document.loads() ? "the open file is unchanged" : document.name() + " does not load");
  Notice notice{Tone::Good, fmt::format("Imported {} into {}", input.name, document.name())};
  if (imported.routingFile && document.isExample()) {
    notice.text = fmt::format("Imported {} into a new file, which replaces the example {}. Undo goes back to it",
                              input.name, document.name());
    notice.tone = document.unsaved() ? Tone::Caution : Tone::Good;
    document.openText("routing.json", "", {*imported.routingFile});
    document.markUnsaved();
    done = {};
  } else if (imported.routingFile) {
    // An edit from before the import is still a change.
    const bool isEdited = document.opened().file().document.text() != document.text();
    const std::optional<std::string> deployed = isEdited ? tryImport(workspace, input, options, true).routingFile : "";
    done = document.changeByImport(*imported.routingFile, deployed.value_or(""));
  }
  if (done) {
    workspace.show(viewForImport(imported.inputs.back().format));
    workspace.capture = workspace.view == "policy" ? ShownCapture() : workspace.capture;
  } else {
    notice = {Tone::Fault, fmt::format("Could not import {}: {}", input.name, done.error().message)};
  }
  // Only the first few lines are shown, so the new input and its errors lead.
  for (const importer::InputReport& report : std::views::reverse(imported.inputs)) {
    for (const Finding* finding : worstFirst(report.findings)) {
      notice.details.push_back(describe(*finding, report.name));
      notice.tone = std::max(notice.tone, Tone::Caution);
    }
  }
  workspace.notify(std::move(notice));
}

}  // namespace keyroute::gui
