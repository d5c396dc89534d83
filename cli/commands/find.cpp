#include <keyroute/evidence/audit/find.hpp>

#include <memory>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/write.hpp>
#include <keyroute/base/numbers.hpp>

#include "cli/report/analysis_report.hpp"
#include "cli/support/command.hpp"
#include "cli/support/options.hpp"
#include "cli/support/source_input.hpp"
#include "cli/support/terminal.hpp"
#include "native/cluster/groups.hpp"

namespace keyroute::cli {
namespace {

struct FindOptions {
  SourceInput input;
  std::vector<std::string> patterns;
  std::vector<std::string> keys;
  std::optional<std::string> keyFile;
  KeyOptions encoding;
  bool skipsGroups = false;
  bool json = false;
};

std::string describeConsumers(const search::TopicPlace& found) {
  std::vector<std::string> consumers;
  for (const auto& [group, member, consumed] : found.consumers) {
    const std::string_view state = consumed == true ? ", consumed" : ", not yet consumed";
    consumers.push_back(fmt::format("{}: {}{}", group, member.empty() ? "no member" : member, consumed ? state : ""));
  }
  return fmt::to_string(fmt::join(consumers, "; "));
}

void printPlaces(const std::string& key, std::span<const search::TopicPlace> places) {
  printLine();
  printLine({{inQuotes(keys::displayKey(key)), Style::Bold}, places.empty() ? ": not found" : ""});
  std::vector<Line> rows(places.empty() ? 0 : 1,
                         headings({"topic", "partition", "records", "offsets", "last is", "written by", "groups"}));
  for (const search::TopicPlace& found : places) {
    const search::Place& place = found.place;
    const auto number = [](const auto& value) { return value ? std::to_string(*value) : "?"; };
    rows.push_back(
        {found.topic + (place.match.isExact ? "" : ", as " + keys::displayKey(place.bytes)),
         number(place.partition),
         withCommas(place.records),
         (place.firstOffset == place.lastOffset ? "" : number(place.firstOffset) + " to ") + number(place.lastOffset),
         {place.live ? "a value" : "a tombstone", place.live ? Style::Plain : Style::Dim},
         search::nameWriter(place),
         describeConsumers(found)});
  }
  printTable(rows, "lrrr");
}

Exit runFind(FindOptions& options) {
  if (options.keys.empty() && !options.keyFile) {
    throw Failure("name a key with --key, or a file of them with --keys");
  }
  const auto keys = options.keyFile ? options.encoding.readList(*options.keyFile)
                                    : std::make_shared<const search::KeyList>(orFail(
                                          search::KeyList::of(options.keys, options.encoding.encoder()), "--key"));
  search::Finder finder(keys, options.patterns);
  tables::Snapshot groups;
  SourceInput& input = options.input;
  input.collectTables(groups);
  input.readWholeUnlessSampled();
  const Findings remarks = input.read(finder.sink(), finder.tasks());
  if (!options.skipsGroups && input.cluster().isGiven()) {
    native::readAllGroups(*input.cluster().makeClient(), groups);
  }
  const search::Found found = orFail(finder.finish(groups, remarks), input.name());
  if (options.json) {
    printJson(search::toJson(found));
    return Exit::Fine;
  }
  printParagraph({search::headline(found), Style::Bold});
  for (const Finding& finding : found.findings) {
    printRemark(finding, 0);
  }
  for (std::size_t i = 0; i < found.places.size(); ++i) {
    printPlaces(keys->keys()[i], found.places[i]);
  }
  return Exit::Fine;
}

Action defineFind(CLI::App& app) {
  const auto options = std::make_shared<FindOptions>();
  options->input.addTo(app);
  addRepeatable(app, "--topic", options->patterns, "PATTERN",
                "Only this topic; * stands for any text. May be repeated");
  CLI::Option* const key =
      addVerbatim(
          app, "--key", [&keys = options->keys](std::string text) { keys.push_back(std::move(text)); },
          "A key to look for. May be repeated")
          ->type_name("KEY");
  app.add_option("--keys", options->keyFile, "A file of them, one a line")->type_name("FILE")->excludes(key);
  options->encoding.addTo(app);
  app.add_flag("--no-groups", options->skipsGroups, "Leave a cluster's consumer groups out");
  addJsonFlag(app, options->json);
  return [options] { return runFind(*options); };
}

const Command kFindCommand{"find", "Look on every partition for where some keys really are", defineFind};

}  // namespace
}  // namespace keyroute::cli
