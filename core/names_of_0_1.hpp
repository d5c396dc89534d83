#pragma once

#include <keyroute/base/name_index.hpp>
#include <keyroute/base/time.hpp>
#include <keyroute/base/topic_name.hpp>
#include <keyroute/routing/policy/broker_settings.hpp>

// The names that release 0.1 gave to what has been renamed since. Only its forwarding headers include this.
namespace keyroute {

namespace keyless {
class Trial;
struct Scenario;
}  // namespace keyless
namespace traffic {}
namespace capacity {}

namespace strategy {
using namespace keyless;
using Simulation = Trial;
using Workload = Scenario;
}  // namespace strategy

namespace metrics {
using namespace traffic;
}

namespace layout {
using namespace capacity;
}

namespace hash {
[[nodiscard]] inline std::uint64_t forTable(std::string_view bytes) { return tableHash(bytes); }
}  // namespace hash

namespace mapping {
using keyroute::kafkaCollisionKey, keyroute::kafkaNameProblem;
}

namespace autoscale {
using keyroute::after, keyroute::formatDuration, keyroute::formatElapsed, keyroute::parseDuration, keyroute::toMs;
using keyroute::kDayMs, keyroute::kHourMs, keyroute::kMinuteMs, keyroute::kNever, keyroute::kSecondMs;
using policy::BrokerSettings, policy::isModelledBrokerKey, policy::readBrokerSettings;
using policy::kBrokerKeyPrefix, policy::kBrokerSection;
}  // namespace autoscale

}  // namespace keyroute
