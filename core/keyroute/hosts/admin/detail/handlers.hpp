#pragma once

#include <keyroute/hosts/admin/detail/call.hpp>

namespace keyroute::admin::detail {

// topic_handlers.cpp
Handled listTopics(const Call& call);
Handled getTopic(const Call& call);
Handled createTopic(const Call& call);
Handled deleteTopic(const Call& call);

// segment_handlers.cpp
/// Splits if the URL names one segment, and merges if it names two.
Handled splitOrMerge(const Call& call);
Handled rebucketSegment(const Call& call);
Handled enforceBounds(const Call& call);

// policy_handlers.cpp. The first three serve a topic if the URL names one, or else a namespace.
Handled getOverride(const Call& call);
Handled setOverride(const Call& call);
Handled removeOverride(const Call& call);
Handled getEffectivePolicy(const Call& call);

// live_handlers.cpp
Handled getStatus(const Call& call);
Handled getTable(const Call& call);
Handled reportFilterLoad(const Call& call);
Handled exchangeKafkaReport(const Call& call);
Handled reportTopicLoad(const Call& call);
Handled getTopicLoad(const Call& call);

}  // namespace keyroute::admin::detail
