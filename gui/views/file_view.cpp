#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/changes/check/report.hpp>
#include <keyroute/changes/diff/diff.hpp>

#include "gui/views/editor.hpp"
#include "gui/views/view.hpp"
#include "gui/widgets/controls.hpp"
#include "gui/widgets/marks.hpp"

namespace keyroute::gui {
namespace {

constexpr std::size_t kListedProblems = 100;

/// A finding that takes the cursor to its place when clicked.
void drawFindingLink(Workspace& workspace, const Finding& finding) {
  const std::string& message = finding.message;
  const std::string& fix = finding.fix;
  const float room = roomAcross() - 20;
  const float height = 44 + lineHeight(Font::Body) * static_cast<float>(wrapLines(message, Font::Body, room).size()) +
                       lineHeight(Font::Small) * static_cast<float>(wrapLines(fix, Font::Small, room).size());
  const Pressable area = pressable(finding.code, {roomAcross(), height}, severityName(finding.severity));
  const ImVec2 below = ImGui::GetCursorScreenPos();
  fill(area.rect, colour(Ink::Text, area.hovered ? 0.07F : 0.03F), 8);
  {
    const Region region(area.rect.Min + ImVec2(10, 9), area.rect.Max.x - 10);
    severityChip(finding.severity);
    const std::string place = finding.place.line > 0 ? fmt::format(" · line {}", finding.place.line) : "";
    drawText({area.rect.Max.x - 10, area.rect.Min.y + 10}, finding.code + place, kMonoSmall, Align::Right, room - 100);
    space(-3);
    paragraph(message);
    space(-6);
    paragraph(fix, kSmall);
  }
  moveTo(below);
  if (area.pressed && finding.place.line > 0) {
    workspace.showInFile(finding.place);
  }
}

void drawFindingsCard(Workspace& workspace, std::string_view title, const Findings& findings, std::string_view none,
                      float height) {
  constexpr float kCardChrome = 68;
  keepNaturalHeight();
  const Card card(title);
  if (ImGui::BeginChild(std::string(title).c_str(), {roomAcross(), std::max(40.F, height - kCardChrome)},
                        ImGuiChildFlags_None, ImGuiWindowFlags_NavFlattened)) {
    if (findings.empty()) {
      paragraph(none, kMuted);
    }
    for (std::size_t i = 0; i < std::min(findings.size(), kListedProblems); ++i) {
      ImGui::PushID(static_cast<int>(i));
      drawFindingLink(workspace, findings[i]);
      ImGui::PopID();
    }
    if (findings.size() > kListedProblems) {
      label(fmt::format("and {} more", withCommas(findings.size() - kListedProblems)), kSmall);
    }
  }
  ImGui::EndChild();
}

std::string_view baselineOf(const Document& document) {
  return document.openedBroken() ? "it first loaded" : "it was opened";
}

std::string_view noChanges(const Document& document) {
  if (!document.hasLoaded()) {
    return "Changes can be compared once the file loads.";
  }
  return document.openedBroken() ? "Nothing that affects routing. What you changed before that could not be compared."
                                 : "Nothing that affects routing has changed.";
}

Summary summariseFile(const Workspace& workspace) {
  const Document& document = workspace.document;
  const std::string problems = check::tally(document.findings(), "no problems");
  const std::string command = "keyroute check " + workspace.fileArgument();
  if (!document.loads()) {
    const Finding& first = document.findings().front();
    const std::string place = first.place.line > 0 ? fmt::format(". Line {}", first.place.line) : "";
    return {Tone::Fault, fmt::format("The file does not load, with {}{}: {}", problems, place, first.message), command};
  }
  const Findings& changes = document.changes();
  return {
      std::max(toneOf(document.findings()), toneOf(changes)),
      fmt::format("The file has {}{}", problems,
                  changes.empty() ? "" : fmt::format(". Since {}: {}", baselineOf(document), diff::summarise(changes))),
      command};
}

class FileView final : public View {
 public:
  Summary draw(Workspace& workspace) override {
    Document& document = workspace.document;
    if (const std::optional<Place> place = std::exchange(workspace.jump, {})) {
      editor_.jumpTo(document, *place);
    }
    const float height = std::max(360.F, std::floor(ImGui::GetContentRegionAvail().y) - kGap - 2);
    const auto drawFindings = [&](float tall) {
      drawFindingsCard(workspace, "Findings", document.findings(), "The file loads, and every check passes.", tall);
    };
    const auto drawChanges = [&](float tall) {
      drawFindingsCard(workspace, fmt::format("Changes since {}", baselineOf(document)), document.changes(),
                       noChanges(document), tall);
    };
    if (roomAcross() >= 1080) {
      Columns columns("file", {5, 2.3F});
      editor_.draw(document, height);
      columns.next();
      drawFindings(std::floor((height - kGap) / 2));
      drawChanges(std::floor((height - kGap) / 2));
    } else {
      const float lower = std::floor(height * 0.34F);
      editor_.draw(document, height - lower - kGap);
      space(8);
      Columns columns("findings", {1, 1});
      drawFindings(lower);
      columns.next();
      drawChanges(lower);
    }
    return summariseFile(workspace);
  }

 private:
  Editor editor_;
};

}  // namespace

std::unique_ptr<View> createFileView() { return std::make_unique<FileView>(); }

}  // namespace keyroute::gui
