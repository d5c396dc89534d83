#include "gui/views/load_source.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>

#include "gui/app/dataset.hpp"

namespace keyroute::gui {
namespace {

constexpr std::uint32_t kLargestScalePercent = 1'000'000'000;
/// In the order of `traffic::ValueKind`.
constexpr std::array<std::string_view, 3> kValueKinds{"detect", "rate", "counter"};

void chooseName(Form& form, std::string_view caption, std::span<const std::string_view> names, std::size_t& chosen,
                float width) {
  chosen = form.choice(caption, names[chosen], {names.size(), [&](std::size_t i) { return ListRow{names[i]}; }}, width)
               .value_or(chosen);
}

}  // namespace

void LoadSource::draw(Form& form, const Workspace& workspace) {
  std::vector<ListRow> rows;
  for (const std::string_view shape : simulate::kShapeNames) {
    rows.push_back({shape, "a built-in shape"});
  }
  const auto nameOr = [](std::string_view name, std::string_view kindOfFile) {
    return name.empty() ? kindOfFile : name;
  };
  rows.push_back({"metrics", nameOr(workspace.metricsName, "a Prometheus or Grafana export")});
  rows.push_back({"dump", nameOr(workspace.dumpSource.name, "a dump's own keys and times")});
  if (const auto chosen = form.choice("Load", kind, {rows.size(), [&](std::size_t i) { return rows[i]; }}, 112)) {
    kind = rows[*chosen].text;
  }
  form.number("Scale, %", scalePercent, 1U, kLargestScalePercent, 76);
  if (kind == "metrics") {
    form.text("Series", series, {164, "name, or * for all"});
    chooseName(form, "Measures", policy::kMetricNames, measures, 136);
    chooseName(form, "Values", kValueKinds, values, 100);
  }
}

void LoadSource::settings(Settings& settings) {
  settings.bind("load", kind);
  settings.bind("scalePercent", scalePercent, 1U, kLargestScalePercent);
  settings.bind("series", series);
  settings.bind<std::size_t>("measures", measures, 0, policy::kMetricCount - 1);
  settings.bind<std::size_t>("values", values, 0, kValueKinds.size() - 1);
}

Result<simulate::Workload> LoadSource::workload(const Workspace& workspace, const simulate::Scenario& scenario) const {
  const simulate::Traffic traffic{.scale = scalePercent / 100.0};
  if (const auto* const shape = std::ranges::find(simulate::kShapeNames, kind); shape != simulate::kShapeNames.end()) {
    const auto shapeKind = static_cast<simulate::ShapeKind>(shape - simulate::kShapeNames.begin());
    return simulate::shapeWorkload(
        simulate::shapeFor(shapeKind, scenario.policy.policy(), scenario.graph.active().size()), traffic);
  }
  if (kind == "dump") {
    if (!workspace.dump || (workspace.dump->ready() && !workspace.dump->hasRecords())) {
      return fail("open a dump with timestamps to replay it");
    }
    if (!workspace.dump->recording()) {
      return fail(fmt::format("a dump of more than {} records is not replayed here: use the command below",
                              withCommas(Dataset::kMostRecorded)));
    }
    return workspace.dump->recording()->replay(traffic).map([&](simulate::Workload replayed) {
      replayed.description +=
          fmt::format(", from {}{}", workspace.dumpSource.isExample ? "the example " : "", workspace.dumpSource.name);
      return replayed;
    });
  }
  if (!workspace.metrics) {
    return fail("open a Prometheus range query's JSON or a Grafana CSV to replay it");
  }
  traffic::Selection selection{.values = static_cast<traffic::ValueKind>(values)};
  if (!series.empty()) {
    selection.names = {series};
  }
  return traffic::totalRate(workspace.metrics->data, selection)
      .and_then([&](traffic::RateCurve curve) -> Result<simulate::Workload> {
        return simulate::curveWorkload(std::move(curve), measures == 0 ? std::nullopt : std::optional(measures),
                                       traffic);
      });
}

std::string LoadSource::missingFile(const Workspace& workspace) const {
  if (kind == "dump" && !workspace.dump) {
    return workspace.dumpSource.name;
  }
  return kind == "metrics" && !workspace.metrics ? workspace.metricsName : "";
}

std::string LoadSource::options(const Workspace& workspace) const {
  std::string text = " --shape " + shellWord(kind);
  if (kind == "dump") {
    const DumpSource& source = workspace.dumpSource;
    const std::string& path = workspace.dump ? workspace.dump->name() : source.name;
    text = " --dump " + (path.empty() ? "DUMP" : shellWord(path)) + source.reading.commandOptions();
    if (source.topics.size() > 1 || !source.reading.topic.empty()) {
      text += " --dump-topic " + shellWord(source.reading.topic.empty() ? source.topics.front() : source.reading.topic);
    }
  } else if (kind == "metrics") {
    const std::string& path = workspace.metrics ? workspace.metrics->name : workspace.metricsName;
    text = " --metrics " + (path.empty() ? "EXPORT" : shellWord(path));
    text += series.empty() ? "" : " --series " + shellWord(series);
    text += measures == 0 ? "" : fmt::format(" --measures {}", policy::kMetricNames[measures]);
    text += values == 0 ? "" : fmt::format(" --values {}", kValueKinds[values]);
  }
  return scalePercent == 100 ? text : fmt::format("{} --scale {}", text, scalePercent / 100.0);
}

}  // namespace keyroute::gui
