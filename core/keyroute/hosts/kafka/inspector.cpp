#include <keyroute/hosts/kafka/inspector.hpp>

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include <keyroute/base/topic_name.hpp>
#include <keyroute/clients/partition/placement.hpp>
#include <keyroute/clients/roles/topic_role.hpp>
#include <keyroute/clients/wire/record_batch.hpp>

namespace keyroute::kafka {
namespace {

/// KafkaJS, which goes no further than this version, rewinds the sequence numbers of every partition in a request when
/// one of them fails. Had the others been stored, the broker would acknowledge their next batches as repeats and drop
/// them. So up to here, the idempotent batches of a request are refused together.
constexpr std::uint16_t kLastProduceOfKafkaJs = 7;
/// Fewer keys often fit a larger count by chance.
constexpr std::uint64_t kKeysOfLargerCount = 3;
/// No topic has more partitions. A higher count that fits is the hash of one key, sent several times.
constexpr std::uint32_t kLargestLikelyCount = 100'000;

/// Empty if it is unknown, or no name that Kafka allows.
std::string topicNamed(std::string_view asSent, bool isId, TopicCatalog& catalog, const Settings& settings) {
  if (!isId) {
    return std::string(kafkaNameProblem(asSent) ? "" : asSent);
  }
  const std::string learnt = catalog.nameOf(asSent);
  const auto supplied = settings.nameById.find(asSent);
  return !learnt.empty() || supplied == settings.nameById.end() ? learnt : supplied->second;
}

/// Whether the file says so, or a framework picks the partition by its task or by the record's source.
bool isPlacedOnPurpose(std::string_view topic, std::string_view clientId, const config::RoutingFile& file,
                       bool enforced) {
  const config::Topic* const declared = file.findTopic(topic);
  if (!enforced && declared != nullptr && declared->placedOnPurpose) {
    return true;
  }
  const auto role = roles::roleOf(topic, {.clientIds = std::array{clientId}});
  if (!role || roles::placedBy(role->kind) == roles::PlacedBy::Key) {
    return false;
  }
  const bool isFramework = role->kind == roles::Kind::Mirror ||
                           (role->kind == roles::Kind::StreamsChangelog && roles::streamsApplication(clientId));
  if (enforced) {
    // A topic's name alone does not lift a rule, and nothing lifts one that names the topic.
    return isFramework && !file.kafkaFilter.named.contains(topic);
  }
  return isFramework || declared == nullptr || declared->partitioning.partitioner.source != Layer::Topic;
}

}  // namespace

/// Judges one topic's share of one request.
class Inspector::TopicJudge {
 public:
  TopicJudge(Inspector& inspector, const config::RoutingFile& file, const wire::ProduceRequest& request,
             const wire::ProduceRequest::Topic& topic)
      : inspector_(inspector),
        asSent_(topic.name),
        terms_{.topic = topicNamed(asSent_, request.namesTopicsById(), inspector.catalog, file.kafkaFilter),
               .client = clientLabel(request.clientId),
               .graceMs = std::uint64_t{1000} * file.kafkaFilter.resizeGraceSeconds,
               .byId = request.namesTopicsById(),
               .isStreams = roles::streamsApplication(request.clientId).has_value()},
        rule_(file.kafkaFilter.ruleFor(terms_.topic)) {
    // An unknown id may be that of an enforced topic.
    terms_.enforced = terms_.topic.empty() ? terms_.byId && file.kafkaFilter.enforces : rule_.mode == Mode::Enforce;
    exempt_ = terms_.topic.empty() ? file.kafkaFilter.exempts({}, request.clientId)
                                   : file.kafkaFilter.exempts(rule_, request.clientId) ||
                                         isPlacedOnPurpose(terms_.topic, request.clientId, file, terms_.enforced);
    if (!exempt_ && (terms_.byId || !terms_.topic.empty()) && readFile(file)) {
      writer_ = &inspector.writers.find(terms_.topic.empty() ? asSent_ : terms_.topic, terms_.client, inspector.nowMs);
      writer_->begin(terms_, inspector.nowMs);
      expected_ = writer_->expected();
      const std::uint8_t window = expected_.hashing.window;
      part_ = rule_.hashedPart ? &*rule_.hashedPart : nullptr;
      part_ = window == 0 ? part_ : &roles::windowedParts()[window - 1];
    }
    for (const wire::ProduceRequest::Partition& entry : topic.partitions) {
      batch_ = {.partition = entry.index};
      if (readKeys(entry.records)) {
        batches_.push_back(batch_);
      } else {
        ++badBatches_;
      }
    }
  }

  /// Has the rule decide on what is in doubt.
  Ruling consult(const Rule& rule) {
    std::optional<Doubt> doubt;
    for (const Tally& batch : batches_) {
      if (batch.unexpected > 0 || (terms_.topic.empty() && batch.records > batch.keyless)) {
        doubt = std::min(doubtOn(batch), doubt.value_or(Doubt::OtherCount));
      }
    }
    const Ruling ruling = doubt && writer_ != nullptr && terms_.enforced ? rule(asSent_, *doubt) : Ruling::Pass;
    mayRefuse_ = ruling == Ruling::Refuse;
    return ruling;
  }

  [[nodiscard]] bool refusesIdempotent() const {
    return std::ranges::any_of(batches_, [this](const Tally& batch) { return batch.idempotent && breaksRule(batch); });
  }

  /// Counts what was read, and adds the refusals.
  void conclude(bool refusesAllIdempotent, std::vector<wire::Refusal>& refusals) {
    Tally sent;
    for (const Tally& batch : batches_) {
      const bool atFault = breaksRule(batch);
      if (atFault) {
        writer_->addRefused(batch.records);
      }
      if (atFault || (refusesAllIdempotent && batch.idempotent)) {
        count(Outcome::Refused, batch.records);
        refusals.push_back({std::string(asSent_), batch.partition, atFault ? reason(batch) : "", batch.records,
                            batch.firstUnexpected});
        continue;
      }
      sent.records += batch.records;
      sent.placed += batch.placed;
      sent.keyless += batch.keyless;
      sent.unexpected += batch.unexpected;
    }
    count(Outcome::Placed, sent.placed);
    count(Outcome::Keyless, sent.keyless);
    count(exempt_ ? Outcome::Exempt : Outcome::Unknown, sent.records - sent.unexpected - sent.placed - sent.keyless);
    if (writer_ != nullptr) {
      writer_->end(sent.placed, sent.unexpected, inspector_.nowMs);
    }
    for (; badBatches_ > 0; --badBatches_) {
      inspector_.counts.add(Unread::BadBatch);
    }
  }

 private:
  /// Of one partition's records.
  struct Tally {
    std::uint32_t partition = 0;
    std::uint64_t records = 0;
    std::uint64_t placed = 0;
    std::uint64_t keyless = 0;
    std::uint64_t unexpected = 0;  ///< With no known count, every key is.
    std::uint64_t firstUnexpected = 0;
    std::uint32_t itsPartition = 0;
    FittingCounts fitting;       ///< Of the unexpected keys, on an enforced topic.
    std::string_view unchecked;  ///< The batch being read, until its checksum is known to be right.
    bool corrupt = false;
    bool idempotent = false;
  };

  /// False if the file places the topic's keys by something that is no Kafka client's hash.
  bool readFile(const config::RoutingFile& file) {
    if (terms_.topic.empty()) {
      return true;
    }
    const config::Topic* const declared = file.findTopic(terms_.topic);
    if (declared == nullptr ? file.topicIndex(terms_.topic) != nullptr : declared->segments.has_value()) {
      return false;
    }
    const auto& chosen = (declared != nullptr ? declared->partitioning : file.defaultPartitioning()).partitioner;
    terms_.partitioner = terms_.enforced || chosen.source != Layer::BuiltIn ? chosen.value : nullptr;
    if (declared != nullptr && declared->partitioning.partitions.source != Layer::BuiltIn) {
      terms_.declaredCount = declared->partitioning.partitions.value;
    }
    return chosen.value->system == partition::System::Kafka && chosen.value->formula.computable();
  }

  /// The broker itself refuses records for a partition that it does not have.
  [[nodiscard]] bool hasPartition(const Tally& batch) const {
    return writer_ != nullptr && writer_->isDescribed() && batch.partition < expected_.partitions;
  }

  [[nodiscard]] Doubt doubtOn(const Tally& batch) const {
    const std::uint32_t count = batch.fitting.largest();
    if (!hasPartition(batch)) {
      return Doubt::UnknownTopic;
    }
    if (batch.unexpected >= kKeysOfLargerCount && count > expected_.partitions && count <= kLargestLikelyCount) {
      return Doubt::LargerCount;
    }
    // One partition would explain any batch for partition 0, but not why its keys fit another hash.
    const std::optional<Diagnosis>& diagnosis = writer_->diagnose();
    const bool hasOtherHash = diagnosis && !diagnosis->partitioners.empty();
    return count != 0 || (batch.fitting.has(1) && !hasOtherHash) ? Doubt::OtherCount : Doubt::NoCount;
  }

  [[nodiscard]] bool breaksRule(const Tally& batch) const {
    return mayRefuse_ && batch.unexpected > 0 && hasPartition(batch);
  }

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
    if (writer_ == nullptr) {
      return;
    }
    const std::string_view part = part_ != nullptr ? part_->of(*key) : *key;
    const partition::Placement placement =
        partition::place(*expected_.hashing.partitioner, part, std::max(expected_.partitions, 1U));
    // Clients differ on an empty key, so only the file can say where it belongs.
    if (placement.outcome != partition::Outcome::Hashed || (key->empty() && terms_.partitioner == nullptr)) {
      batch_.keyless += placement.keyless() || key->empty() ? 1 : 0;
    } else if ((placement.reduced == batch_.partition && expected_.partitions != 0) || fitsOtherwise(*key, part)) {
      ++batch_.placed;
    } else {
      noteUnexpected(*key, part, placement.reduced);
    }
  }

  /// Under a count in its grace period, or as Streams places a key with a window.
  [[nodiscard, gnu::noinline]] bool fitsOtherwise(std::string_view key, std::string_view part) const {
    const auto fits = [&](std::string_view bytes) {
      return std::ranges::any_of(writer_->rightCounts(), [&](std::uint32_t partitions) {
        return partition::place(*expected_.hashing.partitioner, bytes, partitions).reduced == batch_.partition;
      });
    };
    const auto fitsWithout = [&](const keys::HashedPart& window) {
      return window.of(key).size() < key.size() && fits(window.of(key));
    };
    return (writer_->rightCounts().size() > 1 && fits(part)) ||
           (terms_.isStreams && std::ranges::any_of(roles::windowedParts(), fitsWithout));
  }

  [[gnu::noinline]] void noteUnexpected(std::string_view key, std::string_view part, std::uint32_t belongsOn) {
    // A key that was damaged on its way is not the client's fault.
    const bool matters = terms_.enforced || !writer_->knowsEnough();
    if (matters && !batch_.unchecked.empty() && !wire::readBatch(std::exchange(batch_.unchecked, {}))) {
      batch_.corrupt = true;
    }
    if (batch_.corrupt) {
      return;
    }
    if (batch_.unexpected++ == 0) {
      batch_.firstUnexpected = batch_.records - 1;
      batch_.itsPartition = belongsOn;
    }
    if (terms_.enforced) {
      batch_.fitting.add(*expected_.hashing.partitioner, part, batch_.partition);
    }
    writer_->addUnexpected(key, rule_.hashedPart ? rule_.hashedPart->of(key) : key, batch_.partition);
  }

  void count(Outcome outcome, std::uint64_t records) {
    inspector_.counts.add(outcome, terms_.client, terms_.topic, records);
  }

  [[nodiscard]] std::string reason(const Tally& batch) const {
    const std::optional<Diagnosis>& diagnosis = writer_->diagnose();
    return fmt::format(
        "keyroute refused this batch: the key of its record {} belongs on partition {} of {}, not on {} ({} over {} "
        "partitions{}).{}",
        batch.firstUnexpected + 1, batch.itsPartition, terms_.topic, batch.partition,
        expected_.hashing.partitioner->name, expected_.partitions,
        part_ != nullptr ? ", of " + keys::describe(*part_) : "",
        diagnosis ? fmt::format(" This client's keys {}.", diagnosis->cause) : "");
  }

  Inspector& inspector_;
  std::string_view asSent_;
  Terms terms_;
  const TopicRule& rule_;
  bool exempt_ = false;
  bool mayRefuse_ = false;
  Writer* writer_ = nullptr;  ///< Null if keys cannot be judged.
  Expectation expected_;
  const keys::HashedPart* part_ = nullptr;
  Tally batch_;  ///< The one being read.
  std::vector<Tally> batches_;
  std::size_t badBatches_ = 0;
};

std::optional<std::vector<wire::Refusal>> Inspector::judge(const wire::ProduceRequest& request,
                                                           const config::RoutingFile& file, const Rule& rule) {
  // Older versions have no INVALID_RECORD, and a broker acknowledges an empty partition in them.
  const bool canRefuse = rule && request.version >= wire::kFirstProduceWithBatches;
  std::vector<TopicJudge> judges;
  judges.reserve(request.topics.size());
  bool held = false;
  bool unanswered = false;
  for (const wire::ProduceRequest::Topic& topic : request.topics) {
    TopicJudge& judge = judges.emplace_back(*this, file, request, topic);
    const Ruling ruling = canRefuse ? judge.consult(rule) : Ruling::Pass;
    held = held || ruling == Ruling::Hold;
    unanswered = unanswered || ruling == Ruling::PassUnanswered;
  }
  if (held) {
    return std::nullopt;
  }
  if (unanswered) {
    counts.add(Unread::Unanswered);
  }
  const bool together =
      request.version <= kLastProduceOfKafkaJs && std::ranges::any_of(judges, &TopicJudge::refusesIdempotent);
  std::vector<wire::Refusal> refusals;
  for (TopicJudge& judge : judges) {
    judge.conclude(together, refusals);
  }
  return refusals;
}

}  // namespace keyroute::kafka
