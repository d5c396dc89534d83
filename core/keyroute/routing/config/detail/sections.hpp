#pragma once

#include <keyroute/base/json/reader.hpp>
#include <keyroute/routing/config/routing_file.hpp>

/// The readers of a routing file's sections. Each fills in its part of the file and reports what is wrong with it.
namespace keyroute::config::detail {

/// `defaults` and `namespaces`. Ids and counts are held to the layout only if it was read without a problem.
void readTopics(json::Reader& reader, RoutingFile& file, bool layoutIsKnown);

/// The declared topic that a string names, or null. A name that several namespaces share is a problem.
const Topic* referencedTopic(json::Reader& reader, const RoutingFile& file, json::Node name);

/// `topicMapping`, once the topics are read.
void readTopicMapping(json::Reader& reader, RoutingFile& file);

/// `joins`, once the topics are read.
void readJoins(json::Reader& reader, RoutingFile& file);

void readTests(json::Reader& reader, RoutingFile& file);

}  // namespace keyroute::config::detail
