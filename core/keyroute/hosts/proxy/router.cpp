#include <keyroute/hosts/proxy/router.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/hosts/proxy/detail/sources.hpp>
#include <keyroute/routing/explain.hpp>

namespace keyroute::proxy {
namespace {

// Envoy refuses a response above 60 KiB of headers.
constexpr std::size_t kExplainedRecords = 10;
constexpr std::size_t kExplanationLineBytes = 400;

// What the ingresses do by themselves. Redpanda's proxy leaves out Java's mask, and does not hash an empty key.
constexpr partition::Partitioner kRedpandaProxy{
    .formula = {partition::KeyHash::Murmur2, partition::Reduction::Unsigned}, .hashes = partition::Hashes::NonEmpty};
constexpr partition::Partitioner kKarapace{.formula = {partition::KeyHash::Crc32, partition::Reduction::Unsigned},
                                           .hashes = partition::Hashes::NonEmpty};
constexpr partition::Partitioner kIggyServer{.formula = {partition::KeyHash::Xxh32, partition::Reduction::Unsigned}};

const partition::Partitioner& baselineOf(const Settings& settings) {
  if (settings.baseline != nullptr) {
    return *settings.baseline;
  }
  if (settings.ingress == Ingress::Redpanda) {
    return kRedpandaProxy;
  }
  if (settings.ingress == Ingress::Karapace) {
    return kKarapace;
  }
  return settings.ingress == Ingress::Iggy ? kIggyServer : partition::defaultPartitioner();
}

/// The stamps that hold for every route so far.
struct CommonGround {
  const routing::Destination* destination = nullptr;
  std::optional<std::uint64_t> slot;
  std::optional<groupid::GroupId> groupId;
  std::optional<std::uint32_t> shard;

  static CommonGround of(const routing::Route& route) {
    return {route.destination, route.slotId(), route.groupId, route.shard};
  }

  /// False if the two go to different places.
  bool narrowTo(const CommonGround& other) {
    const bool samePlace = destination == other.destination && slot == other.slot;
    destination = destination == other.destination ? destination : nullptr;
    shard = shard == other.shard ? shard : std::nullopt;
    if (!samePlace) {
      slot.reset();
      groupId.reset();
    }
    return samePlace;
  }

  void stamp(std::vector<Stamp>& stamps) const {
    if (destination != nullptr) {
      stamps.push_back({"x-keyroute-topic", headerSafe(destination->name)});
      if (destination->topicClass) {
        stamps.push_back({"x-keyroute-class", std::string(mapping::className(*destination->topicClass))});
      }
      if (slot) {
        stamps.push_back(
            {destination->scalable() ? "x-keyroute-segment" : "x-keyroute-partition", std::to_string(*slot)});
      }
    }
    if (groupId) {
      stamps.push_back({"x-keyroute-group", groupid::format(*groupId)});
    }
    if (shard) {
      stamps.push_back({"x-keyroute-shard", std::to_string(*shard)});
    }
  }
};

}  // namespace

/// Routes the records of one request, and builds its verdict.
class Router::Decision {
 public:
  Decision(Router& router, const Request& request)
      : router_(router),
        settings_(router.settings()),
        verdict_(router.verdict_),
        request_(request),
        explains_(settings_.explain == Explain::Always ||
                  (settings_.explain == Explain::OnRequest && request.header(kExplainRequestHeader))) {}

  const Verdict& run() {
    for (const detail::Record& record : router_.batch_.records) {
      if (auto refusal = add(record)) {
        if (router_.batch_.records.size() > 1) {
          refusal->reason = fmt::format("record {}: {}", position_, refusal->reason);
        }
        return router_.refuseWith(std::move(*refusal), route_.destination);
      }
      ++position_;
    }
    if (verdict_.mixedBatch && settings_.refuseMixedBatch) {
      return router_.refuseWith({422, "mixed-batch", "the records do not all go to one partition"},
                                common_.destination);
    }
    if (!settings_.shadow) {
      common_.stamp(verdict_.stamps);
    }
    if (verdict_.rewrittenBody) {
      verdict_.rewrittenBody->append(request_.body.value_or("").substr(copied_));
    }
    return verdict_;
  }

 private:
  std::optional<Refusal> add(const detail::Record& record) {
    message_ = {record.topic, record.markers, record.key, record.partition};
    route_ = router_.table_.route(message_);
    if (record.partition && !settings_.allowExplicitPartition) {
      return Refusal{403, "explicit-partition", "requests may not name a partition here; send a key"};
    }
    whyKeyIsUnknown_ = record.partition || route_.destination == nullptr ? "" : record.whyKeyIsUnknown;
    if (!whyKeyIsUnknown_.empty()) {
      route_ = routing::Route(routing::Status::Unpredictable, route_.destination);
    }
    if (route_.refused()) {
      const std::uint16_t status = route_.status == routing::Status::UnknownTopic ? 404 : 400;
      return Refusal{status, routing::statusName(route_.status), whyNotPlaced()};
    }
    if (route_.status == routing::Status::Unpredictable && settings_.refuseUnknownKey) {
      return Refusal{422, "unknown-key", whyNotPlaced()};
    }
    const Outcome outcome = place(record);
    tally(settings_.shadow ? shadowOf(outcome) : outcome, record.messages);
    if (position_ == 0) {
      common_ = CommonGround::of(route_);
    } else if (!common_.narrowTo(CommonGround::of(route_))) {
      verdict_.mixedBatch = true;
    }
    if (explains_) {
      explain();
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string whyNotPlaced() const {
    return whyKeyIsUnknown_.empty() ? routing::whyNotPlaced(message_, route_) : std::string(whyKeyIsUnknown_);
  }

  [[nodiscard]] std::optional<std::uint64_t> bytesOf(const detail::Record& record) const {
    if (record.bytes) {
      return record.bytes;
    }
    return request_.body ? request_.body->size() : request_.contentLength();
  }

  Outcome place(const detail::Record& record) {
    Outcome outcome = record.partition ? Outcome::Explicit : Outcome::Keyed;
    if (route_.status == routing::Status::Unpredictable) {
      return Outcome::UnknownKey;
    }
    if (route_.status == routing::Status::Keyless) {
      outcome = Outcome::Keyless;
      if (record.opening && !settings_.keyless) {
        return outcome;
      }
      router_.table_.choose(route_, router_.pickKeyless(*route_.destination, bytesOf(record).value_or(0)));
    }
    if (settings_.shadow) {
      return outcome;
    }
    if (route_.segment) {
      verdict_.arrivals.push_back({route_.destination, route_.segment->id, record.messages, bytesOf(record)});
    }
    if (record.opening && route_.partition && !ingressAgrees(outcome)) {
      writePartition(*record.opening, *route_.partition);
    }
    return outcome;
  }

  /// True when the body, left as it is, already takes the record where it is routed.
  [[nodiscard]] bool ingressAgrees(Outcome outcome) const {
    const bool hashedAsIggy = route_.destination->partitioning.partitioner.value->system == partition::System::Iggy;
    return outcome == Outcome::Explicit ||
           (outcome == Outcome::Keyed && settings_.ingress == Ingress::Iggy && hashedAsIggy);
  }

  void writePartition(const detail::Opening& opening, std::uint32_t partition) {
    std::string& body = verdict_.rewrittenBody ? *verdict_.rewrittenBody : verdict_.rewrittenBody.emplace();
    body += request_.body.value_or("").substr(copied_, opening.offset - copied_);
    body += opening.filledWith(partition);
    copied_ = opening.offset + opening.size;
  }

  [[nodiscard]] Outcome shadowOf(Outcome outcome) const {
    if (outcome == Outcome::Explicit || route_.status != routing::Status::Placed) {
      return Outcome::ShadowSame;  // Enforcing would leave it alone too.
    }
    if (outcome == Outcome::Keyless || !route_.partition) {
      return Outcome::ShadowUnknown;
    }
    const auto today = partition::place(baselineOf(settings_), message_.key, route_.destination->slotCount());
    if (!today.partition() && !today.keyless()) {
      return Outcome::ShadowUnknown;
    }
    return today.partition() == route_.partition ? Outcome::ShadowSame : Outcome::ShadowDiffers;
  }

  void tally(Outcome outcome, std::uint32_t messages) {
    std::vector<Tally>& tallies = verdict_.tallies;
    if (tallies.empty() || tallies.back().outcome != outcome || tallies.back().destination != route_.destination) {
      tallies.push_back({route_.destination, outcome, 0});
    }
    tallies.back().messages += messages;
  }

  void explain() {
    const std::size_t records = router_.batch_.records.size();
    if (position_ == kExplainedRecords) {
      addLine("and " + counted(records - position_, "more record"));
    } else if (records > 1 && position_ < kExplainedRecords) {
      const bool placed = route_.status == routing::Status::Placed;
      addLine(fmt::format("record {}: {}", position_, placed ? routing::summarise(message_, route_) : whyNotPlaced()));
    } else if (records == 1 && !whyKeyIsUnknown_.empty()) {
      addLine("key: unknown (" + whyNotPlaced() + ")");
    } else if (records == 1) {
      for (const Step& step : routing::explain(router_.table_, message_, route_)) {
        addLine(fmt::format("{}: {} ({})", step.stage, step.result, step.why));
      }
    }
  }

  void addLine(std::string_view line) {
    verdict_.explanation.push_back(headerSafe(printable(line.substr(0, kExplanationLineBytes))));
  }

  Router& router_;
  const Settings& settings_;
  Verdict& verdict_;
  const Request& request_;
  bool explains_;
  CommonGround common_;
  std::size_t copied_ = 0;  ///< How much of the body is in the rewritten one.

  // The record at hand.
  std::size_t position_ = 0;
  routing::Message message_;
  routing::Route route_;
  std::string_view whyKeyIsUnknown_;
};

Router::Router(routing::Table table, std::uint64_t seed, Scope scope)
    : table_(std::move(table)), scope_(std::move(scope)), random_(seed), keyless_(table_.destinations().size()) {
  if (settings().ingress == Ingress::Iggy) {
    iggy_.emplace(table_.file());
  }
}

const Verdict& Router::decide(const Request& request) {
  if (request.body && request.body->size() > settings().maxBodyBytes) {
    return bodyTooLarge();
  }
  resetVerdict();
  batch_.clear();
  ++requests_;
  auto reading = read(request);
  if (!reading) {
    return refuseWith(std::move(reading.error()));
  }
  switch (*reading) {
    case detail::Reading::Complete:
      return Decision(*this, request).run();
    case detail::Reading::NeedsBody:
      if (request.contentLength() > settings().maxBodyBytes) {
        return bodyTooLarge();
      }
      verdict_.needsBody = true;
      break;
    case detail::Reading::NotAMessage:
      verdict_.tallies.push_back({.outcome = Outcome::Passed});
      break;
  }
  return verdict_;
}

const Verdict& Router::bodyTooLarge() {
  return refuseWith({413, "body-too-large",
                     fmt::format("the body is larger than {} bytes (proxy.maxBodyBytes)", settings().maxBodyBytes)});
}

const Verdict& Router::bodyTooSlow() {
  return refuseWith({408, "body-too-slow",
                     fmt::format("the body did not end within {} ms (proxy.bodyTimeoutMs)", settings().bodyTimeoutMs)});
}

Checked<detail::Reading> Router::read(const Request& request) {
  if (!scope_.covers(request)) {
    return detail::Reading::NotAMessage;
  }
  if (settings().ingress == Ingress::None) {
    return detail::readFromSources(settings(), request, batch_);
  }
  if (request.header(":method") != "POST") {
    return detail::Reading::NotAMessage;
  }
  // An Iggy name may hold a semicolon, which no Kafka name can.
  const auto segments = ingressSegments(request.path(), !iggy_);
  if (!segments) {
    return detail::brokenEscape("the path");
  }
  const std::vector<std::string>& prefix = settings().pathPrefix;
  if (std::ranges::mismatch(prefix, *segments).in1 != prefix.end()) {
    return detail::Reading::NotAMessage;
  }
  const detail::Segments path = detail::Segments(*segments).subspan(prefix.size());
  return iggy_ ? iggy_->read(path, request, batch_)
               : detail::readKafkaProduce(settings().ingress, path, request, batch_);
}

/// All the keyless records of a request get one slot, so that they alone never make a batch mixed.
std::uint32_t Router::pickKeyless(const routing::Destination& destination, std::uint64_t bytes) {
  // What a record adds to a Kafka batch at least. It also moves a stream of empty messages along.
  constexpr std::uint64_t kLeastRecordBytes = 7;
  KeylessState& state = keyless_[static_cast<std::size_t>(&destination - table_.destinations().data())];
  const keyless::PartitionList slots(destination.slotCount());
  const bool sticky = settings().keyless == KeylessRule::Sticky;
  if (state.request == 0) {
    // Workers that all began at 0, after every new table, would favour the first partitions.
    state.roundRobin = keyless::RoundRobin(static_cast<std::uint32_t>(random_.below(slots.count())));
  }
  if (state.request != requests_) {
    state.request = requests_;
    state.slot = sticky ? state.sticky.partition(slots, random_) : state.roundRobin.next(slots);
  }
  if (sticky && state.sticky.holdsPartition()) {
    state.sticky.count(std::max(bytes, kLeastRecordBytes), settings().stickyBytes);
  }
  return state.slot;
}

void Router::resetVerdict() {
  verdict_.needsBody = false;
  verdict_.mixedBatch = false;
  verdict_.refusal.reset();
  verdict_.rewrittenBody.reset();
  verdict_.stamps.clear();
  verdict_.explanation.clear();
  verdict_.tallies.clear();
  verdict_.arrivals.clear();
}

const Verdict& Router::refuseWith(Refusal refusal, const routing::Destination* destination) {
  resetVerdict();
  verdict_.tallies.push_back({destination, settings().shadow ? Outcome::ShadowRefused : Outcome::Refused});
  if (!settings().shadow) {
    verdict_.refusal = std::move(refusal);
  }
  return verdict_;
}

}  // namespace keyroute::proxy
