// What the app keeps in a link and over a reload.

#include <keyroute/base/ranges.hpp>
#include <keyroute/base/secrets.hpp>
#include <keyroute/evidence/report/sentences.hpp>

#include "gui/app/app.hpp"
#include "gui/views/passing_on.hpp"

namespace keyroute::gui {
namespace {

/// Chromium opens no longer URL.
constexpr std::size_t kLongestLink = 2 * limits::kMiB;

constexpr Settings::Direction kSave = Settings::Direction::Save;
constexpr Settings::Direction kRestore = Settings::Direction::Restore;

/// A link's names are shown, and offered when saving, so they must not lead to another folder.
std::string withoutFolder(std::string_view name) { return std::string(name.substr(name.find_last_of("/\\") + 1)); }

/// What there is to know of the document besides its texts.
struct DocumentFacts {
  TextEncoding encoding = TextEncoding::Utf8;
  std::string state;
  bool wasImported = false;
  std::string openedBroken;

  void bind(Settings settings) {
    settings.bindEnum("encoding", encoding, TextEncoding::Utf16BigEndian);
    settings.bind("state", state);
    settings.bind("imported", wasImported);
    settings.bind("openedBroken", openedBroken);
  }
};

void saveDocument(const Document& document, share::State& state) {
  state.fileName = document.name();
  state.document = document.text();
  if (const std::string_view opened = document.opened().file().document.text();
      document.hasLoaded() && opened != document.text()) {
    state.original = opened;
  }
  DocumentFacts{document.encoding(), document.stateName(), document.version().imported.has_value(),
                document.openedBroken() ? "yes" : ""}
      .bind({state.settings, "document", kSave});
}

void reopenDocument(Workspace& workspace, share::State& state) {
  Document& document = workspace.document;
  if (document.unsaved()) {
    workspace.notify({Tone::Caution, "Opened the link. Undo goes back to your unsaved changes"});
  }
  DocumentFacts facts;
  facts.bind({state.settings, "document", kRestore});
  const std::string name = withoutFolder(state.fileName);
  document.openText(name.empty() ? "routing.json" : name, "",
                    {state.original.value_or(state.document), facts.encoding});
  document.resume(state.document, facts.wasImported, !facts.openedBroken.empty());
  document.missState(withoutFolder(facts.state));
  state.settings.contains("unsaved") ? document.markUnsaved()
                                     : document.markSaved(document.version(), document.name(), "");
  workspace.topic = state.settings["topic"];
  workspace.capture = {};
  if (state.settings.contains("document.lost")) {
    workspace.notify(
        {Tone::Caution,
         fmt::format("The browser could not keep the latest text of {}. {}", document.name(),
                     document.hasLoaded() ? "This is the last version that loaded" : "Open the file again")});
  }
  if (contains(document.text(), kSecretPlaceholder)) {
    workspace.notify({Tone::Caution, fmt::format("Secrets are never kept in a link or in the browser, so they "
                                                 "read {} here. Put them back before you deploy this file",
                                                 kSecretPlaceholder)});
  }
}

/// An input never travels, but its name and its fingerprint do, so that nothing else is taken for it.
void bindDump(DumpSource& dump, Settings settings) {
  settings.bind("dump", dump.name);
  settings.bind("fingerprint", dump.fingerprint);
  settings.bind("isFile", dump.isFile);
  settings.bind("topic", dump.reading.topic);
  settings.bind("format", dump.reading.format);
  settings.bind("keyFormat", dump.reading.keys.format);
  settings.bind("schemaId", dump.reading.keys.schemaId);
  settings.bind("protobuf", dump.reading.keys.protobuf);
  dump.name = withoutFolder(dump.name);
}

void bindMetrics(ShownMetrics& metrics, Settings settings) {
  ShownMetrics kept = settings.restoring() ? ShownMetrics() : metrics;
  settings.bind("metrics", kept.name);
  settings.bind("metricsFingerprint", kept.fingerprint);
  if (!kept.name.empty() &&
      (kept.fingerprint.empty() ? kept.name != metrics.name : kept.fingerprint != metrics.fingerprint)) {
    metrics = {withoutFolder(kept.name), kept.fingerprint};
  }
}

void bindAudit(ShownAudit& audit, Settings settings) {
  using enum ShownAudit::Origin;
  std::string name = audit.name;
  bool isLive = audit.origin == Live;
  settings.bind("audit", name);
  settings.bind("auditIsLive", isLive);
  if (name != audit.name) {
    audit = name.empty() ? ShownAudit() : ShownAudit{isLive ? Live : Files, name};
  }
}

void restoreDump(Workspace& workspace, share::State& state) {
  DumpSource dump;
  bindDump(dump, {state.settings, "input", kRestore});
  const DumpSource& open = workspace.dumpSource;
  const bool aboutExample = state.view == "distribution" && state.settings.contains("input.dump");
  if (dump.name.empty() ? aboutExample : dump.fingerprint != open.fingerprint || !open.reopen || open.isExample) {
    workspace.dumpSource = std::move(dump);
    workspace.dump.reset();
  } else if (!dump.name.empty() && dump.reading != open.reading) {
    workspace.readDumpAs(dump.reading);
  }
}

/// A link may come from anywhere, and its command is there to be copied into a shell.
bool onlyReads(std::string_view command) {
  bool isQuoted = false;
  const auto isInert = [&](char letter) {
    isQuoted = isQuoted != (letter == '\'');
    return isQuoted || isAlphanumeric(letter, "' _@%+=:,./-");
  };
  const auto runs = [&](const std::string& name) { return command.starts_with("keyroute " + name + ' '); };
  return std::ranges::any_of(std::array{"assign", "find", "plan", "policy survey", "simulate"}, runs) &&
         isPrintable(command) && std::ranges::all_of(command, isInert) &&
         !containsAny(command, {"--save", "--capture"});
}

void bindAnswer(SharedAnswer& answer, Settings settings) {
  constexpr std::size_t kMostLines = 10'000;
  Brief& brief = answer.seen.brief;
  settings.bind("view", answer.view);
  settings.bind("question", answer.question);
  settings.bindEnum("tone", answer.tone, Tone::Fault);
  settings.bind("headline", brief.headline);
  settings.bind("command", brief.command);
  brief.command = onlyReads(brief.command) ? brief.command : "";
  std::size_t findings = brief.findings.size();
  std::size_t facts = brief.facts.size();
  settings.bind<std::size_t>("findings", findings, 0, kMostLines);
  settings.bind<std::size_t>("facts", facts, 0, kMostLines);
  brief.findings.resize(findings);
  brief.facts.resize(facts);
  answer.seen.percents.resize(facts);
  for (std::size_t i = 0; i < findings; ++i) {
    settings.bindEnum(fmt::format("severity{}", i), brief.findings[i].severity, Severity::Breaking);
    settings.bind(fmt::format("message{}", i), brief.findings[i].message);
    settings.bind(fmt::format("fix{}", i), brief.findings[i].fix);
  }
  for (std::size_t i = 0; i < facts; ++i) {
    settings.bind(fmt::format("fact{}", i), brief.facts[i]);
    settings.bind(fmt::format("percent{}", i), answer.seen.percents[i], 0, 100);
  }
}

/// Changes nothing unless the snapshot can be read.
Result<void> openSnapshot(Workspace& workspace, std::string_view view, share::State& state) {
  Result<share::Snapshot> snapshot = share::readSnapshot(state.snapshots[std::string(view)]);
  if (!snapshot || (view != "cluster" && (view != "distribution" || snapshot->report.topics.size() != 1))) {
    return fail(snapshot ? "it has figures for a view that this version lacks" : snapshot.error().message);
  }
  const std::string name = withoutFolder(state.settings[view == "cluster" ? "input.audit" : "input.dump"]);
  ShownAudit shown{ShownAudit::Origin::Snapshot, name.empty() ? "the example cluster" : name,
                   std::make_shared<const audit::Report>(std::move(snapshot->report))};
  const auto offerWayBack = [&](bool isOwn, const std::string& own, std::function<void()> back) {
    if (isOwn) {
      workspace.notify(
          {Tone::Neutral, "The link's snapshot is shown in place of " + own, {}, {{"Back to mine", std::move(back)}}});
    }
  };
  if (view == "cluster") {
    const ShownAudit own = std::exchange(workspace.audit, std::move(shown));
    offerWayBack(own.report && own.origin != ShownAudit::Origin::Example && own.origin != ShownAudit::Origin::Snapshot,
                 own.name, [&workspace, own] { workspace.audit = own; });
    return {};
  }
  const DumpSource own = std::exchange(workspace.dumpSource, {.audit = shown, .isFile = false});
  const auto dump = std::exchange(workspace.dump,
                                  std::make_shared<Dataset>(shown.report->topics.front(), std::move(snapshot->whatIf)));
  bindDump(workspace.dumpSource, {state.settings, "input", kRestore});
  workspace.dumpSource.name = shown.name;
  offerWayBack(dump && !own.isExample && !own.isSnapshot(), own.name, [&workspace, own, dump] {
    workspace.dumpSource = own;
    workspace.dump = dump;
  });
  return {};
}

}  // namespace

share::State App::stateOf(Scope scope) {
  const std::string& view = workspace_.view;
  const bool all = scope == Scope::AllViews;
  std::optional<SharedAnswer> answer = all ? workspace_.shared : answerToShare(workspace_, summary_);
  // Such an answer is all that the link is about. Only Autoscale's also follows from the routing file.
  const bool isAnswerAlone = !all && answer && answer->question.empty() && view != "autoscale";
  share::State state{.view = view,
                     .hasFile = all || view == "file" || (allViews()[viewIndex()].showsTable && !isAnswerAlone)};
  const Settings input(state.settings, "input", kSave);
  if (answer) {
    bindAnswer(*answer, {state.settings, "answer", kSave});
  }
  if (state.hasFile) {
    workspace_.document.loadTyped(true);
    saveDocument(workspace_.document, state);
    state.settings["topic"] = workspace_.topic;
  }
  if (all && workspace_.document.unsaved()) {
    state.settings["unsaved"] = "yes";
  }
  if (all || view == "distribution" || view == "autoscale") {
    DumpSource dump = workspace_.dumpSource;
    dump.name = dump.isExample ? "" : dump.name;
    bindDump(dump, input);
  }
  if (all || view == "autoscale") {
    bindMetrics(workspace_.metrics, input);
  }
  if (all || view == "cluster") {
    bindAudit(workspace_.audit, input);
  }
  if (all || (view == kConsumersView && !isAnswerAlone)) {
    workspace_.group.settings(input);
  }
  for (std::size_t i = 0; i < views_.size() && !isAnswerAlone; ++i) {
    const std::string_view id = allViews()[i].id;
    if (all || id == view) {
      Settings settings(state.settings, id, kSave);
      views_[i]->settings(settings);
    }
    // The user's own files can be opened again, but a link is gone from the address bar.
    const bool cameInLink =
        id == "cluster" ? workspace_.audit.origin == ShownAudit::Origin::Snapshot : workspace_.dumpSource.isSnapshot();
    if (auto snapshot = all && cameInLink ? views_[i]->snapshot(workspace_) : std::nullopt) {
      state.snapshots.emplace(id, share::writeSnapshot(std::move(*snapshot)));
    }
  }
  return state;
}

Result<void> App::restore(std::string_view link) {
  Result<share::State> state = share::decodeLink(link);
  KEYROUTE_RETURN_IF_ERROR(state);
  workspace_.notices.dropEarlier();
  const Settings input(state->settings, "input", kRestore);
  if (state->hasFile) {
    reopenDocument(workspace_, *state);
  }
  if (state->hasFile || state->snapshots.empty()) {
    bindAudit(workspace_.audit, input);
    bindMetrics(workspace_.metrics, input);
    restoreDump(workspace_, *state);
  }
  if (state->settings.contains("input.tables")) {
    workspace_.group.settings(input);
  }
  for (const std::string& view : keysOf(state->snapshots)) {
    const Result<void> opened = openSnapshot(workspace_, view, *state);
    if (!opened && !state->hasFile) {
      return opened;
    }
    opened.or_else([&](const Error& error) { workspace_.notifyOfFailure("keep the snapshot", error); });
  }
  for (std::size_t i = 0; i < views_.size(); ++i) {
    Settings settings(state->settings, allViews()[i].id, kRestore);
    views_[i]->settings(settings);
  }
  workspace_.show(state->view);
  if (state->settings.contains("answer.view")) {
    bindAnswer(workspace_.shared.emplace(), {state->settings, "answer", kRestore});
  }
  return {};
}

void App::openLink(std::string_view link) {
  restore(link).or_else([&](const Error& error) { workspace_.notifyOfFailure("open the link", error); });
}

App::Session App::session() {
  const Document& document = workspace_.document;
  share::State state = stateOf(Scope::AllViews);
  Result<std::string> encoded = share::encodeFragment(state);
  // A snapshot must not crowd out the user's own work.
  if (!state.snapshots.empty() && (!encoded || (document.unsaved() && encoded->size() > kLongestLink / 4))) {
    state.snapshots.clear();
    encoded = share::encodeFragment(state);
  }
  const bool whole = !document.unsaved() || (encoded && share::travelsWhole(document.text()));
  if (!encoded) {
    state.settings["document.lost"] = "yes";
  }
  if (!encoded && !document.loads() && document.hasLoaded()) {
    // Half-typed text with a secret in it cannot be stored, but the version before it can.
    state.document = document.file().document.text();
    encoded = share::encodeFragment(state);
  }
  if (!encoded) {
    encoded = share::encodeFragment({state.view, state.settings, state.fileName});
  }
  return {encoded.value_or(""), document.unsaved(), !whole || document.unsavedInHistory() || hasUnfinishedTyping()};
}

void App::restoreSession(std::string_view session) {
  static_cast<void>(restore(session));
  workspace_.document.forgetHistory();
}

void App::offerSession(const std::string& session) {
  const Result<share::State> state = share::decodeLink(session);
  if (!state || state->document == workspace_.document.text()) {
    return;
  }
  const auto discard = [this, session] { platform_.forgetSession(session); };
  const auto open = [this, session, discard] {
    openLink(session);
    discard();
  };
  workspace_.notify({.tone = Tone::Caution,
                     .text = "Another tab has unsaved changes to " + withoutFolder(state->fileName),
                     .actions = {{"Open them here", open}, {"Discard them", discard}},
                     .lasting = true});
}

void App::copyLink() {
  share::State state = stateOf(Scope::ViewInFront);
  Notice copied{Tone::Good, state.hasFile ? "Copied a link to this view and the routing file, without secrets or dumps"
                                          : "Copied a link to this view, without your files"};
  if (std::optional<share::Snapshot> snapshot = views_[viewIndex()]->snapshot(workspace_)) {
    if (!snapshot->whatIf) {
      snapshot->report = share::fitToLink(snapshot->report, state);
    }
    copied.text = "Copied a link with a snapshot of these figures, without keys";
    if (const std::string unlisted = audit::describeUnlisted(snapshot->report); !unlisted.empty()) {
      copied = {Tone::Caution, copied.text, {unlisted + " The HTML report has all."}};
    }
    state.snapshots[state.view] = share::writeSnapshot(std::move(*snapshot));
  }
  Result<std::string> encoded = share::encodeFragment(state);
  if (encoded && encoded->size() > kLongestLink) {
    encoded = fail(state.hasFile ? "the file is too large for a URL: send the file itself"
                                 : "the figures are too many for a URL: send the HTML report");
  } else if (encoded && encoded->size() > share::kUsableLinkBytes && !state.hasFile) {
    copied.tone = Tone::Caution;
    copied.details.push_back(fmt::format("It has {}, which a chat may cut short. If so, send the HTML report.",
                                         counted(encoded->size(), "character")));
  }
  if (!encoded) {
    workspace_.notifyOfFailure("make a link", encoded.error());
    return;
  }
  ImGui::SetClipboardText((platform_.playgroundUrl() + "#" + *encoded).c_str());
  workspace_.notify(std::move(copied));
}

}  // namespace keyroute::gui
