#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/evidence/dump/format.hpp>
#include <keyroute/evidence/findings/rules.hpp>
#include <keyroute/evidence/limits.hpp>
#include <keyroute/evidence/report/phrases.hpp>
#include <keyroute/evidence/report/sentences.hpp>
#include <keyroute/evidence/report/wording.hpp>

namespace keyroute::audit::detail {
namespace {

using analysis::FittedHash;
using analysis::Standing;
using namespace analysis::detail;

class TopicSentences {
 public:
  TopicSentences(const Fields& fields, const analysis::Report& report, Reader reader)
      : fields_(fields), report_(report), reader_(reader) {}

  [[nodiscard]] Sentences word() const {
    if (fields_.what <= Case::EncodingChanged) {
      return ofRows();
    }
    if (fields_.what <= Case::PlacedOnPurpose) {
      return ofWriters();
    }
    if (fields_.what <= Case::KeylessBurst) {
      return ofPlacement();
    }
    return fields_.what <= Case::CountUnknown ? ofCounts() : ofInput();
  }

 private:
  [[nodiscard]] std::string either(std::string option, std::string control) const {
    return reader_ == Reader::Command ? std::move(option) : std::move(control);
  }
  [[nodiscard]] std::string name(std::size_t index) const {
    return index < fields_.names.size() ? fields_.names[index] : "";
  }
  /// `About 3 keys have`.
  [[nodiscard]] std::string keys(std::string_view one, std::string_view many) const {
    return fmt::format("{}{} {}", report_.estimate ? "About " : "", counted(fields_.count, "key"),
                       fields_.count == 1 ? one : many);
  }
  [[nodiscard]] std::string recapture() const {
    return "capture the topic with: " + dump::captureCommand(report_.topic);
  }
  [[nodiscard]] std::string giveCount() const {
    return either("give the topic's partition count with -n", "set Partitions to the topic's count");
  }
  [[nodiscard]] std::string checkErased() const {
    return either(
        "list the keys that your own records say are deleted, and audit this topic with --erased FILE "
        "--repair-list OUT",
        "paste the keys that your own records say are deleted under Undeleted rows");
  }

  [[nodiscard]] Sentences deletedButLive() const {
    const bool isSure = fields_.what == Case::DeletedButLive && fields_.total == fields_.count;
    const std::string apart = " a tombstone on one partition and an older value on another, which compaction keeps";
    if (fields_.what == Case::DeletedButNotErased) {
      return {keys("has", "have") + apart + ". Only those that you listed as erased count as deleted"};
    }
    return {keys("has", "have") + apart +
                (isSure ? ". A tombstone deletes nothing on another partition, so the rows are still live"
                        : ". Either the delete missed the row, or the tombstone only cleared a misplaced copy of a row "
                          "that should live. The records cannot tell which"),
            checkErased(),
            fmt::format("{}{} {}deleted but live", report_.estimate ? "about " : "", counted(fields_.count, "key"),
                        isSure ? "" : "seemingly ")};
  }

  [[nodiscard]] Sentences changedEncoding() const {
    const analysis::LogicalKeys logical = report_.logicalKeys.value_or(analysis::LogicalKeys());
    std::string fix = "give every producer one key serializer, with the same settings";
    if (logical.cause == analysis::EncodingCause::SchemaId) {
      fix = "pin the key's schema id (use.schema.id, with auto.register.schemas=false)";
    } else if (logical.cause == analysis::EncodingCause::ConnectEnvelope) {
      fix = "give every connector the same key.converter.schemas.enable and key schema";
    }
    return {
        "Partitioners, compaction and joins compare a key's bytes, so to them each encoding is another key, and " +
            describeEncodings(logical),
        fix + "; then publish the rows of the other encoding again",
        fmt::format("{}{} in several encodings", report_.estimate ? "about " : "", counted(logical.reencoded, "key"))};
  }

  [[nodiscard]] Sentences ofRows() const {
    switch (fields_.what) {
      case Case::SeveralTopics: {
        std::vector<std::string> names;
        for (const analysis::TopicCount& topic : report_.otherTopics) {
          names.push_back(fmt::format("{} ({})", inQuotes(topic.name), counted(topic.records, "record")));
        }
        return {
            fmt::format("This report is on {} alone. The dump also holds {}", inQuotes(report_.topic),
                        listSome(names, 5)),
            either("choose another with --topic " + shellWord(names.empty() ? "" : report_.otherTopics.front().name),
                   "choose another under Read it as")};
      }
      case Case::ErasedButLive:
        return {fmt::format("{} still live, in {}", counted(fields_.total, "erased key is", "erased keys are"),
                            counted(fields_.count, "copy", "copies")),
                either("send each tombstone of --repair-list FILE to its partition, and run this again",
                       "save the repair list under Undeleted rows, and send each tombstone to its partition"),
                counted(fields_.total, "erased key is", "erased keys are") + " still live"};
      case Case::ErasedOtherwise:
        return {fmt::format("{} live under other bytes than the list gives: another serializer, with leading zeros, or "
                            "without the list's spaces, quotes or other columns. Those copies get no tombstone",
                            counted(fields_.count, "erased key is", "erased keys are")),
                either("see their bytes with `keyroute find`, and list those too or give --key-format",
                       "list them exactly as the topic has them"),
                "erased keys are live in another encoding"};
      case Case::ErasedUnchecked:
        return {"An erased key may be live in records that were not read",
                either("read all of the topic; if a dump holds every record, say so with --dump-is-whole",
                       "open all of the topic; if the dump holds every record, say so under Undeleted rows"),
                "erased keys checked only in part"};
      case Case::StaleValues:
        return {keys("has", "have") +
                    " a value on more than one partition. Compaction never removes the older, and a "
                    "reader may take it for the newest",
                "send a tombstone to the partition where the key does not belong, and only then publish the row again",
                "stale values"};
      case Case::DeleteUndecided:
        return {keys("has", "have") +
                    " a tombstone on one partition and a value on another, where it deletes nothing. "
                    "Nothing says which is newer",
                checkErased(), "a tombstone missed its value"};
      case Case::EmptyNotTombstone:
        return {keys("ends", "end") + " in an empty value. Only a null value is a tombstone, so compaction keeps them",
                "if they were meant to be deleted, send null in place of the empty value, as kcat does with -Z",
                "empty values that delete nothing"};
      case Case::Recreated:
        return {keys("has", "have") + " a value that is newer, by its time, than a tombstone on another partition"};
      case Case::CopiesCleared:
        return {keys("is", "are") +
                " live where today's hash puts them, and a tombstone has cleared the old copy, as after a "
                "migration. A delete by the old hash would look the same"};
      case Case::EncodingsSplitKeys:
      case Case::EncodingChanged:
        return changedEncoding();
      default:
        return deletedButLive();
    }
  }

  /// The established hash, unless a stray cannot be set to it and the others can be set to the stray's.
  [[nodiscard]] const FittedHash& target() const {
    const FittedHash& established = report_.established();
    const auto fixed = std::ranges::find_if(report_.hashes, [&](const FittedHash& each) {
      return each.standing == Standing::Stray && !each.isCustom && each.settingToMatch(established) == nullptr &&
             established.settingToMatch(each) != nullptr;
    });
    return fixed != report_.hashes.end() ? *fixed : established;
  }

  [[nodiscard]] std::string whereToSet(const FittedHash& hash) const {
    const Subject writers = writersOf(report_, hash, false);
    return writers.name.empty() ? "the producer that uses " + nameHash(report_, hash) : writers.name;
  }

  [[nodiscard]] std::string fixFor(const FittedHash& stray) const {
    if (!stray.hashesLike(target())) {
      return settingFor(stray, target(), whereToSet(stray));
    }
    return fmt::format("{} has no setting for that, so move the others to it: {}", nameClient(stray.likeliest()),
                       settingFor(report_.established(), stray, whereToSet(report_.established())));
  }

  [[nodiscard]] Sentences strayClient(const FittedHash& stray) const {
    const FittedHash& established = report_.established();
    const Subject writers = writersOf(report_, stray);
    const Subject others = writersOf(report_, established, false);
    const std::string who = writers.name.empty()
                                ? fmt::format("a producer with about {} of the records", percent(stray.share))
                                : writers.name;
    const std::string clause = writers.name.empty()
                                   ? fmt::format("a producer hashes by {}", nameHash(report_, stray))
                                   : fmt::format("{} hash{}{} by {}", who, writers.isPlural ? "" : "es",
                                                 writers.isPartly ? " some keys" : "", nameHash(report_, stray));
    const std::string message = fmt::format(
        "{} {} {}keys to other partitions than {}{}. {} {}, where the rest of the topic has {}", startSentence(who),
        writers.verb("send"), writers.isPartly ? "some " : "",
        others.name.empty() || writers.isPartly ? "the others do" : others.name + (others.isPlural ? " do" : " does"),
        soOutOfOrder(report_, fields_.count), writers.isPlural ? "They use" : "It uses",
        nameHashAndClient(report_, stray), nameHash(report_, established));
    if (fields_.what == Case::StrayClient) {
      return {message, fixFor(stray), clause};
    }
    const bool cameLast = stray.standing == Standing::Newcomer;
    return {fmt::format("{}. Its records all come {} the others', and they cannot show whether one replaced the other",
                        message, cameLast ? "after" : "before"),
            fmt::format("only if both still run: {}. If {} replaced {}, {}", fixFor(stray),
                        nameHash(report_, cameLast ? stray : established),
                        nameHash(report_, cameLast ? established : stray),
                        report_.compaction ? "publish the rows again and clear their old copies"
                                           : "this ends when the older records expire"),
            clause};
  }

  [[nodiscard]] Sentences staleCount(const FittedHash& stale) const {
    const Subject writers = writersOf(report_, stale);
    const std::string counts = fmt::format("over {}, while the topic has {}", counted(stale.partitions, "partition"),
                                           withCommas(report_.partitions));
    if (writers.name.empty() && report_.order != analysis::Order::Offsets) {
      return {
          fmt::format("Some keys are hashed {}. A producer may have an old count, or the topic grew and the records "
                      "carry event times: without offsets they cannot tell",
                      counts),
          "read the topic with its offsets, from the broker's folder or with kcat -J",
          "one hash on several partition counts"};
    }
    const std::string who = writers.name.empty() ? "a producer" : writers.name;
    const std::string hashes = writers.isPlural ? "hash" : "hashes";
    return {
        fmt::format("{} still {} keys {}{}", startSentence(who), hashes, counts, soOutOfOrder(report_, fields_.count)),
        fmt::format("restart {}, or remove its fixed partition count",
                    writers.name.empty() ? "that producer" : writersOf(report_, stale, false).name),
        fmt::format("{} {} as if there were {}", who, hashes, counted(stale.partitions, "partition"))};
  }

  [[nodiscard]] Sentences pastClient(const FittedHash& past) const {
    const Subject writers = writersOf(report_, past);
    const std::string who = writers.name.empty() ? "a producer" : writers.name;
    const std::string hash = nameHash(report_, past);
    const std::string left =
        fields_.count == 0 ? fmt::format("No {} is split between the two", report_.compaction ? "live row" : "key")
                           : fmt::format("It left {} on a second partition, until those records expire or are cleared",
                                         partOf(fields_.count, report_.keys, "key", report_.estimate.has_value()));
    if (past.standing == Standing::Newcomer) {
      return {fmt::format("{} began to use {} as {} ended. {}", startSentence(who), hash,
                          nameHash(report_, report_.established()), left),
              "", fmt::format("the newest records hash by {}", hash)};
    }
    if (past.standing == Standing::Predecessor) {
      const std::string newer = nameHash(report_, report_.established());
      return {
          fmt::format("{} used {}, and all newer records use {}. {}. They cannot show whether both are still in use",
                      startSentence(who), hash, newer, left),
          "", fmt::format("the newest records hash by {}", newer)};
    }
    return {fmt::format("{} used {}, and the topic has gone on with {}. {}", startSentence(who), hash,
                        nameHash(report_, report_.established()), left),
            "", fmt::format("{} used to hash by {}", who, hash)};
  }

  [[nodiscard]] Sentences ofWriters() const {
    switch (fields_.what) {
      case Case::StrayClient:
      case Case::StrayOrReplacement:
        return strayClient(report_.hashes[*fields_.hash]);
      case Case::StrayStopped:
      case Case::ClientReplaced:
        return pastClient(report_.hashes[*fields_.hash]);
      case Case::StaleCount:
        return staleCount(report_.hashes[*fields_.hash]);
      case Case::CountsUnordered:
        if (report_.order != analysis::Order::None) {
          return {"Too few records are hashed over the smaller count to show whether they came before a resize",
                  "if the topic has not just grown from that count, restart the producer that still uses it"};
        }
        return {
            "The topic probably grew, but the dump has neither offsets nor times to show it, and may join several "
            "topics",
            recapture()};
      case Case::StrayWriter: {
        const Subject writers = unexplainedWriters(report_);
        return {fmt::format("{} {} keys to other partitions than the others do, by no known hash: {} of {} checked",
                            startSentence(writers.name), writers.verb("send"), withCommas(fields_.count),
                            counted(fields_.total, "key")),
                "see whether it names partitions, ignores keys or has a partitioner of its own",
                fmt::format("{} {} keys by no known hash", writers.name, writers.verb("place"))};
      }
      case Case::MirroredFault: {
        const std::string source = name(0).empty() ? "its source" : inQuotes(name(0));
        return {fmt::format("This mirror keeps each record's partition, and with it a fault of {}{}", source,
                            soOutOfOrder(report_, fields_.count)),
                fmt::format("audit {}{} and mend it there", source,
                            name(1).empty() ? "" : " on the cluster " + inQuotes(name(1))),
                "copies a fault of " + source};
      }
      default:
        return {"The routing file accepts how this topic is placed: " + printable(name(0)), "", "placed on purpose"};
    }
  }

  [[nodiscard]] Sentences ofPlacement() const {
    const std::string askOneKey =
        either("see who would send one key where it is, with `keyroute partition -n COUNT --seen PARTITION KEY`",
               "see who would send one key where it is, in the Key view");
    switch (fields_.what) {
      case Case::LabelUnusable: {
        if (name(0).empty() && report_.input.source == sources::kLiveSource) {
          return {"librdkafka does not show producer ids", "read the brokers' log segments, which have them"};
        }
        const std::string label = name(0).empty() ? "a producer id" : "the header " + inQuotes(name(0));
        return {fields_.count > 0
                    ? fmt::format("A value of {} looks like a credential or personal data, so none is shown", label)
                    : "No record here has " + label,
                either("choose another label with --by, or leave it out", "")};
      }
      case Case::WritersUnlisted:
        return {fmt::format("There are more than {} writers, so {} none named. One that misplaces keys still is",
                            withCommas(limits::kWriters), counted(fields_.count, "record has", "records have"))};
      case Case::KeysDecoded:
        return {"The dump shows the keys decoded, not the bytes that were hashed",
                either("run again with --key-format " + name(0),
                       fmt::format("choose the key format {} under Read it as", name(0)))};
      case Case::KeysIgnored:
        return {
            "The producer ignores keys" + soOutOfOrder(report_, report_.splitKeyCount) +
                ". kafka-go does so by default, and other clients with a round-robin or random partitioner",
            "in kafka-go, use Murmur2Balancer; elsewhere, remove that setting. If it is on purpose, give the reason "
            "as `placedOnPurpose` in the routing file"};
      case Case::NoKnownHash:
        return {
            "The producer may have a partitioner of its own, ignore keys, name the partition or hash something other "
            "than the key. Or the export decoded the keys",
            report_.coverageIsKnown ? "" : "to rule out the last, " + recapture()};
      case Case::NumberedKeys:
        return {
            "If records are dealt in turn, a key that comes again will go elsewhere. Java's string hash also follows "
            "the numbers on 3, 7 or 21 partitions",
            "see whether the producer uses a round-robin partitioner, as kafka-go does by default"};
      case Case::TooFewKeys:
        return fields_.total > 0
                   ? Sentences{"Each key counts once, and these repeat so much that a longer dump would add few",
                               askOneKey}
                   : Sentences{
                         "Each key counts once, however many records it has. One client shows with a dozen keys or "
                         "two, and a mix with more",
                         report_.coverageIsKnown ? askOneKey : "capture more of the topic, or " + askOneKey};
      case Case::OnePartition:
        return {report_.partitions > 1
                    ? "The producer may name the partition or ignore keys, or only this one was captured"
                    : "The topic may have one partition, or the producer names it or ignores keys"};
      case Case::UnexplainedRecords:
        return {fmt::format("{} where no known hash puts them{}", counted(fields_.count, "record lies", "records lie"),
                            name(0).empty()
                                ? ". Their producer ignores keys, names the partition, has a partitioner of its "
                                  "own, or wrote too few to be named"
                                : fmt::format(", all on partition {}. A producer may name it{}", name(0),
                                              name(0) == "0" ? ", or the topic once had a single partition" : "")),
                either("look up a split key with `keyroute find`, to see who wrote each copy",
                       "see who writes the split keys"),
                fmt::format("no known hash explains {}", counted(fields_.count, "record"))};
      case Case::IdlePartitions:
        return {
            fmt::format("No record is on partition{} {}, so their consumers idle. Flink's fixed partitioner uses one "
                        "for each task, and Java's RoundRobinPartitioner before 3.9.2 can skip every other one",
                        fields_.count == 1 ? "" : "s", listPartitions(report_.idlePartitions)),
            "use the client's default partitioner", "idle partitions"};
      case Case::KeylessBurst:
        return {describeBusiest(report_, name(0) == "bytes") + ". A client sends those to one partition at a time", "",
                "a burst without keys"};
      default:
        return hotPartition();
    }
  }

  [[nodiscard]] Sentences hotPartition() const {
    const bool inBytes = name(0) == "bytes";
    const analysis::SkewCause cause = (inBytes ? report_.byteSkew : report_.recordSkew).cause;
    std::string fix = "see what the producer hashes or names, since another count may not help";
    if (cause == analysis::SkewCause::HotKeys || cause == analysis::SkewCause::FewKeys) {
      fix = "key these records by something finer, if their order allows";
    } else if (cause == analysis::SkewCause::UnluckyHashing) {
      fix = "see what another count would break, with `keyroute plan`";
    }
    return {describeBusiest(report_, inBytes), fix, "a hot partition"};
  }

  [[nodiscard]] Sentences ofCounts() const {
    switch (fields_.what) {
      case Case::TopicGrew:
        return {"The topic grew " + describeGrowth(report_)};
      case Case::TopicSeemsGrown: {
        const analysis::Growth late = report_.lateArrivals.empty() ? analysis::Growth() : report_.lateArrivals.front();
        return {
            fmt::format("The topic seems to have grown: partitions from {} up got their first record{}, and keys moved "
                        "only then",
                        late.from, whenBetween({}, late.firstNewMs))};
      }
      case Case::KeysLeftBehind:
        return {
            "Kafka does not move records when a topic grows, so a key's old records stay where a later tombstone or "
            "join will not find them"};
      case Case::CountUnused:
        return {fmt::format(
                    "The topic has {}{}, but its keys are hashed over fewer. Nothing has been written since it grew, "
                    "or the producers have an old count",
                    report_.partitionsAreLowerBound ? "at least " : "", counted(report_.partitions, "partition")),
                "restart the producers, or remove their fixed partition count",
                "the highest partitions are not in use"};
      case Case::CountRefuted:
        return {
            fmt::format("The count of {} is passed over, because the dump has a partition beyond it", fields_.count),
            giveCount()};
      case Case::PartialDump:
        return {
            fmt::format(
                "The dump has nothing from partition{} {}, where keys would be. Every figure covers only the others",
                fields_.count == 1 ? "" : "s", listPartitions(report_.missingPartitions)),
            "capture the whole topic with: " + dump::captureCommand(report_.topic)};
      case Case::CountUncertain:
        return {"So few keys fit another count as well", giveCount()};
      default:
        return {"Without a partition count, the keys' spread cannot be shown", giveCount()};
    }
  }

  [[nodiscard]] std::string actualPlacing() const {
    if (report_.hashes.empty()) {
      return "otherwise";
    }
    const Subject writers = writersOf(report_, report_.established());
    return fmt::format("by {}{}{}", nameHashAndClient(report_, report_.established()),
                       report_.hashedPart ? ", over " + analysis::describe(*report_.hashedPart) : "",
                       writers.name.empty() ? "" : ", from " + writers.name);
  }

  [[nodiscard]] Sentences ofInput() const {
    switch (fields_.what) {
      case Case::EmptyKeys:
        return {fmt::format(
            "{} an empty key{}. Java hashes that to one partition, while librdkafka's default treats it as no key",
            counted(fields_.count, "record has", "records have"),
            fields_.total > 0 ? ", on " + counted(fields_.total, "partition") : "")};
      case Case::WeakHash: {
        const FittedHash& weak = report_.hashes[*fields_.hash];
        return {fmt::format(
            "{} mixes keys so little on {} that simpler code can place them alike: key.hashCode(), or numbered "
            "keys taken in turn or modulo the count",
            partition::hashName(weak.partitioners.front()->formula.hash), counted(weak.partitions, "partition"))};
      }
      case Case::LongKeys:
        return {
            "Keys that are too long for the memory budget are listed by their first bytes. They were hashed and "
            "counted whole"};
      case Case::Estimated: {
        const analysis::Estimate estimate = report_.estimate.value_or(analysis::Estimate());
        return {fmt::format(
            "The keys outgrew the memory budget, so figures about keys are estimates from the hot keys, the "
            "misplaced ones and {} of the rest. They are within {} and {} (three standard errors), and a listed "
            "key may have up to {} more than shown. Totals{} are exact",
            percent(estimate.sampledShare), counted(estimate.keysMargin, "key"),
            counted(estimate.recordsMargin, "record"), withCommas(estimate.hotKeyUndercount),
            report_.verdict == analysis::Verdict::NoPartitions ? "" : " and partition sizes")};
      }
      case Case::NotJudged:
        return {report_.verdict == analysis::Verdict::KeysLost
                    ? "The export lost most keys, so it cannot show how they are placed"
                    : "The input does not say which partition each record is on, so it cannot show a fault",
                either("audit the cluster with -b, or the broker's folder", "open the broker's folder")};
      case Case::EmptyDump:
        return {"The dump has no records: the topic is empty, or the export failed"};
      case Case::CountDiffers:
      case Case::CountMayDiffer:
        return {
            fmt::format("The routing file gives {}, from {}, but {} {}", counted(fields_.total, "partition"), name(0),
                        name(1) == "cluster" ? "the topic has" : "the records show", withCommas(fields_.count)),
            "correct `partitions`: whatever routes by the file sends keys elsewhere",
            "the routing file has another count"};
      case Case::PartitionerDiffers:
      case Case::DefaultPartitionerDiffers:
        return {fmt::format("The routing file gives {}, from {}, but keys are placed {}", name(0), name(1),
                            actualPlacing()),
                "change the producer, or correct `partitioner`", "the routing file has another partitioner"};
      default:
        return {fields_.count > 0 ? "Several namespaces of the routing file have this name, so it is compared with none"
                                  : "The routing file does not declare this topic",
                "", "not in the routing file"};
    }
  }

  const Fields& fields_;
  const analysis::Report& report_;
  Reader reader_;
};

}  // namespace

std::string settingFor(const FittedHash& hash, const FittedHash& target, const std::string& where) {
  const std::string wanted = partition::describe(target.likeliest().formula);
  if (hash.isCustom) {
    return fmt::format("remove the custom partitioner of {}", where);
  }
  if (const partition::Partitioner* const match = hash.settingToMatch(target)) {
    return fmt::format("{} {} in {}, if that is {}", match->setting.find('=') != std::string_view::npos ? "set" : "use",
                       match->setting, where, nameClient(*match));
  }
  if (hash.likeliest().name.starts_with("pulsar-python")) {
    return fmt::format("Pulsar's Python client has no hashing option, so give {} a message router that hashes by {}",
                       where, wanted);
  }
  return fmt::format("{} has no setting for that, so give {} a partitioner that hashes by {}",
                     nameClient(hash.likeliest()), where, wanted);
}

Sentences wordTopicFinding(const Fields& fields, const analysis::Report& report, Reader reader) {
  return TopicSentences(fields, report, reader).word();
}

}  // namespace keyroute::audit::detail

namespace keyroute::analysis {

Findings findings(const Report& report) {
  Findings worded;
  for (const audit::TypedFinding& found : audit::findingsOf(report)) {
    Finding& finding = worded.emplace_back(found);
    if (found.fields) {
      audit::detail::Sentences sentences =
          audit::detail::wordTopicFinding(*found.fields, report, audit::Reader::Command);
      finding.message = std::move(sentences.message);
      finding.fix = std::move(sentences.fix);
    }
  }
  return worded;
}

}  // namespace keyroute::analysis
