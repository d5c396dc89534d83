#include <algorithm>
#include <chrono>
#include <memory>

#include <fmt/format.h>

#include <keyroute/base/date.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/time.hpp>
#include <keyroute/evidence/audit/merge.hpp>
#include <keyroute/evidence/audit/repair_list.hpp>
#include <keyroute/evidence/audit/run.hpp>
#include <keyroute/evidence/findings/audit_report.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/report/page.hpp>
#include <keyroute/evidence/report/prometheus.hpp>
#include <keyroute/evidence/report/redaction.hpp>
#include <keyroute/hosts/share/snapshot.hpp>

#include "cli/report/audit_report.hpp"
#include "cli/server/playground.hpp"
#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/saved_audits.hpp"
#include "cli/support/source_input.hpp"
#include "cli/support/terminal.hpp"
#include "cli/support/workspace.hpp"
#include "native/cluster/groups.hpp"
#include "native/output_file.hpp"

namespace keyroute::cli {
namespace {

struct AuditOptions {
  SourceInput input;
  std::vector<std::string> inputPaths;
  KeyOptions keys;
  audit::Options audit;
  std::vector<std::string> joins;
  std::optional<std::string> routingFile;
  std::optional<std::string> erased;
  std::optional<std::string> baseline;
  std::optional<audit::Grade> failOn;
  std::optional<std::string> html;
  std::optional<std::string> repairList;
  std::optional<std::string> suspects;
  std::optional<std::string> prometheus;
  std::size_t keyMemoryMiB = audit.keyBudgetBytes / limits::kMiB;
  /// The first option given that chooses or judges records, of which a saved audit has none.
  std::string needsRecords;
  bool skipsGroups = false;
  bool showsKeys = false;
  bool explains = false;
  bool opens = false;
  bool json = false;
};

std::int64_t millisecondsNow() {
  using std::chrono::system_clock;
  return std::chrono::duration_cast<std::chrono::milliseconds>(system_clock::now().time_since_epoch()).count();
}

Result<audit::Grade> parseFailingGrade(const std::string& name) {
  for (const audit::Grade grade : {audit::Grade::Note, audit::Grade::Warning, audit::Grade::Error}) {
    if (equalsIgnoringCase(name, audit::gradeName(grade))) {
      return grade;
    }
  }
  return fail(fmt::format("{} is no severity: give note, warning or error", inQuotes(name)));
}

Result<std::int64_t> parseSince(const std::string& text) {
  constexpr std::int64_t kEarliestMs = 100'000'000'000;  // In 1973. A smaller number is more likely seconds.
  if (const auto number = parseInteger<std::int64_t>(text); number >= kEarliestMs) {
    return *number;
  }
  if (const Result<std::int64_t> ago = parseDuration(text); ago && *ago > 0) {
    return millisecondsNow() - *ago;
  }
  if (const std::optional<std::int64_t> date =
          text.find('-') == std::string_view("2026").size() ? parseDate(text) : std::nullopt) {
    return *date;
  }
  return fail(fmt::format("{} is no time: give 24h, 2026-03-01T08:00Z or milliseconds since 1970", inQuotes(text)));
}

void refuseContradictions(const AuditOptions& options) {
  if (!options.input.isGiven()) {
    throw Failure("name dumps, log segments or a broker's folder, or a cluster with -b");
  }
  if (options.audit.hideKeys && (options.repairList || options.suspects || options.showsKeys)) {
    throw Failure("--no-keys cannot go with --repair-list, --suspects or --show-keys, which write keys");
  }
  if (options.repairList && !options.erased) {
    throw Failure(
        "--repair-list needs --erased FILE, because records alone cannot prove that a key is deleted. Write the "
        "suspects with --suspects FILE, keep those that your own records say are deleted, and give that file as "
        "--erased");
  }
  if (options.repairList && options.audit.patterns.empty()) {
    throw Failure("--repair-list needs --topic: a key that is erased from one topic may be a live row of another");
  }
  if (options.repairList && !options.joins.empty()) {
    throw Failure("--repair-list cannot go with --join, which reads topics that --topic does not name");
  }
}

audit::Report auditSources(AuditOptions& options) {
  audit::Options& settled = options.audit;
  settled.keyBudgetBytes = options.keyMemoryMiB * limits::kMiB;
  settled.listsSuspects = options.suspects.has_value();
  settled.joins = collect(options.joins, [](auto& join) { return orFail(audit::parseJoin(join), "--join"); });
  if (options.routingFile) {
    settled.file = std::make_shared<const config::RoutingFile>(openRoutingFile(*options.routingFile));
  }
  if (options.erased) {
    settled.erased = options.keys.readList(*options.erased);
    options.input.readWholeUnlessSampled();
  }
  audit::Run run(settled);
  SourceInput& input = options.input;
  input.collectTables(run.snapshot());
  const Findings remarks = input.read(run.sink(), run.tasks());
  // Groups are judged without records, so one shard does them all.
  const bool skipsGroups = options.skipsGroups || (settled.shard && settled.shard->index > 0);
  if (!skipsGroups && input.cluster().isGiven()) {
    native::readAllGroups(*input.cluster().makeClient(), run.snapshot());
  }
  Result<audit::Report> report = run.finish(remarks, skipsGroups);
  if (!report) {
    throw Failure(input.name() + ": " + report.error().message, input.name(), remarks);
  }
  return std::move(*report);
}

audit::Report auditOrMerge(AuditOptions& options) {
  std::vector<audit::SavedPart> parts = readSavedAudits(options.inputPaths);
  if (parts.empty()) {
    return auditSources(options);
  }
  if (!options.needsRecords.empty()) {
    throw Failure(options.needsRecords +
                  " needs records, and a saved audit has none: give it to the audit that reads them");
  }
  audit::Report merged = orFail(audit::merge(std::move(parts), audit::Reader::Command));
  return options.audit.hideKeys ? audit::withoutKeys(std::move(merged), audit::Reader::Command) : merged;
}

void openInPlayground(const audit::Report& report, const Playground& playground) {
  /// Linux passes 128 KiB in one argument to the browser.
  constexpr std::size_t kLongestAddress = 120'000;
  share::State state{.view = "cluster", .hasFile = false};
  state.snapshots[state.view] = share::writeSnapshot({share::fitToLink(report, state, kLongestAddress)});
  playground.serve("#" + orFail(share::encodeFragment(state), "--open"), Stream::Err);
}

Exit runAudit(AuditOptions& options) {
  std::vector<std::string> inputs = options.inputPaths;
  for (const auto& path : {options.erased, options.baseline, options.routingFile}) {
    inputs.insert(inputs.end(), path ? 1 : 0, path.value_or(""));
  }
  const auto claim = [&](sources::OutputKind kind, const char* option, const std::optional<std::string>& path) {
    auto file = path ? std::make_unique<native::OutputFile>(kind, option, *path, inputs) : nullptr;
    inputs.insert(inputs.end(), path ? 1 : 0, path.value_or(""));
    return file;
  };
  const auto write = [](native::OutputFile& file, std::string_view text, bool hasKeys) {
    file.write(text, hasKeys ? native::Readers::OwnerOnly : native::Readers::AsUsual);
    file.finish();
  };
  const auto repairList = claim(sources::OutputKind::RepairList, "--repair-list", options.repairList);
  const auto suspects = claim(sources::OutputKind::Suspects, "--suspects", options.suspects);
  const auto html = claim(sources::OutputKind::HtmlReport, "--html", options.html);
  const auto metrics = claim(sources::OutputKind::Metrics, "--prometheus", options.prometheus);
  refuseContradictions(options);
  const Playground playground{.open = true, .webRoot = options.opens ? Playground().folder() : ""};
  const std::optional<audit::Report> baseline =
      options.baseline ? std::optional(readSavedAudit(*options.baseline)) : std::nullopt;

  audit::Report report = auditOrMerge(options);
  if (baseline) {
    audit::compareWithBaseline(report, *baseline);
  }
  options.json ? audit::writeJson(report, printRaw) : printAudit(report, options.explains);
  if (html) {
    write(*html, audit::toHtml(report, options.showsKeys), options.showsKeys);
  }
  if (metrics) {
    write(*metrics, audit::toPrometheus(report, millisecondsNow() / 1000), false);
  }
  if (suspects) {
    const std::string list = audit::suspectList(report);
    write(*suspects, list, true);
    warn(fmt::format("{}: {} to check against your own records", *options.suspects,
                     counted(static_cast<std::uint64_t>(std::ranges::count(list, '\n')) - 1, "key")));
  }
  if (repairList) {
    const audit::RepairList list = orFail(audit::repairList(report, options.audit), "--repair-list");
    write(*repairList, list.lines, true);
    warn(fmt::format("{}: {}", *options.repairList, list.summary));
  }
  if (options.opens) {
    openInPlayground(report, playground);
  }
  return options.failOn && report.worst() >= *options.failOn ? Exit::Fault : Exit::Fine;
}

void addAuditChoices(CLI::App& app, AuditOptions& options) {
  audit::Options& audit = options.audit;
  addRepeatable(app, "--topic", audit.patterns, "PATTERN", "Only this topic; * stands for any text. May be repeated");
  addRepeatable(app, "--exclude", audit.excluded, "PATTERN", "Not this topic. May be repeated");
  addRepeatable(app, "--join", options.joins, "A,B", "Topics that must be co-partitioned. May be repeated");
  addParsed(app, "--since", "TIME", audit.sinceMs, parseSince, "Leave out older records: 24h, or a date and time");
  addParsed(app, "--shard", "I/N", audit.shard, audit::parseShard,
            "Only one of N sets of topics, from 0. Give the saved --json of all N as paths to merge them");
  app.add_option("--file", options.routingFile, "Compare counts, partitioners and joins with this routing file")
      ->type_name("ROUTING");
  app.add_option("--erased", options.erased,
                 "Find each live copy of these keys, which your own records say are deleted")
      ->type_name("FILE");
  app.add_flag("--dump-is-whole", audit.dumpsAreWhole, "For --erased: the dumps hold every record");
  app.add_flag("--no-groups", options.skipsGroups, "Leave consumer groups out");
}

void addAuditOutputs(CLI::App& app, AuditOptions& options) {
  const auto addFile = [&](const char* name, std::optional<std::string>& path, const char* help) {
    return app.add_option(name, path, help)->type_name("FILE");
  };
  addFile("--baseline", options.baseline,
          "An earlier --json. Its findings do not count for --fail-on unless they got worse");
  addParsed(app, "--fail-on", "SEVERITY", options.failOn, parseFailingGrade,
            "Exit with 1 on this severity or worse: note, warning or error");
  CLI::Option* const html =
      addFile("--html", options.html, "Also write the report as one self-contained page, with its keys numbered");
  app.add_flag("--show-keys", options.showsKeys, "Show keys in that page")->needs(html);
  app.add_flag("--no-keys", options.audit.hideKeys, "Number the keys in the JSON and the text too");
  addFile("--prometheus", options.prometheus, "Also write the result as metrics");
  addFile("--suspects", options.suspects, "Write the keys that look deleted and are live, for you to check");
  addFile("--repair-list", options.repairList, "Write a tombstone for each live copy of the --erased keys");
  app.add_flag("--open", options.opens, "Show the result in the playground, served on this machine only");
  addJsonFlag(app, options.json);
}

Action defineAudit(CLI::App& app) {
  const auto options = std::make_shared<AuditOptions>();
  const CLI::Option* const paths = options->input.addTo(app);
  addAuditChoices(app, *options);
  addEvidenceOptions(app, options->audit.by, options->keyMemoryMiB, options->explains);
  options->keys.addTo(app);
  options->input.encodeKeysWith(options->keys);
  addAuditOutputs(app, *options);
  return [options, paths, &app] {
    options->inputPaths = paths->results();
    for (const char* name :
         {"--topic", "--exclude", "--join", "--since", "--shard", "--file", "--erased", "--suspects", "--by", "-b"}) {
      options->needsRecords = options->needsRecords.empty() && app.count(name) > 0 ? name : options->needsRecords;
    }
    return runAudit(*options);
  };
}

const Command kAuditCommand{"audit", "Find the broken topics of a cluster or a broker's disk, and who broke them",
                            defineAudit};

}  // namespace
}  // namespace keyroute::cli
