#include <algorithm>
#include <memory>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <keyroute/base/json/write.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/clients/partition/report.hpp>
#include <keyroute/clients/senders/senders.hpp>

#include "cli/support/command.hpp"
#include "cli/support/dump_input.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"

namespace keyroute::cli {
namespace {

struct PartitionOptions {
  std::uint32_t partitions = 0;
  const partition::Partitioner* partitioner = nullptr;
  std::vector<std::string> keys;
  KeyOptions keyOptions;
  std::vector<std::uint32_t> seen;
  bool nullKey = false;
  bool list = false;
  bool explain = false;
  bool json = false;
};

void listPartitioners(bool asJson) {
  std::vector<Line> rows{headings({"name", "client", "setting", "hash"})};
  for (const partition::Partitioner& entry : partition::allPartitioners()) {
    if (asJson) {
      printJson(partition::toJson(entry));
    }
    rows.push_back({{entry.name, Style::Accent},
                    entry.client,
                    fmt::format("{}{}", entry.setting, entry.isDefault ? " (default)" : ""),
                    partition::describe(entry.formula)});
  }
  if (!asJson) {
    printTable(rows, {}, 0);
  }
}

std::vector<std::string> everyName(const partition::Agreement& group) {
  return collect(group.members, [](const partition::Agreement::Member& member) {
    return fmt::format("{}{}", member.partitioner->name, member.partitioner->isDefault ? "*" : "");
  });
}

/// Adds names to the last row's last cell, and goes on in new rows when that is full.
void addNames(std::span<const std::string> names, std::vector<Line>& rows) {
  constexpr std::size_t kRowWidth = 72;
  for (const std::string& name : names) {
    if (rows.back().back().text.size() + name.size() > kRowWidth) {
      rows.push_back({"", "", ""});
    }
    std::string& cell = rows.back().back().text;
    cell.append(cell.empty() ? "" : " ").append(name);
  }
}

void addAgreementRows(const partition::Agreement& group, std::string_view system, bool inFull,
                      std::vector<Line>& rows) {
  rows.push_back({{system, Style::Dim},
                  group.partition ? Span(std::to_string(*group.partition), Style::Accent) : Span("none", Style::Dim),
                  ""});
  addNames(inFull ? everyName(group) : partition::shortNames(group), rows);
}

/// Takes out the groups that hold no Kafka client's default, as `name=partition`.
std::vector<std::string> takeOptInGroups(std::vector<partition::Agreement>& groups) {
  std::vector<std::string> names;
  std::erase_if(groups, [&](const partition::Agreement& group) {
    const bool hasDefault =
        std::ranges::any_of(group.members, [](const auto& member) { return member.partitioner->isDefault; });
    if (hasDefault || !group.partition || group.system != partition::System::Kafka) {
      return false;
    }
    for (const partition::Agreement::Member& member : group.members) {
      names.push_back(fmt::format("{}={}", member.partitioner->name, *group.partition));
    }
    return true;
  });
  return names;
}

void addArithmeticRows(const partition::Agreement& group, std::uint32_t partitions, std::vector<Line>& rows) {
  std::vector<partition::Formula> shown;
  for (const auto& [partitioner, placement] : group.members) {
    if (std::ranges::find(shown, partitioner->formula) == shown.end()) {
      shown.push_back(partitioner->formula);
      const std::string arithmetic =
          partition::showReduction(partitioner->formula.reduction, placement.hash, partitions);
      rows.push_back({"", "", {fmt::format("{}: {}", hashName(partitioner->formula.hash), arithmetic), Style::Dim}});
    }
  }
}

void printEveryClient(const PartitionOptions& options, Key key) {
  std::vector<partition::Agreement> groups = partition::compareClients(key, options.partitions);
  printAnswer(partition::summarise(groups), {partition::explainKey(key)});
  printLine();
  std::vector<Line> rows;
  std::vector<std::string> optIn = options.explain ? std::vector<std::string>() : takeOptInGroups(groups);
  std::optional<partition::System> system;
  for (const partition::Agreement& group : groups) {
    if (!group.partition && !optIn.empty()) {
      rows.push_back({{std::exchange(system, group.system) ? "" : "Kafka", Style::Dim}, {"other", Style::Dim}, ""});
      addNames(std::exchange(optIn, {}), rows);
    }
    addAgreementRows(group, std::exchange(system, group.system) != group.system ? systemName(group.system) : "",
                     options.explain, rows);
    if (!group.partition) {
      rows.push_back({"", "", {partition::describe(group.members.front().placement.outcome), Style::Dim}});
    } else if (options.explain) {
      addArithmeticRows(group, options.partitions, rows);
    }
  }
  printTable(rows, "lr");
  printLine();
  printLine({{options.explain ? "  * the client's default"
                              : "  * the client's default; +N more settings with that formula, which --explain names",
              Style::Dim}});
}

void printSenders(const PartitionOptions& options, std::string_view key, std::span<const partition::Senders> all) {
  printAnswer(partition::summarise(all, options.partitions), {partition::explainKey(key)});
  printLine();
  std::vector<Line> rows;
  for (const partition::Senders& senders : all) {
    for (const partition::Agreement& group : senders.clients) {
      addAgreementRows(group, systemName(group.system), true, rows);
      if (options.explain) {
        addArithmeticRows(group, options.partitions, rows);
      }
    }
    for (const partition::NearMiss& miss : senders.nearMisses) {
      rows.push_back(
          {{"perhaps", Style::Dim}, {std::to_string(senders.partition), Style::Accent}, partition::describe(miss)});
    }
  }
  if (!rows.empty()) {
    printTable(rows, "lr");
    printLine();
  }
  printParagraph({partition::describeOddsOfOneKey(options.partitions), Style::Dim}, 2);
}

void answerWhoSent(const PartitionOptions& options) {
  if (options.keys.size() != 1) {
    throw Failure("--seen takes one key; for many, give `keyroute analyze` a CSV with the columns key and partition");
  }
  const std::string key = orFail(options.keyOptions.encode(options.keys.front()));
  std::vector<partition::Senders> all;
  for (const std::uint32_t seen : options.seen) {
    if (seen >= options.partitions) {
      throw Failure(fmt::format("--seen {}: with -n {}, the partitions are 0 to {}", seen, options.partitions,
                                options.partitions - 1));
    }
    if (std::ranges::count(all, seen, &partition::Senders::partition) == 0) {
      all.push_back(partition::findSenders(key, options.keyOptions.isPlainText() ? key : "", options.partitions, seen));
    }
  }
  if (options.json) {
    printJson(partition::toJson(key, options.partitions, all));
  } else {
    printSenders(options, key, all);
  }
}

/// Prints the answer for each key in turn: in full for an only key or on request, and else on one line.
class KeyPrinter {
 public:
  KeyPrinter(const PartitionOptions& options, bool onlyKey) : options_(options), inFull_(onlyKey || options.explain) {}

  void print(Key key) {
    const partition::Partitioner* const chosen = options_.partitioner;
    const std::uint32_t partitions = options_.partitions;
    const bool isFirst = std::exchange(isFirst_, false);
    if (options_.json) {
      printRaw(partition::toJsonLine(chosen, key, partitions, options_.explain));
    } else if (inFull_) {
      printRaw(isFirst ? "" : "\n");
      if (chosen == nullptr) {
        printEveryClient(options_, key);
      } else {
        printAnswer(partition::summarise(*chosen, partition::place(*chosen, key, partitions), partitions),
                    partition::explainFromKey(*chosen, key, partitions));
      }
    } else if (chosen == nullptr) {
      printCommonClients(key, isFirst);
    } else {
      const partition::Placement placement = partition::place(*chosen, key, partitions);
      const std::string whyNot =
          placement.partition() ? "" : fmt::format("  ({})", partition::whyNoPartition(*chosen, placement.outcome));
      printLine({{cell(placement, 0), Style::Accent}, keys::displayKey(key.value_or("")), {whyNot, Style::Dim}});
    }
  }

 private:
  [[nodiscard]] std::string cell(const partition::Placement& placement, std::size_t width) const {
    return fmt::format("{:>{}}  ", placement.partition() ? std::to_string(placement.reduced) : "none",
                       std::max(width, width_));
  }

  /// A column for each, and the key last, so that rows can be printed as they come.
  void printCommonClients(Key key, bool withHeadings) const {
    static const auto kClients = collect(
        partition::kCommonClients, [](std::string_view name) { return orFail(partition::findPartitioner(name)); });
    if (withHeadings) {
      printLine({{fmt::format("{:>{}}  key", fmt::join(partition::kCommonClients, "  "), width_), Style::Dim}});
    }
    std::string cells;
    for (std::size_t column = 0; column < kClients.size(); ++column) {
      cells +=
          cell(partition::place(*kClients[column], key, options_.partitions), partition::kCommonClients[column].size());
    }
    printLine({{cells, Style::Accent}, key ? Span(keys::displayKey(*key)) : Span("(null)", Style::Dim)});
  }

  const PartitionOptions& options_;
  bool inFull_;
  std::size_t width_ = std::max<std::size_t>(4, std::to_string(options_.partitions).size());
  bool isFirst_ = true;
};

/// A line that cannot be read ends the run, since a missing answer would shift all later ones against their keys.
void partitionInputLines(const PartitionOptions& options) {
  if (::isatty(STDIN_FILENO) == 1) {
    warn("reading keys, one a line; end with Ctrl-D");
  }
  KeyPrinter printer(options, false);
  DumpInput input;
  input.expectKeyLines();
  input.hideProgress();
  const dump::Summary summary = input.read("-", [&](std::span<const dump::Record> records) {
    for (const dump::Record& record : records) {
      if (record.key.value_or("").find('\r') != std::string_view::npos) {
        throw Failure(
            fmt::format("standard input:{}: a lone CR could be a line end or part of a key; end lines with LF, or give "
                        "the keys in hex",
                        record.line));
      }
      const Result<std::string> key = options.keyOptions.encode(record.key.value_or(""));
      if (!key || record.keyLost) {
        throw Failure(fmt::format("standard input:{}: {}", record.line,
                                  key ? "the key's bytes were lost when the list was saved" : key.error().message));
      }
      printer.print(*key);
    }
    flushOutput();
  });
  if (summary.brokenRows > 0) {
    throw Failure("standard input: some lines have no answer");
  }
}

Exit runPartition(const PartitionOptions& options) {
  if (options.list) {
    listPartitioners(options.json);
  } else if (options.partitions == 0) {
    throw Failure("give the topic's partition count with -n; see `keyroute partition --help`");
  } else if (!options.seen.empty()) {
    answerWhoSent(options);
  } else if (options.keys.empty() && !options.nullKey) {
    partitionInputLines(options);
  } else {
    KeyPrinter printer(options, options.keys.size() + (options.nullKey ? 1 : 0) == 1);
    for (const std::string& text : options.keys) {
      printer.print(orFail(options.keyOptions.encode(text)));
    }
    if (options.nullKey) {
      printer.print(std::nullopt);
    }
  }
  return Exit::Fine;
}

Action definePartition(CLI::App& app) {
  const auto options = std::make_shared<PartitionOptions>();
  // CLI11 hands a positional a further value only while it lacks one, so ask for more than can come.
  addVerbatim(
      app, "KEY", [options](std::string key) { options->keys.push_back(std::move(key)); },
      "Keys; without any, one a line from standard input. Put -- before a key that starts with -")
      ->expected(1 << 24, -1);
  app.add_option("-n,--partitions", options->partitions, "The topic's partition count")
      ->check(between(1, limits::kPartitions))
      ->type_name("N");
  addParsed(app, "-p,--partitioner", "NAME", options->partitioner, partition::findPartitioner,
            "A partitioner or a client; without it, all of them side by side");
  options->keyOptions.addTo(app);
  app.add_flag("--null", options->nullKey, "Also answer for a null key");
  app.add_option("--seen", options->seen, "Partitions where the key was found, as in 12,13: tell who sends it to each")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(between(0, limits::kPartitions))
      ->type_name("PARTITIONS")
      ->excludes("--partitioner", "--null");
  app.add_flag("--explain", options->explain, "Show the arithmetic for every answer");
  app.add_flag("--list", options->list, "List the partitioners");
  addJsonFlag(app, options->json);
  return [options] { return runPartition(*options); };
}

const Command kPartitionCommand{"partition", "Find a key's partition, in one client or in all", definePartition};

}  // namespace
}  // namespace keyroute::cli
