#pragma once

#include <string>

#include <keyroute/evidence/tables/snapshot.hpp>

#include "native/cluster/client.hpp"

/// Consumer groups, through the admin API alone: nothing here joins a group or commits for one.
namespace keyroute::native {

/// Adds a group's members and lag, and the offsets of its topics. Throws if the group cannot be read.
void readGroup(KafkaClient& client, const std::string& name, tables::Snapshot& snapshot);

/// The same for every group that the user may see. What cannot be read becomes a remark.
void readAllGroups(KafkaClient& client, tables::Snapshot& snapshot);

}  // namespace keyroute::native
