#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/autoscale/segments/metadata.hpp>
#include <keyroute/base/json/document.hpp>
#include <keyroute/changes/importer/importer.hpp>

namespace keyroute::importer::detail {

/// One value that an input asks the routing file to hold.
struct Fact {
  enum class Owner : std::uint8_t { File, Namespace, Topic, Marker };

  Owner owner = Owner::File;
  std::string name;               ///< Of the topic or marker.
  std::vector<std::string> path;  ///< Members below the owner. With none, the fact only declares the owner.
  std::string valueText;          ///< JSON.
  Place place;
};

enum class Certainty : std::uint8_t { No, Maybe, Surely };

/// What one input gives. With an error among the findings, the rest is not used.
struct Contribution {
  std::string namespaceName;  ///< Empty if neither the user nor the input names one.
  std::vector<Fact> facts;
  std::optional<segments::Metadata> metadata;  ///< Of the one topic that the facts are about.
  Findings findings;
  Certainty fromPulsar5 = Certainty::No;
  std::optional<policy::Override> effectivePolicy;  ///< Of that topic, which the first fact declares.
};

// The readers. Text is decoded.
[[nodiscard]] Contribution readLogback(std::string_view text, const Options& options);
[[nodiscard]] Contribution readKafkaTopics(std::string_view text, const Options& options);
[[nodiscard]] Contribution readStrimzi(std::string_view text, const Options& options);
[[nodiscard]] Contribution readTerraform(json::Node root, const Options& options);
[[nodiscard]] Contribution readKcatText(std::string_view text, const Options& options);
[[nodiscard]] Contribution readKcatJson(json::Node root, const Options& options);
[[nodiscard]] Contribution readBrokerConf(std::string_view text);
[[nodiscard]] Contribution readPulsarJson(json::Node root, const Input& input, const Options& options);

}  // namespace keyroute::importer::detail
