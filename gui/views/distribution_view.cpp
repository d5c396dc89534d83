
#include <keyroute/evidence/report/excerpt.hpp>
#include <keyroute/evidence/report/sentences.hpp>
#include <keyroute/evidence/report/wording.hpp>

#include "gui/views/distribution_cards.hpp"
#include "gui/views/passing_on.hpp"
#include "gui/widgets/assets.hpp"

namespace keyroute::gui {
namespace {

constexpr std::array<std::string_view, 3> kKeySources{"Dump", "Generator", "Keyless"};
constexpr std::size_t kFromDump = 0;
constexpr std::size_t kFromGenerator = 1;
constexpr std::size_t kKeyless = 2;

constexpr std::array<std::string_view, 3> kGeneratorKinds{"zipf", "uuid", "sequential"};
constexpr std::uint32_t kMostGenerated = 5'000'000;
constexpr std::uint32_t kGeneratedPartitions = 12;

/// What made-up keys are asked for.
struct GeneratorChoice {
  std::size_t kind = 0;
  std::uint32_t keys = 5000;
  std::uint32_t records = 100'000;
  std::uint32_t exponentPercent = 100;

  [[nodiscard]] std::string spec() const {
    return fmt::format("{}:keys={}{}", kGeneratorKinds[kind], keys,
                       kind == 0 ? fmt::format(",exponent={}", exponentPercent / 100.0) : "");
  }
  friend bool operator==(const GeneratorChoice&, const GeneratorChoice&) = default;
};

constexpr std::size_t kLeadingFindings = 3;
constexpr std::size_t kListedFindings = 12;

/// What is said of a dump or of an audit's topic.
struct Judgement {
  std::shared_ptr<const audit::Report> excerpt;
  Findings leading;  ///< The worst few that call for action.
  Findings rest;
  Tone tone = Tone::Neutral;
};

Judgement judge(const Dataset& dataset, const audit::Report* audit) {
  Judgement judgement{std::make_shared<const audit::Report>(audit::excerptOf(dataset.judged(), audit))};
  Findings all = audit::findingsOfExcerpt(*judgement.excerpt);
  const Tone ofVerdict = dataset.report().verdict == analysis::Verdict::OneHash ? Tone::Good : Tone::Neutral;
  judgement.tone = toneOf(all) > Tone::Good ? toneOf(all) : ofVerdict;
  for (Finding& finding : all) {
    const bool leads = finding.severity != Severity::Note && judgement.leading.size() < kLeadingFindings;
    (leads ? judgement.leading : judgement.rest).push_back(std::move(finding));
  }
  return judgement;
}

/// A list of keys has no partitions to move from: the controls only say how to place it.
bool isUnplaced(const analysis::Report& report) { return report.perPartition.empty() && !report.current; }

/// A list of keys is placed with `analyze -n`, which takes fewer than a what-if does.
std::uint32_t mostPartitions(const analysis::Report* report) {
  return report != nullptr && isUnplaced(*report) ? limits::kDumpPartitions : limits::kProjectedPartitions;
}

std::string headlineAssuming(analysis::Report report, analysis::Scheme scheme) {
  report.current = scheme;
  return analysis::headline(report);
}

class DistributionView final : public View {
 public:
  Summary draw(Workspace& workspace) override {
    followDump(workspace);
    const std::shared_ptr<Dataset> dataset = source_ == kFromDump ? dumpOrExample(workspace) : generatedKeys(workspace);
    const bool ready = dataset && dataset->ready();
    // On a phone the controls would push the fix a screen away from the finding.
    const bool leads = ready && source_ == kFromDump;
    if (leads && isSmallWindow()) {
      drawLead(workspace, *dataset);
    }
    {
      const Card card;
      {
        // A snapshot has no keys to place anew, so a touch could only lose it.
        const Disabled disabled(leads && workspace.dumpSource.isSnapshot());
        Form form;
        if (form.segments("Keys from", kKeySources, source_)) {
          resetWhatIf();
          return {};
        }
        if (source_ == kKeyless) {
          race_.drawControls(form);
        } else {
          drawWhatIfControls(form, ready ? &dataset->report() : nullptr);
        }
      }
      drawSourceLine(workspace, dataset.get());
    }
    if (source_ == kKeyless) {
      return race_.draw();
    }
    if (source_ == kFromDump && !dataset) {
      return askForDump(workspace);
    }
    if (!ready) {
      requestFrameIn(0.2);
      return {Tone::Neutral, "Counting the keys"};
    }
    if (leads && !isSmallWindow()) {
      drawLead(workspace, *dataset);
    }
    Summary summary = drawAnalysis(workspace, *dataset);
    if (source_ == kFromDump) {
      const DumpSource& source = workspace.dumpSource;
      if (source.isExample || source.isSnapshot()) {
        summary.finding = (source.isExample ? "Example: " : "Snapshot: ") + summary.finding;
      }
      summary.report = judgementOf(workspace, *dataset).excerpt;
      summary.briefOf = audit::briefOfExcerpt;
      summary.isWhatIf = asksWhatIf();
    }
    return summary;
  }

  std::optional<share::Snapshot> snapshot(const Workspace& workspace) override {
    const DumpSource& source = workspace.dumpSource;
    const std::shared_ptr<Dataset>& dataset = workspace.dump;
    // Everyone has the example dump.
    if (source_ != kFromDump || !dataset || !dataset->ready() || (source.isExample && !source.audit)) {
      return std::nullopt;
    }
    const Result<WhatIf>* const whatIf = whatIfOf(*dataset);
    return share::Snapshot{audit::worstOf(*judgementOf(workspace, *dataset).excerpt, kListedFindings),
                           whatIf != nullptr && *whatIf ? (*whatIf)->projection : dataset->givenWhatIf()};
  }

  void settings(Settings& settings) override {
    settings.bind<std::size_t>("source", source_, 0, kKeySources.size() - 1);
    settings.bind("setFor", setFor_.fingerprint);
    settings.bind("client", clientName_);
    settings.bind("partitions", partitions_, 0U, limits::kProjectedPartitions);
    settings.bind<std::size_t>("generator", generator_.kind, 0, kGeneratorKinds.size() - 1);
    settings.bind("keys", generator_.keys, 1U, kMostGenerated);
    settings.bind("records", generator_.records, 1U, kMostGenerated);
    settings.bind("exponentPercent", generator_.exponentPercent, 0U, 300U);
    settings.bind("byHash", byHash_);
    race_.settings(settings);
  }

 private:
  void resetWhatIf() {
    clientName_.clear();
    partitions_ = 0;
  }

  /// A dump that was just opened comes to the front as it is, unless the what-if was set for it.
  void followDump(const Workspace& workspace) {
    const DumpSource& source = workspace.dumpSource;
    const bool isExample = source.name.empty() || (source.isExample && !source.audit);
    const bool isNew =
        workspace.dump && std::exchange(shownSerial_, workspace.dump->serial()) != workspace.dump->serial();
    const bool hasNoWhatIf = source.isSnapshot() && workspace.dump && !workspace.dump->givenWhatIf();
    if (setFor_.follow(isExample ? "example" : source.fingerprint) ||
        (isNew && (source_ != kFromDump || hasNoWhatIf))) {
      resetWhatIf();
      choosingReading_ = false;
    }
    source_ = isNew ? kFromDump : source_;
    choosingReading_ = choosingReading_ || (isNew && source.topics.size() > 1);
  }

  /// The example stands in only until the user has named a dump. Null while theirs is not there.
  std::shared_ptr<Dataset> dumpOrExample(Workspace& workspace) {
    if (workspace.dumpSource.name.empty()) {
      workspace.dump = exampleDump();
      const job::Request files{.paths = {workspace.dump->name()}, .text = std::string(embeddedDumps().front().bytes)};
      workspace.dumpSource = {
          .name = files.name(), .files = std::make_shared<const job::Request>(files), .isExample = true};
      shownSerial_ = workspace.dump->serial();
    }
    return workspace.dump;
  }

  Summary askForDump(Workspace& workspace) {
    const DumpSource source = workspace.dumpSource;
    std::string command = source.command(whatIfOptions());
    if (source.reopen) {
      if (button("Read it again")) {
        workspace.readDumpAs(source.reading);
      }
      return {Tone::Neutral,
              fmt::format("There are no figures until {} has been read in the way chosen here", source.name),
              std::move(command)};
    }
    if (askForFile(workspace, source.name, "Show the example instead")) {
      workspace.dumpSource = {};
    }
    return waitingFor(source.name, std::move(command));
  }

  std::shared_ptr<Dataset> generatedKeys(Workspace& workspace) {
    if (source_ == kFromGenerator && generated_ != generator_) {
      generated_ = generator_;
      Result<generate::KeyGenerator> keys =
          generate::parseKeySpec(generator_.spec()).and_then(generate::KeyGenerator::create);
      workspace.generated =
          keys ? std::make_shared<Dataset>(std::move(*keys), generator_.records, kGeneratedPartitions) : nullptr;
      requestFrames();
    }
    return workspace.generated;
  }

  [[nodiscard]] bool asksWhatIf() const { return !clientName_.empty() || partitions_ != 0; }

  /// What the dump shows, with the user's changes.
  [[nodiscard]] analysis::Scheme scheme(const analysis::Report* report) const {
    analysis::Scheme chosen{&partition::defaultPartitioner(), kGeneratedPartitions};
    if (report != nullptr) {
      chosen = report->current.value_or(
          analysis::Scheme{chosen.partitioner, report->partitions > 0 ? report->partitions : chosen.partitions});
    }
    return {
        clientName_.empty() ? chosen.partitioner : partition::findPartitioner(clientName_).value_or(chosen.partitioner),
        partitions_ != 0 ? std::min(partitions_, mostPartitions(report)) : chosen.partitions};
  }

  void drawWhatIfControls(Form& form, const analysis::Report* report) {
    analysis::Scheme shown = scheme(report);
    const std::uint32_t reach = std::clamp(report != nullptr ? 4 * report->partitions : 0, 48U, mostPartitions(report));
    const std::span<const partition::Partitioner> clients = partition::allPartitioners();
    const auto row = [](const partition::Partitioner& each) { return ListRow{each.name, each.client}; };
    if (std::string name(shown.partitioner->name); form.choice("Client", name, choicesOf(clients, row), 190)) {
      clientName_ = name;
    }
    if (form.range("Partitions", shown.partitions, 1U, reach, mostPartitions(report), form.allBut(526))) {
      partitions_ = report != nullptr && shown.partitions == report->partitions ? 0 : shown.partitions;
    }
    form.item("", buttonWidth("Reset"));
    if (button("Reset", Icon::None, Emphasis::Normal, asksWhatIf())) {
      resetWhatIf();
    }
  }

  void drawSourceLine(Workspace& workspace, Dataset* dataset) {
    if (source_ == kFromGenerator) {
      Form form;
      form.segments("Kind", kGeneratorKinds, generator_.kind);
      form.number("Distinct keys", generator_.keys, 1U, kMostGenerated);
      form.number("Records", generator_.records, 1U, kMostGenerated);
      if (generator_.kind == 0) {
        form.range("Zipf exponent, in hundredths", generator_.exponentPercent, 0U, 200U, 300U, 260);
      }
    } else if (source_ == kFromDump && (dataset == nullptr || dataset->ready())) {
      drawDumpLine(workspace, dataset != nullptr ? &dataset->report() : nullptr, choosingReading_);
    }
  }

  const Judgement& judgementOf(const Workspace& workspace, const Dataset& dataset) {
    const std::optional<ShownAudit>& audit = workspace.dumpSource.audit;
    const bool isOfAudit = audit && &dataset == workspace.dump.get();
    return judgement_.get(dataset.serial(), [&] { return judge(dataset, isOfAudit ? audit->report.get() : nullptr); });
  }

  /// The fixes, and the rows to repair.
  void drawLead(Workspace& workspace, const Dataset& dataset) {
    const Findings& leading = judgementOf(workspace, dataset).leading;
    const std::optional<analysis::Compaction>& rows = dataset.judged().analysis.compaction;
    const auto drawFixes = [&] {
      const Card card("What to do");
      findingsToPassOn(workspace, "finding", dataset.judged().name(), leading, kLeadingFindings);
    };
    if (rows && leading.empty()) {
      undeleted_.draw(workspace, dataset, *rows);
    } else if (rows) {
      Columns columns("lead", {4, 3}, 760);
      drawFixes();
      columns.next();
      undeleted_.draw(workspace, dataset, *rows);
    } else if (!leading.empty()) {
      drawFixes();
    }
  }

  /// Null unless one is asked for, or needed to place a list of keys.
  const Result<WhatIf>* whatIfOf(Dataset& dataset) {
    const analysis::Report& report = dataset.report();
    const analysis::Scheme to = scheme(&report);
    const bool unplaced = isUnplaced(report);
    if (!unplaced && !asksWhatIf()) {
      return nullptr;
    }
    return &whatIf_.get({dataset.serial(), to}, [&] {
      return dataset.project(to, unplaced ? std::optional(to) : std::nullopt).map([&](analysis::Projection projection) {
        return chartProjection(std::move(projection), report);
      });
    });
  }

  Summary drawAnalysis(Workspace& workspace, Dataset& dataset) {
    const analysis::Report& report = dataset.report();
    const analysis::Scheme to = scheme(&report);
    const bool unplaced = isUnplaced(report);
    const Result<WhatIf>* const projected = whatIfOf(dataset);
    const WhatIf* whatIf = projected != nullptr && *projected ? &**projected : nullptr;
    const Judgement& judgement = judgementOf(workspace, dataset);
    const AsFound& found = found_.get(dataset.serial(), [&] { return chartReport(report); });
    drawCharts(report, found, whatIf);
    if (source_ == kFromDump && whatIf != nullptr && !unplaced && to.partitioner->system == partition::System::Kafka) {
      const std::string client(clientName_.empty() && report.current ? "" : to.partitioner->name);
      drawAnswer(workspace, "What it would break, and the safe steps", workspace.dumpSource.files,
                 {dataset.judged().name(), partitions_, client});
    }
    if (report.perSlice.size() > 1) {
      drawTimeCard(report, found.writers, found.moments);
    }
    drawLists(workspace, dataset, whatIf != nullptr ? &whatIf->projection : nullptr, judgement);

    const std::string command = commandFor(workspace, dataset, to);
    if (projected != nullptr && !*projected && asksWhatIf()) {
      return {Tone::Fault, projected->error().message, command};
    }
    if (whatIf != nullptr && !unplaced) {
      return {whatIf->projection.moved.records > 0 ? Tone::Caution : Tone::Good,
              analysis::describe(whatIf->projection, report), command};
    }
    return {judgement.tone, unplaced && whatIf != nullptr ? headlineAssuming(report, to) : analysis::headline(report),
            command};
  }

  /// What the input holds comes first, and a what-if stands beside it.
  void drawCharts(const analysis::Report& report, const AsFound& found, const WhatIf* whatIf) {
    if (whatIf == nullptr || isUnplaced(report)) {
      Columns columns("bars", {4, 3}, 760);
      if (whatIf != nullptr) {
        drawComputedCard("Records by partition", report, *whatIf, 0);
      } else {
        drawFoundCard(report, found, byHash_, 0);
      }
      columns.next();
      drawProducersCard(report, found, byHash_);
      return;
    }
    {
      const std::uint64_t top = std::max(found.records.most(), whatIf->records.most());
      Columns columns("what if", {1, 1}, 760);
      drawFoundCard(report, found, byHash_, top);
      columns.next();
      drawComputedCard("What if", report, *whatIf, top);
    }
    Columns columns("moves", {1, 1}, 760);
    drawProducersCard(report, found, byHash_);
    columns.next();
    drawMovesCard(report, *whatIf);
  }

  void drawLists(Workspace& workspace, Dataset& dataset, const analysis::Projection* projection,
                 const Judgement& judgement) {
    if (source_ != kFromDump) {
      hotKeys_.draw(workspace, dataset, projection);
      return;
    }
    {
      Columns columns("keys", {1, 1}, 760);
      hotKeys_.draw(workspace, dataset, projection);
      columns.next();
      splitKeys_.draw(workspace, dataset, projection);
    }
    const std::string unlisted = audit::describeUnlisted(*judgement.excerpt);
    if (judgement.rest.empty() && unlisted.empty() && !judgement.leading.empty()) {
      return;
    }
    const Card card("Worth knowing", unlisted);
    findingsToPassOn(workspace, "remark", dataset.judged().name(), judgement.rest, kListedFindings);
    if (judgement.rest.empty() && unlisted.empty()) {
      remark(Tone::Good, "The records read cleanly, and nothing else stands out.");
    }
  }

  [[nodiscard]] std::string whatIfOptions() const {
    return (partitions_ == 0 ? "" : fmt::format(" --to-partitions {}", partitions_)) +
           job::option("to-partitioner", clientName_);
  }

  [[nodiscard]] std::string commandFor(const Workspace& workspace, Dataset& dataset, analysis::Scheme to) const {
    const analysis::Report& report = dataset.report();
    const bool clientAssumed = clientName_.empty() && asksWhatIf() && !report.current;
    const std::string options =
        isUnplaced(report) ? fmt::format(" -n {} -p {}", to.partitions, to.partitioner->name)
                           : whatIfOptions() + job::option("to-partitioner", clientAssumed ? to.partitioner->name : "");
    return source_ == kFromDump ? workspace.dumpSource.command(options)
                                : fmt::format("keyroute analyze --generate {} --records {} -n {}{}", generator_.spec(),
                                              generator_.records, kGeneratedPartitions, options);
  }

  SetFor setFor_;
  std::size_t source_ = kFromDump;
  /// The what-if. Empty and 0 follow the dump.
  std::string clientName_;
  std::uint32_t partitions_ = 0;
  GeneratorChoice generator_;
  std::optional<GeneratorChoice> generated_;
  std::uint64_t shownSerial_ = 0;
  bool choosingReading_ = false;
  bool byHash_ = false;
  UndeletedCard undeleted_;
  KeyList hotKeys_{KeyList::Kind::Hot};
  KeyList splitKeys_{KeyList::Kind::Split};
  KeylessRace race_;
  Memo<std::pair<std::uint64_t, analysis::Scheme>, Result<WhatIf>> whatIf_;
  Memo<std::uint64_t, Judgement> judgement_;
  Memo<std::uint64_t, AsFound> found_;
};

}  // namespace

std::unique_ptr<View> createDistributionView() { return std::make_unique<DistributionView>(); }

}  // namespace keyroute::gui
