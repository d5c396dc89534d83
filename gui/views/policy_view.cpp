#include <keyroute/autoscale/standing.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/routing/policy/fields.hpp>

#include "gui/views/cluster_form.hpp"
#include "gui/views/policy_cards.hpp"

namespace keyroute::gui {
namespace {

/// The command lists the rest.
constexpr std::size_t kListedRemarks = 5;

/// The rates at which segments merge, hold and split, on a logarithmic axis around the two thresholds.
void drawBand(const policy::Resolution& resolution, std::size_t metric) {
  const double merge = policy::asNumber(resolution[policy::mergeThreshold(metric)].value);
  const double split = policy::asNumber(resolution[policy::splitThreshold(metric)].value);
  const bool crossed = policy::thresholdsCross(resolution, metric);
  const bool nameAbove = roomAcross() < 480;
  ImRect band = reserve(nameAbove ? 48 : 24);
  drawText(band.Min + ImVec2(0, 2), policy::kMetricNames[metric], {Font::Body, crossed ? Ink::Fault : Ink::Text});
  band.Min += nameAbove ? ImVec2(0, 24) : ImVec2(104, 0);
  const auto decades = [](double rate) { return std::log10(std::clamp(rate, 0.1, 1e18)); };
  const auto reach = static_cast<float>(std::clamp((decades(split) - decades(merge)) / 8, -0.2, 0.22));
  const float mergeEnd = std::round(band.GetCenter().x - band.GetWidth() * reach);
  const float splitStart = std::round(band.GetCenter().x + band.GetWidth() * reach);
  fill(band, colour(Ink::Sunken), 4);
  fill({band.Min, ImVec2(mergeEnd, band.Max.y)}, colour(Ink::Partition, 0.18F), 4);
  fill({ImVec2(splitStart, band.Min.y), band.Max}, colour(Ink::Hot, 0.18F), 4);
  const ImRect between(std::min(mergeEnd, splitStart), band.Min.y, std::max(mergeEnd, splitStart), band.Max.y);
  if (crossed) {
    fill(between, colour(Ink::Fault));
    hatch(between, colour(Ink::Card, 0.3F));
    outline(band, colour(Ink::Fault), 4, 1.5F);
  }
  const std::string_view middle = crossed ? "crossed" : "holds";
  if (textWidth(middle, Font::Caption) < between.GetWidth() - 4) {
    drawText({between.GetCenter().x, band.Min.y + 3}, middle, {Font::Caption, crossed ? Ink::Card : Ink::Muted},
             Align::Centre);
  }
  drawText(band.Min + ImVec2(8, 3), "merge below " + shortNumber(merge), {Font::Caption, Ink::Partition});
  drawText(band.GetTR() + ImVec2(-8, 3), "split above " + shortNumber(split), {Font::Caption, Ink::Hot}, Align::Right);
  probe::item("band", policy::kMetricNames[metric], band, middle);
}

/// Blank text clears the field. The result is stored even if it breaks a rule: seeing that is what the view is for.
Result<void> assign(Document& document, const policyedit::Scope& scope, policy::Field field, std::string_view text) {
  policyedit::Assignment assignment{field};
  const Result<void> parsed =
      trim(text).empty()
          ? Result<void>()
          : policy::parseTypedValue(field, text).map([&](policy::Value value) { assignment.value = value; });
  return parsed.and_then([&] { return policyedit::assignFields(document.file(), scope, {&assignment, 1}); })
      .and_then([&](policyedit::Change change) { return document.change(std::move(change.bytes)); });
}

void drawTrial(const settings::Survey& survey) {
  const Card card("The change", "It is only tried here. These commands would make it.");
  for (const auto* list : {&survey.refused, &survey.invalidated, &survey.cautions}) {
    for (const auto& [scope, message, detail] : firstFew(*list, kListedRemarks)) {
      statement(list == &survey.cautions ? Tone::Caution : Tone::Fault,
                fmt::format("{} {}: {}", list == &survey.refused ? "Refused for" : "On", policyedit::describe(scope),
                            message),
                detail);
    }
  }
  const std::string commands = fmt::to_string(fmt::join(survey.commands, "\n"));
  paragraph(commands, kMono);
  probe::fact("commands", commands);
  if (!commands.empty()) {
    copyButton("Copy the commands", commands);
  }
  std::ranges::for_each(survey.commands, [](const std::string& command) { passOn("$ " + command); });
}

void drawProblems(const settings::Resolver& topic) {
  if (const std::vector<settings::Problem> problems = topic.problems(); !problems.empty()) {
    const Card card("Layers that conflict");
    for (const settings::Problem& problem : problems) {
      statement(toneOf(problem.severity), problem.detail,
                fmt::format("{}. {}", problem.message, sentence(problem.fix)));
    }
  }
}

class PolicyView final : public View {
 public:
  Summary draw(Workspace& workspace) override {
    drawSource(workspace);
    follow(workspace);
    // An edit replaces these in mid-frame. The copies keep alive what the frame points into.
    const routing::Table table = workspace.document.table();
    const std::shared_ptr<const settings::Survey> survey = survey_;
    const bool isCapture = workspace.capture.cluster != nullptr;
    std::string& selected = isCapture ? selected_ : workspace.topic;
    const PolicyTree::Node node = select(selected);
    constexpr float kBesideTreeWidth = 860;
    // A file's tree has a form below it, which must not move when a notice takes or frees room in the view.
    const float room = std::floor(isCapture ? ImGui::GetWindowHeight() - 100 : ImGui::GetIO().DisplaySize.y - 556);
    const float height = roomAcross() < kBesideTreeWidth ? 190 : std::clamp(room, 200.F, isCapture ? 2000.F : 460.F);
    Columns columns(nullptr, {roomAcross() > 1000 ? 272.F : 244.F, 1}, kBesideTreeWidth);
    {
      const Card card;
      const std::string before = selected;
      tree_.draw(*survey, isCapture ? std::hash<const void*>()(shown_.get()) : workspace.document.serial(), revision_,
                 selected, height);
      if (!isCapture && selected == before) {
        drawOutlineForm(workspace, node.top);
      }
    }
    columns.next();
    const settings::Resolver topic(survey->scopes(), node.topic, node.top);
    if (!tried_.empty()) {
      drawTrial(*survey);
    }
    // Below a cluster's long table, the problems would be out of sight.
    if (isCapture) {
      drawProblems(topic);
    }
    if (topic.family().system == settings::System::Autoscale) {
      const Card card("Thresholds",
                      "Per segment and second. Between merging and splitting there must be room to hold.");
      const policy::Resolution resolution = settings::autoscalePolicy(topic);
      for (std::size_t metric = 0; metric < policy::kMetricCount; ++metric) {
        drawBand(resolution, metric);
        space(-3);
      }
    }
    passOn(fmt::format("What is set for {}:", policyedit::describe(topic.scopeAt(topic.top()))));
    drawLayerTable(topic, [&](const settings::Scope& scope, const settings::Setting& setting, std::string_view text) {
      return isCapture ? tryChange(scope, setting, text)
                       : assign(workspace.document, scope, policy::findField(setting.name)->field, text);
    });
    if (!isCapture) {
      drawProblems(topic);
    }
    return isCapture ? summariseCapture(workspace, *survey) : summariseFile(workspace, topic);
  }

 private:
  void drawSource(Workspace& workspace) {
    {
      const Card card;
      if (const std::shared_ptr<const settings::Cluster> cluster = workspace.capture.cluster) {
        paragraph("The settings in " + workspace.capture.arguments, kSmall);
        for (const std::string& gap : firstFew(cluster->gaps, kListedRemarks)) {
          statement(Tone::Caution, "Not read: " + gap);
        }
        for (const std::string& note : firstFew(cluster->notes, kListedRemarks)) {
          statement(Tone::Neutral, note + ".");
        }
        if (!tried_.empty() && button("Take the change back")) {
          shown_.reset();
        }
        if (button("Close the capture")) {
          workspace.capture = {};
        }
      } else {
        paragraph(
            "The autoscale policy of the routing file. For retention, limits and quotas, paste or drop the output "
            "of kafka-configs --describe --all, or of keyroute policy survey --capture.",
            kSmall);
        drawRules(workspace.document.file().broker);
        if (workspace.document.isExample() && button("Start your own file", Icon::File)) {
          workspace.newFile();
        }
      }
      if (workspace.canConnect) {
        form_.offer();
      }
    }
    form_.draw(workspace);
  }

  void follow(const Workspace& workspace) {
    const std::shared_ptr<const settings::Cluster>& cluster =
        workspace.capture.cluster ? workspace.capture.cluster : ofFile_.get(workspace.document.revision(), [&] {
          return std::make_shared<const settings::Cluster>(settings::clusterOf(workspace.document.file()));
        });
    if (std::exchange(shown_, cluster) != cluster) {
      form_.close();
      static_cast<void>(runSurvey({}));
    }
  }

  Result<void> runSurvey(std::vector<std::string> changes) {
    return settings::survey(*shown_, changes).map([&](settings::Survey survey) {
      survey_ = std::make_shared<const settings::Survey>(std::move(survey));
      tried_ = std::move(changes);
      ++revision_;
    });
  }

  Result<void> tryChange(const settings::Scope& scope, const settings::Setting& setting, std::string_view text) {
    const std::string cell =
        fmt::format("{}:{}{}{}=", layerName(scope.layer), scope.name, scope.name.empty() ? "" : ":", setting.name);
    std::vector<std::string> changes = tried_;
    std::erase_if(changes, [&](const std::string& change) { return change.starts_with(cell); });
    changes.push_back(cell + std::string(trim(text).empty() ? "null" : trim(text)));
    return runSurvey(std::move(changes));
  }

  /// Where there is nothing of the chosen name, the most telling topic stands in.
  PolicyTree::Node select(std::string& selected) const {
    if (!PolicyTree::find(*shown_, selected)) {
      const std::vector<settings::Topic>& topics = shown_->topics;
      const auto active = std::ranges::min_element(topics, {}, &settings::Topic::isIdle);
      selected = active == topics.end() ? PolicyTree::kRoot : active->name;
      selected = survey_->findings.empty() ? selected : survey_->findings.front().topics.front()->name;
    }
    return PolicyTree::find(*shown_, selected).value();
  }

  [[nodiscard]] Summary summariseCapture(const Workspace& workspace, const settings::Survey& survey) const {
    std::string command = "keyroute policy survey " + workspace.capture.arguments;
    std::ranges::for_each(tried_, [&](const std::string& change) { command += " --set " + shellWord(change); });
    const Tone fine = survey.findings.empty() && survey.cautions.empty() ? Tone::Good : Tone::Caution;
    return {survey.foundFault() ? Tone::Fault : fine, survey.finding(), command, true};
  }

  [[nodiscard]] Summary summariseFile(const Workspace& workspace, const settings::Resolver& topic) const {
    const std::string subject = policyedit::describe(topic.scopeAt(topic.top()));
    const std::string command =
        topic.top() == Layer::Topic
            ? fmt::format("keyroute policy show {} {}", workspace.fileArgument(), shellWord(topic.topic().name))
            : "keyroute check " + workspace.fileArgument();
    const policy::Resolution resolution = settings::autoscalePolicy(topic);
    if (std::string why = autoscale::whyNotScaled(subject, resolution, !topic.topic().isIdle); !why.empty()) {
      return {resolution.valid() || topic.topic().isIdle ? Tone::Caution : Tone::Fault, std::move(why), command};
    }
    if (!survey_->findings.empty()) {
      return {Tone::Caution,
              fmt::format("The policy of {} is valid, but autoscaling is off for {}", subject,
                          survey_->findings.front().topicsInWords()),
              command};
    }
    std::vector<std::string> parts;
    for (const Layer layer : {Layer::Topic, Layer::Namespace, Layer::Defaults, Layer::BuiltIn}) {
      const auto setHere = [&](const settings::Setting& setting) { return topic[setting.name].source == layer; };
      if (const auto count = std::ranges::count_if(topic.family().settings, setHere); count > 0) {
        parts.push_back(fmt::format("{} from {}",
                                    parts.empty() ? counted(std::uint64_t(count), "field") : std::to_string(count),
                                    describeLayer(layer)));
      }
    }
    return {Tone::Good, fmt::format("The policy of {} is valid, with {}", subject, listInWords(parts)), command};
  }

  Memo<std::uint64_t, std::shared_ptr<const settings::Cluster>> ofFile_;
  std::shared_ptr<const settings::Cluster> shown_;
  std::shared_ptr<const settings::Survey> survey_;
  std::uint64_t revision_ = 0;
  std::vector<std::string> tried_;  ///< As `--set` takes them.
  std::string selected_;            ///< In a capture. The routing file's choice is shared with other views.
  PolicyTree tree_;
  ClusterForm form_{ClusterForm::Purpose::Settings};
};

}  // namespace

std::unique_ptr<View> createPolicyView() { return std::make_unique<PolicyView>(); }

}  // namespace keyroute::gui
