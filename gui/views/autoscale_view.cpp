#include <keyroute/autoscale/policyedit/edit.hpp>
#include <keyroute/autoscale/standing.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/routing/policy/fields.hpp>

#include "gui/views/autoscale_cards.hpp"

namespace keyroute::gui {
namespace {

/// Where the scrubber starts.
constexpr std::int64_t kFirstDecision = -1;

/// All that a pair of runs depends on.
struct RunInputs {
  std::uint64_t revision = 0;
  std::string topic;
  LoadSource load;
  std::shared_ptr<const traffic::Export> metrics;
  std::uint64_t dump = 0;
  std::uint32_t consumers = 0;
  /// The second policy is the first with these fields set on the topic.
  policy::Override rival;

  friend bool operator==(const RunInputs&, const RunInputs&) = default;
};

struct Runs {
  std::string load;
  std::vector<std::string> notes;
  simulate::Simulation first;
  RunClock clock;
  /// Why each policy does nothing, or empty.
  std::string firstIsOff;
  std::string secondIsOff;
  /// Unset for a policy that is not valid too, whose idleness would pass for a saving.
  std::optional<simulate::Simulation> second;
  bool secondIsInvalid = false;
};

std::string settingText(const policy::Override::Setting& setting) {
  return fmt::format("{}={}", policy::infoOf(setting.field).name, policy::formatValue(setting.value));
}

Result<Runs> simulateRuns(const Workspace& workspace, const config::Topic& topic, const RunInputs& inputs) {
  const config::RoutingFile& file = workspace.document.file();
  Result<simulate::Scenario> scenario = simulate::scenarioFor(file, topic);
  KEYROUTE_RETURN_IF_ERROR(scenario);
  scenario->graph = workspace.document.state().graphOf(topic);
  scenario->consumers = {{0, inputs.consumers}};
  const Result<simulate::Workload> workload = inputs.load.workload(workspace, *scenario);
  Result<simulate::Simulation> first =
      workload.and_then([&](const auto& load) { return simulate::run(*scenario, load); });
  if (!first || first->samples.empty()) {
    return fail(first ? "the load is too short to simulate" : first.error().message);
  }
  Runs runs{workload->description, workload->notes, std::move(*first), RunClock(*workload),
            autoscale::whyNotScaled(topic.displayName(), scenario->policy, true)};
  if (inputs.rival.empty()) {
    return runs;
  }
  policy::Override changed = topic.settings.autoScale;
  for (const policy::Override::Setting& setting : inputs.rival.settings()) {
    changed.set(setting.field, setting.value);
  }
  scenario->policy = policy::resolve(file.defaults.autoScale, file.namespaceOf(topic).settings.autoScale, changed);
  runs.secondIsOff = autoscale::whyNotScaled("the second policy", scenario->policy, true);
  if (!scenario->policy.valid()) {
    runs.secondIsInvalid = true;
    runs.secondIsOff = "The second policy is invalid, so it is not compared: " +
                       scenario->policy.explain(scenario->policy.violations.front());
    return runs;
  }
  return simulate::run(*scenario, *workload).map([&](simulate::Simulation second) {
    runs.second = std::move(second);
    return std::move(runs);
  });
}

void drawTotals(const Runs& runs, const Document& document, std::string_view topic) {
  const Card card("The run", sentence(runs.load));
  passOn(sentence(runs.load));
  showSegmentSource(document, topic);
  Table table({{"", 3},
               {runs.second ? "This policy" : "", 2, Align::Right},
               {runs.second ? "Second" : "", runs.second ? 2 : 0.01F, Align::Right}});
  using Run = const simulate::Simulation&;
  const auto row = [&](std::string_view name, std::string (*show)(Run)) {
    table.cell(name, kMuted);
    table.cell(show(runs.first), kStrong);
    table.cell(runs.second ? show(*runs.second) : "", kStrong);
    passOn(fmt::format("{}: {}{}", name, show(runs.first), runs.second ? ", against " + show(*runs.second) : ""));
  };
  row("Segments", [](Run run) { return fmt::format("{} to {}", run.totals.fewestSegments, run.totals.mostSegments); });
  row("Splits", [](Run run) { return withCommas(run.totals.splits); });
  row("Merges", [](Run run) { return withCommas(run.totals.merges); });
  if (document.file().broker.rules == policy::Rules::Pulsar5) {
    row("Rebucketings", [](Run run) { return withCommas(run.totals.rebuckets); });
    row("Entry buckets at the end", [](Run run) { return withCommas(bucketsAt(run, run.durationMs)); });
  }
  row("Over threshold", [](Run run) { return formatDuration(run.totals.overThresholdMs); });
  row("Segment-hours", [](Run run) { return fmt::format("{:.1f}", run.totals.segmentHours); });
}

void drawTraps(const Runs& runs) {
  const Card card("Traps");
  const auto list = [](const simulate::Simulation& run, const std::string& whose) {
    for (const simulate::Trap& trap : run.traps) {
      showFinding({Severity::Warning, "", whose + trap.message, trap.fix});
    }
  };
  list(runs.first, "");
  if (runs.first.traps.empty()) {
    statement(runs.firstIsOff.empty() ? Tone::Good : Tone::Caution,
              runs.firstIsOff.empty() ? "This policy falls into none of the known traps under this load."
                                      : sentence(runs.firstIsOff));
  }
  if (!runs.secondIsOff.empty()) {
    statement(runs.secondIsInvalid ? Tone::Fault : Tone::Caution, sentence(runs.secondIsOff));
  }
  if (runs.second) {
    list(*runs.second, "under the second policy, ");
  }
  for (const std::string& note : runs.notes) {
    statement(Tone::Neutral, sentence(note));
  }
}

Summary summariseRuns(const Runs& runs, std::string command) {
  if (runs.secondIsInvalid) {
    return {Tone::Fault, runs.secondIsOff, std::move(command)};
  }
  const bool sound = runs.first.traps.empty() && runs.firstIsOff.empty() && runs.secondIsOff.empty() &&
                     (!runs.second || runs.second->traps.empty());
  std::string finding = runs.second ? simulate::compare(runs.first, *runs.second) : runs.first.finding;
  // A policy that is off never acts, which would pass for a saving.
  for (const std::string& off : {runs.secondIsOff, runs.firstIsOff}) {
    finding = runs.second && !off.empty() ? sentence(off) + ' ' + finding : finding;
  }
  return {sound ? Tone::Good : Tone::Caution, finding, std::move(command)};
}

class AutoscaleView final : public View {
 public:
  Summary draw(Workspace& workspace) override {
    const routing::Table table = workspace.document.table();
    const std::vector<const config::Topic*>& topics = scalableTopics(workspace.document);
    if (topics.empty()) {
      const Card card;
      paragraph("Give a topic \"segments\" in the File view, or open one of the examples.", kMuted);
      return {Tone::Neutral, "This file has no scalable topic"};
    }
    const config::Topic* topic = table.file().findTopic(workspace.topic);
    topic = topic != nullptr && topic->segments ? topic : topics.front();
    const bool isOtherExport = setFor_.follow(workspace.metrics.fingerprint) || inputs_.load.kind != "metrics";
    if (workspace.metrics.data && workspace.metrics.data != inputs_.metrics && isOtherExport) {
      inputs_.load = {"metrics"};
    }
    drawControls(workspace, topics, *topic);

    inputs_.revision = workspace.document.revision();
    inputs_.topic = topic->fullName;
    inputs_.metrics = workspace.metrics.data;
    inputs_.dump = workspace.dump ? workspace.dump->serial() : 0;
    const std::string command = commandFor(workspace, *topic);
    if (workspace.document.stateMissing()) {
      return askForState(workspace, command);
    }
    if (const std::string missing = inputs_.load.missingFile(workspace); !missing.empty()) {
      askForFile(workspace, missing);
      return waitingFor(missing, command);
    }
    const Result<Runs>& runs = runs_.get(inputs_, [&] { return simulateRuns(workspace, *topic, inputs_); });
    if (!runs) {
      return {Tone::Caution, runs.error().message, command};
    }
    drawRuns(*runs, workspace.document);
    if (adopting_) {
      adoptRival(workspace, *topic, *runs);
    }
    Summary summary = summariseRuns(*runs, command);
    summary.isOfOwnInput =
        inputs_.load.kind == "metrics" || (inputs_.load.kind == "dump" && !workspace.dumpSource.isExample);
    return summary;
  }

  void settings(Settings& settings) override {
    inputs_.load.settings(settings);
    settings.bind("setFor", setFor_.fingerprint);
    settings.bind("consumers", inputs_.consumers, 0U, limits::kActiveSegments);
    settings.bind<std::int64_t>("timeMs", cursorMs_, kFirstDecision, keyroute::kNever);
    for (const policy::FieldInfo& info : policy::allFields()) {
      const std::optional<policy::Value> value = inputs_.rival.get(info.field);
      std::string text = value ? policy::formatValue(*value) : "";
      settings.bind(fmt::format("second.{}", info.name), text);
      const Result<policy::Value> parsed = policy::parseValue(info.field, text);
      inputs_.rival.set(info.field, parsed ? std::optional(*parsed) : std::nullopt);
    }
  }

 private:
  const std::vector<const config::Topic*>& scalableTopics(const Document& document) {
    return scalable_.get(document.revision(),
                         [&] { return collectIf(document.file().topics, &config::Topic::segments, kAddressOf); });
  }

  void drawControls(Workspace& workspace, const std::vector<const config::Topic*>& topics, const config::Topic& topic) {
    const Card card;
    {
      Form form;
      if (std::string name(topic.displayName());
          form.choice("Topic", name, choicesOf(topics, &config::Topic::displayName), 132)) {
        workspace.topic = workspace.document.file().findTopic(name)->fullName;
      }
      inputs_.load.draw(form, workspace);
      form.number("Consumers", inputs_.consumers, 0U, limits::kActiveSegments, 76);
      drawRivalFields(form, workspace.document.file().policyOf(topic),
                      policy::fieldsOf(workspace.document.file().broker.rules));
    }
    drawRules(workspace.document.file().broker);
    adopting_ = !inputs_.rival.empty() && button("Use the second policy");
    for (const policy::Override::Setting& setting : inputs_.rival.settings()) {
      if (button(settingText(setting), Icon::Close, Emphasis::Quiet)) {
        inputs_.rival.set(policy::Field(setting.field), std::nullopt);
        return;
      }
    }
  }

  void drawRivalFields(Form& form, const policy::Resolution& own, std::span<const policy::FieldInfo> fields) {
    form.choice("Compare: a second policy with", field_, choicesOf(fields, &policy::FieldInfo::name), 230);
    const policy::Field field = policy::findField(field_)->field;
    const auto accept = [&](const std::string& text) -> Result<void> {
      if (text.empty()) {
        inputs_.rival.set(field, std::nullopt);
        return {};
      }
      return policy::parseTypedValue(field, text).map([&](policy::Value value) { inputs_.rival.set(field, value); });
    };
    const std::optional<policy::Value> value = inputs_.rival.get(field);
    form.item("set to", 100);
    valueField("Second value", value ? policy::formatValue(*value) : "", accept,
               {100, policy::formatValue(own[field].value)});
  }

  void adoptRival(Workspace& workspace, const config::Topic& topic, const Runs& runs) {
    if (runs.secondIsInvalid) {
      workspace.notify({Tone::Fault, "The second policy is invalid, so the file is unchanged"});
      return;
    }
    const auto assignments = collect(inputs_.rival.settings(), [](const policy::Override::Setting& setting) {
      return policyedit::Assignment{setting.field, setting.value};
    });
    policyedit::assignFields(workspace.document.file(), {Layer::Topic, topic.fullName}, assignments)
        .and_then([&](policyedit::Change change) { return workspace.document.change(std::move(change.bytes)); })
        .map([&] { inputs_.rival = {}; })
        .or_else([&](const Error& error) { workspace.notifyOfFailure("use the second policy", error); });
  }

  void drawChart(const Runs& runs) {
    const Card card;
    if (cursorMs_ == kFirstDecision) {
      const auto first = std::ranges::find_if(runs.first.events, &simulate::Event::acted);
      cursorMs_ = first != runs.first.events.end() ? first->evaluation.timeMs : 0;
    }
    const float height = std::clamp(ImGui::GetIO().DisplaySize.y - 712, 300.F, 620.F);
    drawTimeline({&runs.first, runs.second ? &*runs.second : nullptr, inputs_.load.metric(), height, runs.clock},
                 cursorMs_);
    space(-6);
    const bool ofSecond = runs.second && decisions_.listsSecond();
    const simulate::Simulation& listed = ofSecond ? *runs.second : runs.first;
    const simulate::Event* event = listed.eventAt(cursorMs_);
    const std::uint64_t buckets = bucketsAt(listed, cursorMs_);
    paragraph(fmt::format("{} {}{}: {}", ofSecond ? "Under the second policy, at" : "At", runs.clock.moment(cursorMs_),
                          buckets > 0 ? ", with " + counted(buckets, "entry bucket") : "",
                          event != nullptr ? event->evaluation.explain() : "the first evaluation has not run yet"));
    legend({{"Load", Ink::Topic, Swatch::Line},
            {"A segment is over its threshold", Ink::Hot},
            {"Split", Ink::Hot, Swatch::Up},
            {"Merge", Ink::Partition, Swatch::Down},
            {runs.first.totals.rebuckets > 0 ? "Rebucketing" : "", Ink::Stream},
            {runs.second ? "Second policy" : "", Ink::Text, Swatch::Dashed}});
  }

  void drawRuns(const Runs& runs, const Document& document) {
    const simulate::Simulation* const second = runs.second ? &*runs.second : nullptr;
    if (roomAcross() >= 1300) {
      Columns columns(nullptr, {1, 380});
      drawChart(runs);
      decisions_.draw(runs.first, second, runs.clock, cursorMs_);
      columns.next();
      drawTotals(runs, document, inputs_.topic);
      drawTraps(runs);
      return;
    }
    drawChart(runs);
    decisions_.draw(runs.first, second, runs.clock, cursorMs_);
    Columns columns("run", {2, 3}, 700);
    drawTotals(runs, document, inputs_.topic);
    columns.next();
    drawTraps(runs);
  }

  [[nodiscard]] std::string commandFor(const Workspace& workspace, const config::Topic& topic) const {
    std::string line = fmt::format("keyroute simulate {} {}{}", workspace.fileArgument(),
                                   shellWord(topic.displayName()), inputs_.load.options(workspace));
    line += inputs_.consumers > 0 ? fmt::format(" --consumers {}", inputs_.consumers) : "";
    for (const policy::Override::Setting& setting : inputs_.rival.settings()) {
      line += " --compare " + settingText(setting);
    }
    return line;
  }

  RunInputs inputs_;
  /// The field of the second policy that is being set.
  std::string field_ = "maxSegments";
  SetFor setFor_;
  std::int64_t cursorMs_ = kFirstDecision;
  bool adopting_ = false;
  DecisionList decisions_;
  Memo<std::uint64_t, std::vector<const config::Topic*>> scalable_;
  Memo<RunInputs, Result<Runs>> runs_;
};

}  // namespace

std::unique_ptr<View> createAutoscaleView() { return std::make_unique<AutoscaleView>(); }

}  // namespace keyroute::gui
