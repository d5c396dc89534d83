#include <keyroute/hosts/kafka/counts.hpp>

#include <keyroute/base/text.hpp>
#include <keyroute/clients/roles/topic_role.hpp>
#include <keyroute/hosts/limits.hpp>

namespace keyroute::kafka {
namespace {

constexpr std::array<std::string_view, 6> kOutcomeLabels{"placed",  "misplaced", "keyless",
                                                         "unknown", "exempt",    "refused"};
constexpr std::array<std::string_view, 7> kUnreadLabels{"tls",       "sasl",      "unknown_version", "unparsable",
                                                        "bad_batch", "too_large", "unanswered"};
constexpr std::string_view kOverflowLabel = "_other";

}  // namespace

std::string clientLabel(std::string_view clientId) {
  clientId = roles::streamsApplication(clientId).value_or(clientId);
  std::string label(clientId.empty() ? "_none" : clientId.substr(0, limits::kKafkaClientBytes));
  for (std::size_t at = 0; at < label.size(); ++at) {
    // In a counter's name, `.topic.` ends the client.
    if (!isAlphanumeric(label[at], "._-/") ||
        (label[at] == '.' && std::string_view(label).substr(at).starts_with(".topic"))) {
      label[at] = '_';
    }
  }
  return label;
}

void Counts::nameRecords(Outcome outcome, std::string_view client, std::string_view topic) {
  name_.assign("kafka.records.outcome.").append(kOutcomeLabels[static_cast<std::size_t>(outcome)]);
  name_.append(".client.").append(client).append(".topic.").append(topic.empty() ? "_unknown" : topic);
}

void Counts::add(Outcome outcome, std::string_view client, std::string_view topic, std::uint64_t records) {
  if (records == 0) {
    return;
  }
  nameRecords(outcome, client, topic);
  auto series = series_.find(name_);
  if (series == series_.end()) {
    // Past the limit, new clients lose their names. Past twice that, topics do too.
    std::size_t& made = made_[outcome == Outcome::Misplaced || outcome == Outcome::Refused ? 1 : 0];
    if (made >= limits::kKafkaSeries) {
      nameRecords(outcome, kOverflowLabel, topic);
    }
    if (made >= 2 * limits::kKafkaSeries && !series_.contains(name_)) {
      nameRecords(outcome, kOverflowLabel, kOverflowLabel);
    }
    const auto [entry, isNew] = series_.try_emplace(name_);
    made += isNew ? 1 : 0;
    series = entry;
  }
  bump(series, records);
}

void Counts::add(Unread reason) {
  name_.assign("kafka.unread.reason.").append(kUnreadLabels[static_cast<std::size_t>(reason)]);
  bump(series_.try_emplace(name_).first, 1);
}

void Counts::bump(Series::iterator series, std::uint64_t amount) {
  if (series->second == 0) {
    touched_.push_back(series);
  }
  series->second += amount;
}

std::vector<std::pair<std::string_view, std::uint64_t>> Counts::take() {
  std::vector<std::pair<std::string_view, std::uint64_t>> taken;
  for (const Series::iterator series : std::exchange(touched_, {})) {
    taken.emplace_back(series->first, std::exchange(series->second, 0));
  }
  return taken;
}

}  // namespace keyroute::kafka
