#include <keyroute/hosts/pulsar/sample.hpp>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <keyroute/base/date.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/clients/wire/cursor.hpp>
#include <keyroute/evidence/pulsar/offsets.hpp>
#include <keyroute/hosts/limits.hpp>

namespace keyroute::pulsar {
namespace {

/// A ledger's entries are numbered from 0.
struct Ledger {
  std::int64_t id = 0;
  std::int64_t entries = 0;
};

std::vector<Ledger> ledgersOf(json::Node stats) {
  // The open ledger's own count stays 0 until it is closed.
  const auto [openLedger, lastEntry] = splitOnce(stats["lastConfirmedEntry"].string().value_or(""), ':');
  std::vector<Ledger> ledgers;
  for (const json::Node node : stats["ledgers"]) {
    const std::int64_t id = node["ledgerId"].integer().value_or(0);
    const std::int64_t entries = parseInteger<std::int64_t>(openLedger) == id
                                     ? parseInteger<std::int32_t>(lastEntry).value_or(-1) + std::int64_t{1}
                                     : node["entries"].integer().value_or(0);
    ledgers.push_back({id, std::clamp<std::int64_t>(entries, 0, limits::kPartitions)});
  }
  return ledgers;
}

std::optional<std::string_view> headerOf(const importer::AdminReply& reply, std::string_view name) {
  for (std::string_view rest = reply.headers; !rest.empty();) {
    if (const auto [field, value] = splitOnce(takeLine(rest), ':'); equalsIgnoringCase(field, name)) {
      return value.substr(value.starts_with(' ') ? 1 : 0);  // Any further space is the value's.
    }
  }
  return std::nullopt;
}

/// Takes one message of a batch: the size of its SingleMessageMetadata, that in Protobuf, and its payload.
bool takeBatched(wire::Cursor& batch, dump::Record& record) {
  constexpr std::uint64_t kKeyTag = (2U << 3U) | 2U;
  constexpr std::uint64_t kPayloadSizeTag = 3U << 3U;
  wire::Cursor metadata(batch.bytes(batch.fixed<std::uint32_t>()));
  record.key.reset();
  record.valueBytes = 0;
  while (!metadata.rest().empty()) {
    // Every field is a number, or a length and then its bytes.
    const std::uint64_t tag = metadata.unsignedVarint();
    const std::uint64_t number = metadata.unsignedVarint();
    const std::string_view bytes = metadata.bytes((tag & 7U) == 2 ? number : 0);
    record.key = tag == kKeyTag ? bytes : record.key;
    record.valueBytes = tag == kPayloadSizeTag ? static_cast<std::uint32_t>(number) : record.valueBytes;
  }
  batch.bytes(record.valueBytes.value_or(0));
  return !batch.failed() && !metadata.failed();
}

/// The messages of one entry. Their views point into the reply and `keyText`.
std::vector<dump::Record> messagesOf(const importer::AdminReply& reply, dump::Record record, std::string& keyText) {
  if (headerOf(reply, "X-Pulsar-marker-type") || headerOf(reply, "X-Pulsar-txn-aborted") == "true" ||
      headerOf(reply, "X-Pulsar-chunk-id").value_or("0") != "0") {
    return {};
  }
  record.timeMs = parseDate(headerOf(reply, "X-Pulsar-publish-time").value_or(""));
  std::vector<dump::Record> records;
  if (headerOf(reply, "X-Pulsar-num-batch-message") && !headerOf(reply, "X-Pulsar-Base64-encryption-keys")) {
    for (wire::Cursor batch(reply.body); !batch.rest().empty() && takeBatched(batch, record);) {
      records.push_back(record);
    }
    return records;
  }
  record.valueBytes = reply.body.size();
  if (const auto latin1 = headerOf(reply, "X-Pulsar-partition-key")) {
    std::ranges::for_each(*latin1, [&](char byte) { appendUtf8(keyText, static_cast<unsigned char>(byte)); });
    record.key = keyText;
    record.keyLost = keyText.empty() || keyText.find(' ') != std::string::npos;
  }
  return {record};
}

}  // namespace

sources::Coverage sampleTopic(const importer::AdminGet& get, const importer::ClusterScope& scope,
                              const importer::OrdinaryTopic& topic, sources::Budget budget,
                              const sources::TopicSink& sink) {
  sources::Coverage coverage{.topic = topic.name, .partitionCount = topic.partitions};
  coverage.summary = {.source = "Pulsar's admin API", .topic = topic.name};
  coverage.summary.whyKeysLost =
      "the admin API gives an unbatched key in an HTTP header, where a space may stand for any character outside "
      "Latin-1";
  if (sink.begin) {
    sink.begin(coverage);
  }
  const auto pathOf = [&](std::uint32_t partition, std::string_view rest) {
    return fmt::format("{}-partition-{}/{}", importer::adminPath("persistent", topic.name), partition, rest);
  };
  std::vector<std::vector<Ledger>> ledgers;
  std::vector<sources::OffsetRange> ranges;  // They count entries through all of a partition's ledgers.
  for (std::uint32_t partition = 0; partition < topic.partitions; ++partition) {
    const std::string path = pathOf(partition, "internalStats");
    const Result<json::Document> stats = importer::jsonOf(path, get(path), scope);
    if (!stats) {
      coverage.faults.add(stats.error().message);
      return coverage;
    }
    const std::uint64_t entries = sumOf(ledgers.emplace_back(ledgersOf(stats->root())), &Ledger::entries);
    ranges.push_back({.partition = partition, .end = static_cast<std::int64_t>(entries)});
  }
  const auto readRange = [&](const sources::OffsetRange& range) -> Result<void> {
    Offsets offsets;
    std::int64_t before = 0;
    for (const Ledger& ledger : ledgers[range.partition]) {
      for (std::int64_t entry = std::max<std::int64_t>(range.first - before, 0); entry < ledger.entries; ++entry) {
        const std::string path = pathOf(range.partition, fmt::format("ledger/{}/entry/{}", ledger.id, entry));
        const Result<importer::AdminReply> reply = importer::succeeded(path, get(path), scope);
        KEYROUTE_RETURN_IF_ERROR(reply);
        const std::array<dump::Header, 1> producer{
            {{kProducerHeader, headerOf(*reply, "X-Pulsar-producer-name").value_or("")}}};
        std::string keyText;
        std::vector<dump::Record> records =
            messagesOf(*reply, {.topic = coverage.topic, .partition = range.partition, .headers = producer}, keyText);
        for (dump::Record& record : records) {
          record.offset = offsets.next(0, before + entry);
          record.line = ++coverage.summary.records;
          if (record.keyLost && coverage.summary.lostKeys++ == 0) {
            coverage.summary.firstLostKeyLine = record.line;
          }
        }
        if (!records.empty()) {
          sink.add(records);
        }
      }
      before += ledger.entries;
    }
    return {};
  };
  budget.records = budget.records.value_or(limits::kPulsarSampleEntries);
  sources::narrowToBudget(ranges, budget, coverage);
  for (const sources::OffsetRange& range : ranges) {
    if (const Result<void> read = readRange(range); read) {
      coverage.partitionsRead.push_back(range.partition);
    } else {
      coverage.faults.add(fmt::format("partition {}: {}", range.partition, read.error().message));
    }
  }
  return coverage;
}

}  // namespace keyroute::pulsar
