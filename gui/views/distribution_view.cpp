#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/evidence/analysis/wording.hpp>

#include "gui/app/dataset.hpp"
#include "gui/views/dump_cards.hpp"
#include "gui/views/keyless_race.hpp"
#include "gui/views/view.hpp"
#include "gui/widgets/assets.hpp"
#include "gui/widgets/marks.hpp"
#include "gui/widgets/pace.hpp"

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

std::shared_ptr<Dataset> exampleDump() {
  const Asset& example = embeddedDumps().front();
  auto dataset = std::make_shared<Dataset>(std::string(example.name));
  std::ignore = dataset->feed(example.bytes).and_then([&] { return dataset->finish(); });
  return dataset;
}

/// A list of keys has no partitions to move from: the controls only say how to place it.
bool isUnplaced(const analysis::Report& report) { return report.perPartition.empty() && !report.current; }

std::string headlineAssuming(analysis::Report report, analysis::Scheme scheme) {
  report.current = scheme;
  return analysis::headline(report);
}

class DistributionView final : public View {
 public:
  Summary draw(Workspace& workspace) override {
    followDump(workspace);
    const std::shared_ptr<Dataset> dataset = source_ == kFromDump ? workspace.dump : generatedKeys(workspace);
    const bool ready = dataset && dataset->ready();
    {
      const Card card;
      {
        Form form;
        if (form.segments("Keys from", kKeySources, source_)) {
          resetWhatIf();
          return {};
        }
        if (source_ == kKeyless) {
          race_.drawControls(form);
        } else {
          drawWhatIfControls(form, ready ? &dataset->analysis().report() : nullptr);
        }
      }
      drawSourceLine(dataset.get());
    }
    if (source_ == kKeyless) {
      return race_.draw();
    }
    if (!ready) {
      requestFrameIn(0.2);
      return {Tone::Neutral, "Counting the keys"};
    }
    return drawAnalysis(*dataset);
  }

  void settings(Settings& settings) override {
    settings.bind<std::size_t>("source", source_, 0, kKeySources.size() - 1);
    settings.bind("client", clientName_);
    settings.bind("partitions", partitions_, 0U, limits::kProjectedPartitions);
    settings.bind<std::size_t>("generator", generator_.kind, 0, kGeneratorKinds.size() - 1);
    settings.bind("keys", generator_.keys, 1U, kMostGenerated);
    settings.bind("records", generator_.records, 1U, kMostGenerated);
    settings.bind("exponentPercent", generator_.exponentPercent, 0U, 300U);
    race_.settings(settings);
  }

 private:
  void resetWhatIf() {
    clientName_.clear();
    partitions_ = 0;
  }

  /// A dump that was just opened comes to the front as it is. Until there is one, the example stands in.
  void followDump(Workspace& workspace) {
    if (!workspace.dump) {
      workspace.dump = exampleDump();
      exampleSerial_ = shownSerial_ = workspace.dump->serial();
    } else if (shownSerial_ != workspace.dump->serial()) {
      shownSerial_ = workspace.dump->serial();
      source_ = kFromDump;
      resetWhatIf();
    }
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
        partitions_ != 0 ? partitions_ : chosen.partitions};
  }

  void drawWhatIfControls(Form& form, const analysis::Report* report) {
    analysis::Scheme shown = scheme(report);
    const std::uint32_t reach =
        std::clamp(report != nullptr ? 4 * report->partitions : 0, 48U, limits::kProjectedPartitions);
    if (form.partitioner("Client", shown.partitioner, 190)) {
      clientName_ = shown.partitioner->name;
    }
    if (form.range("Partitions", shown.partitions, 1U, reach, limits::kProjectedPartitions, form.allBut(526))) {
      partitions_ = shown.partitions;
    }
    form.item("", buttonWidth("Reset"));
    ImGui::BeginDisabled(!asksWhatIf());
    if (button("Reset")) {
      resetWhatIf();
    }
    ImGui::EndDisabled();
  }

  void drawSourceLine(Dataset* dataset) {
    if (source_ == kFromGenerator) {
      Form form;
      form.segments("Kind", kGeneratorKinds, generator_.kind);
      form.number("Distinct keys", generator_.keys, 1U, kMostGenerated);
      form.number("Records", generator_.records, 1U, kMostGenerated);
      if (generator_.kind == 0) {
        form.range("Zipf exponent, in hundredths", generator_.exponentPercent, 0U, 200U, 300U, 260);
      }
    } else if (source_ == kFromDump && dataset != nullptr && dataset->ready()) {
      const std::string& name = dataset->name();
      const analysis::Report& report = dataset->analysis().report();
      label(dataset->serial() == exampleSerial_
                ? fmt::format("{} is an example. Drop or paste your own dump anywhere: it stays on this machine.", name)
                : fmt::format("{} · {}{}", name.substr(name.rfind('/') + 1), report.input.source,
                              report.topic.empty() ? "" : " · topic " + report.topic),
            kSmall);
      // Broken rows and lost keys bear on every figure below, so they come first.
      if (const Findings warnings = dump::warnings(report.input); !warnings.empty()) {
        findingList(warnings, 3);
      }
    }
  }

  Summary drawAnalysis(Dataset& dataset) {
    const analysis::Report& report = dataset.analysis().report();
    const analysis::Scheme to = scheme(&report);
    const bool unplaced = isUnplaced(report);
    const Result<WhatIf>& projected = whatIf_.get({dataset.serial(), to}, [&] {
      return dataset.analysis()
          .project(to, unplaced ? std::optional(to) : std::nullopt)
          .map([&](analysis::Projection projection) { return chartProjection(std::move(projection), report); });
    });
    // Where no client is known, computed bars would be a guess until the user names one.
    const bool computed = projected && (asksWhatIf() || report.current || report.perPartition.empty());
    const WhatIf* whatIf = computed ? &*projected : nullptr;
    const Findings& findings = findings_.get(dataset.serial(), [&] { return analysis::findings(report); });
    const BarValues& found = found_.get(dataset.serial(), [&] { return BarValues(recordsAsFound(report)); });
    drawCards(report, found, whatIf, findings);

    const std::string command = commandFor(dataset, to);
    if (asksWhatIf() && !projected) {
      return {Tone::Fault, projected.error().message, command};
    }
    if (asksWhatIf() && !unplaced) {
      return {projected->projection.moved.records > 0 ? Tone::Caution : Tone::Good,
              analysis::describe(projected->projection, report), command};
    }
    const Tone tone = report.verdict == analysis::Verdict::OneProducer ? Tone::Good : Tone::Neutral;
    return {toneOf(findings) > Tone::Good ? toneOf(findings) : tone,
            unplaced ? headlineAssuming(report, to) : analysis::headline(report), command};
  }

  void drawCards(const analysis::Report& report, const BarValues& found, const WhatIf* whatIf,
                 const Findings& findings) const {
    const bool fromDump = source_ == kFromDump;
    const bool showsMoves = whatIf != nullptr && !isUnplaced(report);
    const bool movesFirst = showsMoves && (asksWhatIf() || !fromDump);
    {
      Columns columns("bars", {4, 3}, 760);
      drawBarsCard(report, found, whatIf);
      columns.next();
      if (movesFirst) {
        drawMovesCard(report, *whatIf);
      } else {
        drawProducersCard(report);
      }
    }
    if (!fromDump) {
      drawHotKeysCard(report, whatIf);
      return;
    }
    {
      Columns columns("keys", {4, 3}, 760);
      drawHotKeysCard(report, whatIf);
      columns.next();
      if (movesFirst) {
        drawProducersCard(report);
      } else if (showsMoves) {
        drawMovesCard(report, *whatIf);
      }
    }
    Columns columns("split", {4, 3}, 760);
    {
      const Card card("Worth knowing");
      findingList(findings, 12);
      if (findings.empty()) {
        remark(Tone::Good, "The dump read cleanly, and nothing else stands out.");
      }
    }
    columns.next();
    drawSplitKeysCard(report);
  }

  [[nodiscard]] std::string commandFor(Dataset& dataset, analysis::Scheme to) const {
    std::string line = source_ == kFromDump ? "keyroute analyze " + shellWord(dataset.name())
                                            : fmt::format("keyroute analyze --generate {} --records {} -n {}",
                                                          generator_.spec(), generator_.records, kGeneratedPartitions);
    const analysis::Report& report = dataset.analysis().report();
    if (isUnplaced(report)) {
      return fmt::format("{} -n {} -p {}", line, to.partitions, to.partitioner->name);
    }
    if (partitions_ != 0) {
      line += fmt::format(" --to-partitions {}", to.partitions);
    }
    if (!clientName_.empty() || (asksWhatIf() && !report.current)) {
      line += fmt::format(" --to-partitioner {}", to.partitioner->name);
    }
    return line;
  }

  std::size_t source_ = kFromDump;
  /// The what-if. Empty and 0 follow the dump.
  std::string clientName_;
  std::uint32_t partitions_ = 0;
  GeneratorChoice generator_;
  std::optional<GeneratorChoice> generated_;
  std::uint64_t shownSerial_ = 0;
  std::uint64_t exampleSerial_ = 0;
  KeylessRace race_;
  Memo<std::pair<std::uint64_t, analysis::Scheme>, Result<WhatIf>> whatIf_;
  Memo<std::uint64_t, Findings> findings_;
  Memo<std::uint64_t, BarValues> found_;
};

}  // namespace

std::unique_ptr<View> createDistributionView() { return std::make_unique<DistributionView>(); }

}  // namespace keyroute::gui
