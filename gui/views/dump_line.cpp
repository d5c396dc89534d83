#include "gui/views/dump_line.hpp"

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>

#include "gui/views/reading_form.hpp"
#include "gui/widgets/marks.hpp"

namespace keyroute::gui {
namespace {

void drawAuditLine(Workspace& workspace, const ShownAudit& audit) {
  const DumpSource& source = workspace.dumpSource;
  const std::string topic = workspace.dump ? workspace.dump->judged().name() : source.reading.topic;
  if (source.isSnapshot()) {
    remark(Tone::Neutral, fmt::format("This is a snapshot of {} in {}, from a link.", inQuotes(topic), source.name),
           "It has the sender's figures as they were, and no keys or records.");
  } else {
    paragraph(fmt::format("The topic {} in {}.", inQuotes(topic), source.name), kMuted);
  }
  const bool isListed =
      workspace.audit.report && workspace.audit.name == audit.name && workspace.audit.origin == audit.origin;
  if (isListed && button("All topics", Icon::Left)) {
    workspace.view = "cluster";
  }
}

}  // namespace

void drawDumpLine(Workspace& workspace, const analysis::Report* report, bool& choosingReading) {
  const DumpSource& source = workspace.dumpSource;
  if (source.audit) {
    drawAuditLine(workspace, *source.audit);
    return;
  }
  if (source.isExample) {
    paragraph(
        fmt::format("{} is an example. Drop or paste your own dump anywhere: it stays on this machine.", source.name),
        kSmall);
    return;
  }
  choosingReading = choosingReading || report == nullptr || report->keyFormatHint;
  if (button("Read it as", choosingReading ? Icon::Down : Icon::Right, Emphasis::Quiet)) {
    choosingReading = !choosingReading;
  }
  std::string line = source.name;
  if (report != nullptr) {
    line += " · " + report->input.source + (report->topic.empty() ? "" : " · topic " + report->topic);
  }
  drawText(ImGui::GetItemRectMax() + ImVec2(8, -25), line, kSmall, Align::Left,
           roomAcross() - ImGui::GetItemRectSize().x - 8);
  if (choosingReading) {
    drawReadingForm(workspace);
  }
}

}  // namespace keyroute::gui
