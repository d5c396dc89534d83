
#include <keyroute/clients/limits.hpp>
#include <keyroute/evidence/assignment/assignment.hpp>
#include <keyroute/evidence/assignment/wording.hpp>
#include <keyroute/evidence/inputs/dump_file.hpp>

#include "gui/views/member_flow.hpp"
#include "gui/views/view.hpp"

namespace keyroute::gui {
namespace {

/// How many members read the example's topic, and any tables that show no group.
constexpr std::uint32_t kSupposedMembers = 4;

/// A what-if as the controls hold it. What is 0 or empty stays as it is.
struct GroupChange {
  std::uint32_t partitions = 0;
  std::uint32_t members = 0;
  std::string assignor;

  [[nodiscard]] assignment::Change asked() const {
    return {partitions > 0 ? std::optional(partitions) : std::nullopt,
            members > 0 ? std::optional(members) : std::nullopt, assignors::findAssignor(assignor).value_or(nullptr)};
  }
  friend bool operator==(const GroupChange&, const GroupChange&) = default;
};

/// All that the present distribution follows from.
struct GroupInputs {
  std::uint64_t revision = 0;
  std::string group;
  std::uint32_t supposedMembers = 0;

  friend bool operator==(const GroupInputs&, const GroupInputs&) = default;
};

/// A report with its picture, which points into it.
struct Examined {
  Result<assignment::Report> report;
  mutable Memo<std::string, MemberFlow> flow;
};

std::uint32_t largestCount(const assignment::Distribution& distribution) {
  std::uint32_t largest = 1;
  for (const assignors::Topic& topic : distribution.topics) {
    largest = std::max(largest, topic.partitions);
  }
  return largest;
}

Findings remarksOn(const ShownGroup& shown, const assignment::Report& report) {
  Findings remarks = shown.snapshot().remarks;
  for (const auto& [topic, keys] : shown.dumps()) {
    if (keys.isAssumed) {
      remarks.push_back({Severity::Note, "dump-assumed",
                         fmt::format("The dump {} is taken to be of {}", inQuotes(keys.dataset->name()), topic)});
    }
    if (const Findings warnings = dump::warnings(keys.dataset->report().input); !warnings.empty()) {
      // Their own words may quote a key, and this is passed on.
      remarks.push_back({Severity::Warning, "dump-warnings",
                         fmt::format("The dump of {} has {}", topic, counted(warnings.size(), "warning")),
                         "see Distribution, or the command's output"});
    }
  }
  remarks.insert(remarks.end(), report.remarks.begin(), report.remarks.end());
  return remarks;
}

/// Only a load that is known, whole and even is good news.
Tone toneOfBalance(const assignment::Report& report, const Findings& warnings) {
  const assignment::Distribution& judged = report.after ? *report.after : report.now;
  const bool isJudged =
      report.after ? report.verdict != assignment::Verdict::Incomplete : report.verdict == assignment::Verdict::Even;
  if (!isJudged || !judged.isEven() || !report.behind.empty() || !warnings.empty()) {
    return Tone::Caution;
  }
  return judged.measure == assignment::Measure::Partitions ? Tone::Neutral : Tone::Good;
}

/// The open files, each a button that closes it.
void drawGroupFiles(ShownGroup& shown) {
  for (std::size_t i = 0; i < shown.files().size(); ++i) {
    ImGui::PushID(static_cast<int>(i));
    if (button(shown.files()[i].source.name, Icon::Close, Emphasis::Quiet)) {
      shown.closeTable(i);
    }
    ImGui::PopID();
  }
  for (const std::string& topic : keysOf(shown.dumps())) {
    if (button("Keys of " + topic, Icon::Close, Emphasis::Quiet)) {
      shown.closeDump(topic);
    }
  }
}

class ConsumersView final : public View {
 public:
  Summary draw(Workspace& workspace) override {
    ShownGroup& shown = workspace.group;
    if (setFor_.follow(shown.fingerprint())) {
      change_ = {};
      inputs_ = {};
      filter_ = {};
      keyShared_ = createKeySharedView();
    }
    if (shown.files().empty() && !shown.awaited().empty()) {
      return askForTables(workspace);
    }
    if (!shown.snapshot().keyShared.empty()) {
      Summary summary = keyShared_->draw(workspace);
      drawGroupFiles(shown);
      return summary;
    }
    settleInputs(shown);
    const Examined& now = present_.get(inputs_, [&] { return examine(shown, {}); });
    const Result<assignment::Report>& present = now.report;
    drawControls(shown, present ? &*present : nullptr);
    const std::string command = commandFor(shown);
    if (!present) {
      return {Tone::Caution, present.error().message, command};
    }
    const Examined& after =
        change_.asked().empty() ? now : tried_.get({inputs_, change_}, [&] { return examine(shown, change_.asked()); });
    const Result<assignment::Report>& tried = after.report;
    const assignment::Report& report = tried ? *tried : *present;
    Findings notes = remarksOn(shown, report);
    Findings warnings = notes;
    std::erase_if(notes, [](const Finding& remark) { return remark.severity != Severity::Note; });
    std::erase_if(warnings, [](const Finding& remark) { return remark.severity == Severity::Note; });
    const std::optional<GroupChange> recommended = drawCauses(workspace, *present, warnings);
    drawFlows(now, tried ? after : now);
    drawNotes(report, notes);
    change_ = recommended.value_or(change_);
    if (!tried) {
      return {Tone::Fault, tried.error().message, command};
    }
    return {toneOfBalance(report, warnings),
            (shown.files().empty() ? "Example: " : "") +
                (report.after ? assignment::describeWhatIf(report) : assignment::headline(report)),
            command, !shown.files().empty()};
  }

  void settings(Settings& settings) override {
    settings.bind("setFor", setFor_.fingerprint);
    settings.bind("group", inputs_.group);
    settings.bind("supposedMembers", inputs_.supposedMembers, 0U, limits::kGroupMembers);
    settings.bind("partitions", change_.partitions, 0U, limits::kDumpPartitions);
    settings.bind("members", change_.members, 0U, limits::kGroupMembers);
    settings.bind("assignor", change_.assignor);
  }

 private:
  Summary askForTables(Workspace& workspace) {
    const std::string name = workspace.group.awaited().front();
    std::string command = workspace.group.command() + options(true);
    if (askForFile(workspace, name, "Show the example instead")) {
      workspace.group.clear();
    }
    return waitingFor(name, std::move(command));
  }

  void settleInputs(const ShownGroup& shown) {
    const auto& groups = shown.snapshot().groups;
    inputs_.revision = shown.revision();
    if (!groups.contains(inputs_.group)) {
      inputs_.group = groups.empty() ? "" : groups.begin()->first;
    }
    if (!groups.empty() || inputs_.supposedMembers == 0) {
      inputs_.supposedMembers = groups.empty() ? kSupposedMembers : 0;
    }
  }

  Examined examine(const ShownGroup& shown, const assignment::Change& change) {
    assignment::Question question{.group = inputs_.group, .change = change, .wantsRecommendation = change.empty()};
    if (inputs_.supposedMembers > 0) {
      question.memberCount = inputs_.supposedMembers;
    }
    assignment::Dumps dumps;
    for (const auto& [topic, keys] : shown.dumps()) {
      dumps[topic] = keys.dataset->analysis();
    }
    if (shown.files().empty()) {
      dumps[inputs::topicOfFile(example().name())] = example().analysis();
    }
    return {assignment::examine(question, shown.snapshot(), dumps)};
  }

  Dataset& example() {
    example_ = example_ ? example_ : exampleDump();
    while (!example_->ready() && example_->work()) {
    }
    return *example_;
  }

  void drawControls(ShownGroup& shown, const assignment::Report* report) {
    const Card card;
    {
      Form form;
      drawGroupChoice(form, shown);
      if (report != nullptr) {
        drawWhatIf(form, report->now);
      }
    }
    if (shown.files().empty()) {
      paragraph(fmt::format("An example: {} read {}. For your own group, paste or drop the output of "
                            "kafka-consumer-groups --describe, or of rpk group describe.",
                            counted(inputs_.supposedMembers, "member"), example().name()),
                kSmall);
      return;
    }
    drawGroupFiles(shown);
    if (!shown.awaited().empty()) {
      remark(Tone::Caution, fmt::format("This was made with {} too.", listSome(shown.awaited())));
    }
    if (inputs_.supposedMembers > 0) {
      remark(Tone::Caution, "These tables show no group, so its members are only supposed.",
             "Add the output of kafka-consumer-groups --describe for the real ones.");
    }
  }

  void drawGroupChoice(Form& form, const ShownGroup& shown) {
    const auto& groups = shown.snapshot().groups;
    if (groups.empty() && !shown.files().empty()) {
      form.number("Members now", inputs_.supposedMembers, 1U, limits::kGroupMembers);
    }
    if (groups.size() > 1 &&
        form.choice("Group", inputs_.group, choicesOf(groups, &tables::ByName<tables::GroupFacts>::value_type::first),
                    180)) {
      change_ = {};
    }
  }

  void drawWhatIf(Form& form, const assignment::Distribution& now) {
    const float width = std::clamp((roomAcross() - 310) / 2, std::min(230.F, roomAcross()), 420.F);
    const std::uint32_t largest = largestCount(now);
    const bool countsAgree =
        std::ranges::all_of(now.topics, [&](const auto& topic) { return topic.partitions == largest; });
    std::uint32_t partitions = change_.partitions > 0 ? change_.partitions : largest;
    if (form.range("Partitions", partitions, 1U, std::clamp(4 * largest, 48U, limits::kDumpPartitions),
                   limits::kDumpPartitions, width)) {
      change_.partitions = countsAgree && partitions == largest ? 0 : partitions;
    }
    const auto present = static_cast<std::uint32_t>(now.members.size());
    std::uint32_t members = change_.members > 0 ? change_.members : present;
    if (form.range("Members", members, std::min(present, 1U), std::clamp(4 * present, 24U, limits::kGroupMembers),
                   limits::kGroupMembers, width)) {
      change_.members = members == present ? 0 : members;
    }
    const std::span<const assignors::Assignor> all = assignors::allAssignors();
    const assignors::Assignor* const shown = assignors::findAssignor(change_.assignor).value_or(now.assignor);
    const auto row = [](const assignors::Assignor& each) {
      return ListRow{each.name, each.isExact() ? "exact" : "bounds"};
    };
    if (std::string name(shown != nullptr ? shown->name : "unknown");
        form.choice("Assignor", name, choicesOf(all, row), 190)) {
      change_.assignor = now.assignor != nullptr && name == now.assignor->name ? "" : name;
    }
    form.item("", buttonWidth("Reset"));
    if (button("Reset", Icon::None, Emphasis::Normal, change_ != GroupChange())) {
      change_ = {};
    }
  }

  /// Gives the recommendation if the user asks to see it.
  std::optional<GroupChange> drawCauses(Workspace& workspace, const assignment::Report& report,
                                        const Findings& warnings) const {
    if (warnings.empty() && report.causes.empty() && !report.recommendation) {
      return std::nullopt;
    }
    const Card card;
    findingList(warnings);
    if (std::ranges::count(warnings, "keys-unknown", &Finding::code) > 0 && button("Open a dump", Icon::Folder)) {
      workspace.wantsFiles = true;
    }
    for (assignment::Cause cause : report.causes) {
      remark(Tone::Neutral, assignment::describe(cause, report.now));
      cause.key = "key 1";
      passOn(assignment::describe(cause, report.now));
    }
    if (!report.recommendation) {
      return std::nullopt;
    }
    const std::optional<assignment::Change>& change = report.recommendation->change;
    if (!change) {
      statement(Tone::Caution, assignment::describeRecommendation(report));
      return std::nullopt;
    }
    const GroupChange recommended{change->partitions.value_or(0), change->members.value_or(0),
                                  std::string(change->assignor != nullptr ? change->assignor->name : "")};
    Columns columns("recommendation", {1, 101}, 520);
    statement(Tone::Good, assignment::describeRecommendation(report));
    columns.next();
    const bool pressed = button("Try it", Icon::Play, Emphasis::Normal, recommended != change_);
    return pressed ? std::optional(recommended) : std::nullopt;
  }

  void drawFlows(const Examined& now, const Examined& after) {
    const assignment::Report& present = *now.report;
    const assignment::Report& report = *after.report;
    if (std::max(present.now.members.size(), report.after ? report.after->members.size() : 0) >
        MemberFlow::kMostNamed) {
      filter_.draw("Find a member", "Find a member", 320);
    }
    const auto drawNow = [&] {
      const Card card("Now", assignment::describeBasis(present.now));
      now.flow.get(filter_.typed(), [&] { return MemberFlow(present.now, &present, filter_); }).draw("now");
      if (report.after) {
        paragraph(assignment::headline(present), kSmall);
        passOn(assignment::headline(present));
      }
    };
    if (!report.after) {
      drawNow();
      return;
    }
    Columns columns("before and after", {1, 1}, 760);
    drawNow();
    columns.next();
    const Card card("After", assignment::describeBasis(*report.after));
    after.flow.get(filter_.typed(), [&] { return MemberFlow(*report.after, nullptr, filter_); }).draw("after");
  }

  static void drawNotes(const assignment::Report& report, const Findings& notes) {
    const std::string offsets = assignment::describeOffsetsPartition(report);
    if (!notes.empty() || !offsets.empty()) {
      const Card card("Worth knowing");
      findingList(notes);
      paragraph(offsets, kMuted);
    }
  }

  [[nodiscard]] std::string options(bool namesGroup) const {
    std::string line = job::option("group", namesGroup ? inputs_.group : "");
    for (const auto& [option, count] : {std::pair("members", inputs_.supposedMembers),
                                        {"to-partitions", change_.partitions},
                                        {"to-members", change_.members}}) {
      line += count > 0 ? fmt::format(" --{} {}", option, count) : "";
    }
    return line + job::option("to-assignor", change_.assignor);
  }

  std::string commandFor(const ShownGroup& shown) {
    return shown.command() + (shown.files().empty() ? " " + example().name() : "") +
           options(shown.snapshot().groups.size() > 1);
  }

  GroupInputs inputs_;
  GroupChange change_;
  SetFor setFor_;
  Search filter_;
  std::unique_ptr<View> keyShared_ = createKeySharedView();
  std::shared_ptr<Dataset> example_;
  Memo<GroupInputs, Examined> present_;
  Memo<std::pair<GroupInputs, GroupChange>, Examined> tried_;
};

}  // namespace

std::unique_ptr<View> createConsumersView() { return std::make_unique<ConsumersView>(); }

}  // namespace keyroute::gui
