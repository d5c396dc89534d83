#include <keyroute/hosts/kafka/inspector.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/topic_name.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/clients/wire/old_messages.hpp>
#include <keyroute/clients/wire/record_batch.hpp>

namespace keyroute::kafka {
namespace {

constexpr std::string_view kUnknownTopicLabel = "_unknown";

/// KafkaJS, which goes no further than this version, rewinds the sequence numbers of every partition in a request when
/// one of them fails. Had the others been stored, the broker would acknowledge their next batches as repeats and drop
/// them. So up to here, the idempotent batches of a request are refused together.
constexpr std::uint16_t kLastProduceOfKafkaJs = 7;

enum class Refusing : std::uint8_t { Nothing, Misplaced, AllIdempotent };

std::string_view topicNamed(std::string_view id, const TopicCatalog& catalog, const Settings& settings) {
  const std::string_view learnt = catalog.nameOf(id);
  if (!learnt.empty()) {
    return learnt;
  }
  const auto supplied = settings.nameById.find(id);
  return supplied == settings.nameById.end() ? std::string_view() : supplied->second;
}

/// Null if the file does not say how Kafka's keys are placed on this topic.
const partition::Partitioner* partitionerOf(const config::RoutingFile& file, std::string_view name) {
  const config::Topic* const declared = file.findTopic(name);
  if (declared == nullptr ? file.topicIndex(name) != nullptr : declared->segments.has_value()) {
    return nullptr;
  }
  const auto* const chosen =
      (declared != nullptr ? declared->partitioning : file.defaultPartitioning()).partitioner.value;
  return chosen->system == partition::System::Kafka && chosen->formula.computable() ? chosen : nullptr;
}

/// 0 unless the file declares the topic and states a count.
std::uint32_t declaredCount(const config::RoutingFile& file, std::string_view name) {
  const config::Topic* const declared = file.findTopic(name);
  const bool stated = declared != nullptr && declared->partitioning.partitions.source != Layer::BuiltIn;
  return stated ? declared->partitioning.partitions.value : 0;
}

}  // namespace

/// Judges one topic's share of one request.
class Inspector::TopicJudge {
 public:
  TopicJudge(Inspector& inspector, const config::RoutingFile& file, std::string_view name, std::string_view clientId)
      : inspector_(inspector),
        name_(kafkaNameProblem(name) ? kUnknownTopicLabel : name),
        client_(clientLabel(clientId)),
        rule_(file.kafkaFilter.ruleFor(name)),
        exempt_(file.kafkaFilter.exempts(rule_, clientId)) {
    if (name_ == name && !exempt_) {
      findExpectation(file);
    }
  }

  void read(const wire::ProduceRequest::Topic& topic) {
    // A partition that should not exist shows a resize that this proxy has missed.
    for (const wire::ProduceRequest::Partition& entry : topic.partitions) {
      const auto holdsIt = [&](std::uint32_t partitions) { return entry.index < partitions; };
      if (expected_.partitions != 0 && !holdsIt(expected_.partitions) && std::ranges::none_of(otherCounts_, holdsIt)) {
        doubtCount();
      }
    }
    for (const wire::ProduceRequest::Partition& entry : topic.partitions) {
      batch_ = {.partition = entry.index};
      if (readKeys(entry.records)) {
        diagnose();
        batches_.push_back(batch_);
      } else {
        inspector_.counts.add(Unread::BadBatch);
      }
    }
    // The last may have shown that the count is at fault.
    for (Tally& batch : batches_) {
      batch.misplaced = expected_.partitions == 0 ? 0 : batch.misplaced;
    }
  }

  [[nodiscard]] bool refusesIdempotent() const {
    return std::ranges::any_of(batches_, [this](const Tally& batch) { return batch.idempotent && breaksRule(batch); });
  }

  /// Counts what was read, and adds the refusals.
  void conclude(std::string_view topic, Refusing refusing, std::vector<wire::Refusal>& refusals) {
    for (const Tally& batch : batches_) {
      const bool atFault = refusing != Refusing::Nothing && breaksRule(batch);
      const bool refused = atFault || (refusing == Refusing::AllIdempotent && batch.idempotent);
      if (batch.stray != nullptr && batch.misplaced > 0) {
        batch.stray->add(refused ? 0 : batch.misplaced, refused ? batch.records : 0);
      }
      if (refused) {
        count(Outcome::Refused, batch.records);
        refusals.push_back({std::string(topic), batch.partition, atFault ? reason(batch) : "", batch.records,
                            batch.firstMisplaced - 1});
        continue;
      }
      count(Outcome::Misplaced, batch.misplaced);
      count(Outcome::Placed, batch.placed);
      count(Outcome::Keyless, batch.keyless);
      count(exempt_ ? Outcome::Exempt : Outcome::Unknown,
            batch.records - batch.misplaced - batch.placed - batch.keyless);
    }
  }

 private:
  /// Of one partition's records.
  struct Tally {
    std::uint32_t partition = 0;
    std::uint64_t records = 0;
    std::uint64_t placed = 0;
    std::uint64_t keyless = 0;
    std::uint64_t misplaced = 0;
    std::uint64_t firstMisplaced = 0;  ///< Counted from 1.
    std::uint32_t itsPartition = 0;
    std::string_view unchecked;  ///< The batch being read, until its checksum is known to be right.
    bool corrupt = false;
    bool idempotent = false;
    Strays::Stray* stray = nullptr;
  };

  [[nodiscard]] bool breaksRule(const Tally& batch) const { return batch.misplaced > 0 && rule_.mode == Mode::Enforce; }

  void findExpectation(const config::RoutingFile& file) {
    expected_.partitioner = partitionerOf(file, name_);
    if (expected_.partitioner == nullptr) {
      return;
    }
    const std::uint32_t declared = declaredCount(file, name_);
    const KnownTopic* known = inspector_.catalog.find(name_);
    if (declared != 0 && (known == nullptr || (known->declaredOnly && known->partitions != declared))) {
      inspector_.learn({Sighting::Kind::Declared, name_, {}, declared});
      known = inspector_.catalog.find(name_);
    }
    if (known == nullptr || known->outgrown || (known->declaredOnly && declared == 0)) {
      return;
    }
    expected_.partitions = known->partitions;
    const std::uint64_t graceMs = std::uint64_t{1000} * file.kafkaFilter.resizeGraceSeconds;
    for (const KnownTopic::EarlierCount& earlier : known->earlier) {
      if (graceMs > 0 && inspector_.nowMs < earlier.untilMs + graceMs) {
        otherCounts_.push_back(earlier.partitions);
      }
    }
    // The file announces a resize, which producers may hear of from another broker first.
    if (declared > known->partitions) {
      otherCounts_.push_back(declared);
    }
  }

  void doubtCount() { inspector_.learn({Sighting::Kind::Outgrown, name_, {}, std::exchange(expected_.partitions, 0)}); }

  bool readKeys(std::string_view records) {
    if (wire::Frame::at(records).magic < 2) {
      return wire::visitOldKeys(records, inspector_.decompressor_, [this](Key key) { judgeKey(key); });
    }
    for (wire::Cursor cursor(records); !cursor.rest().empty();) {
      // The broker checks the sum anyway, and doing so here would cost more than all the rest.
      batch_.unchecked = cursor.bytes(wire::Frame::at(cursor.rest()).size);
      const auto batch = wire::readBatch(batch_.unchecked, wire::Checksum::Trust);
      if (!batch) {
        return false;
      }
      batch_.idempotent = batch->producerId.has_value();
      if (exempt_) {
        batch_.records += batch->recordCount;
        continue;
      }
      wire::Records walk(*batch, inspector_.decompressor_);
      for (Key key; walk.nextKey(key);) {
        judgeKey(key);
      }
      if (walk.fault() || batch_.corrupt) {
        return false;
      }
    }
    return true;
  }

  [[gnu::always_inline]] void judgeKey(Key key) {
    ++batch_.records;
    if (!key) {
      batch_.keyless += exempt_ ? 0 : 1;
      return;
    }
    if (expected_.partitions == 0) {
      return;
    }
    const std::string_view part = rule_.hashedPart ? rule_.hashedPart->of(*key) : *key;
    const partition::Placement placement = partition::place(*expected_.partitioner, part, expected_.partitions);
    if (placement.outcome != partition::Outcome::Hashed) {
      batch_.keyless += placement.keyless() ? 1 : 0;
    } else if (placement.reduced == batch_.partition || fitsOtherCount(part)) {
      ++batch_.placed;
    } else {
      noteMisplaced(*key, part, placement.reduced);
    }
  }

  [[nodiscard, gnu::noinline]] bool fitsOtherCount(std::string_view part) const {
    return std::ranges::any_of(otherCounts_, [&](std::uint32_t partitions) {
      return partition::place(*expected_.partitioner, part, partitions).reduced == batch_.partition;
    });
  }

  [[gnu::noinline]] void noteMisplaced(std::string_view key, std::string_view part, std::uint32_t belongsOn) {
    // A key that was damaged on its way is not the client's fault.
    if (!batch_.unchecked.empty() && !wire::readBatch(std::exchange(batch_.unchecked, {}))) {
      batch_.corrupt = true;
    }
    if (batch_.corrupt) {
      return;
    }
    if (batch_.misplaced++ == 0) {
      batch_.firstMisplaced = batch_.records;
      batch_.itsPartition = belongsOn;
      batch_.stray = inspector_.strays.note(name_, client_, expected_, inspector_.nowMs);
    }
    if (batch_.stray != nullptr) {
      batch_.stray->evidence.add(key, part, batch_.partition, otherCounts_);
    }
  }

  /// Keys that fit a higher count show that the count is at fault, and not the client.
  void diagnose() {
    auto diagnosis = batch_.stray != nullptr ? batch_.stray->evidence.takeDiagnosis() : std::nullopt;
    if (!diagnosis) {
      return;
    }
    if (diagnosis->otherCount > expected_.partitions) {
      batch_.stray->evidence = Evidence(expected_);
      doubtCount();
    }
    batch_.stray->diagnosis = std::move(diagnosis);
  }

  void count(Outcome outcome, std::uint64_t records) { inspector_.counts.add(outcome, client_, name_, records); }

  [[nodiscard]] std::string reason(const Tally& batch) const {
    const bool diagnosed = batch.stray != nullptr && batch.stray->diagnosis;
    return fmt::format(
        "keyroute refused this batch: the key of its record {} belongs on partition {} of {}, not on {} ({} over {} "
        "partitions{}).{}",
        batch.firstMisplaced, batch.itsPartition, name_, batch.partition, expected_.partitioner->name,
        expected_.partitions, rule_.hashedPart ? ", of " + keys::describe(*rule_.hashedPart) : "",
        diagnosed ? fmt::format(" This client's keys {}.", batch.stray->diagnosis->cause) : "");
  }

  Inspector& inspector_;
  std::string name_;
  std::string client_;
  const TopicRule& rule_;
  bool exempt_;
  Expectation expected_;  ///< With no partitions if keys cannot be judged.
  std::vector<std::uint32_t> otherCounts_;
  Tally batch_;  ///< The one being read.
  std::vector<Tally> batches_;
};

std::vector<wire::Refusal> Inspector::judge(const wire::ProduceRequest& request, const config::RoutingFile& file,
                                            bool canRefuse) {
  std::vector<TopicJudge> judges;
  judges.reserve(request.topics.size());
  for (const wire::ProduceRequest::Topic& topic : request.topics) {
    const auto name = request.namesTopicsById() ? topicNamed(topic.name, catalog, file.kafkaFilter) : topic.name;
    judges.emplace_back(*this, file, name, request.clientId).read(topic);
  }
  Refusing refusing = Refusing::Nothing;
  // Older versions have no INVALID_RECORD, and a broker acknowledges an empty partition in them.
  if (canRefuse && request.version >= wire::kFirstProduceWithBatches) {
    const bool together =
        request.version <= kLastProduceOfKafkaJs && std::ranges::any_of(judges, &TopicJudge::refusesIdempotent);
    refusing = together ? Refusing::AllIdempotent : Refusing::Misplaced;
  }
  std::vector<wire::Refusal> refusals;
  for (std::size_t index = 0; index < judges.size(); ++index) {
    judges[index].conclude(request.topics[index].name, refusing, refusals);
  }
  return refusals;
}

void Inspector::learn(Sighting sighting) {
  const bool changed = catalog.learn(sighting, nowMs);
  if (sighting.kind == Sighting::Kind::Metadata && catalog.find(sighting.name) != nullptr) {
    described_.insert(sighting.name);
  }
  if (changed) {
    lessons_.push_back(std::move(sighting));
  }
}

std::vector<Sighting> Inspector::takeDescribed(std::size_t most) {
  std::vector<Sighting> sightings;
  for (; !described_.empty() && sightings.size() < most; described_.erase(described_.begin())) {
    if (const KnownTopic* const topic = catalog.find(*described_.begin()); topic != nullptr && !topic->declaredOnly) {
      sightings.push_back({Sighting::Kind::Hearsay, *described_.begin(), topic->id, topic->partitions});
    }
  }
  return sightings;
}

}  // namespace keyroute::kafka
