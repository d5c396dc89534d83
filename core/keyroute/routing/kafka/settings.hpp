#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/json/reader.hpp>
#include <keyroute/clients/keys/hashed_part.hpp>

/// The routing file's `kafkaFilter` section.
namespace keyroute::kafka {

inline constexpr std::string_view kSection = "kafkaFilter";

enum class Mode : std::uint8_t { Audit, Enforce, Exempt };

struct TopicRule {
  Mode mode = Mode::Audit;
  std::optional<keys::HashedPart> hashedPart;
  std::vector<std::string> exemptClients;
};

/// In a pattern, of clients or of topics, `*` stands for any text.
struct Settings {
  /// Twice the five minutes after which Java and librdkafka refresh their metadata, and as long as Sarama takes.
  std::uint32_t resizeGraceSeconds = 600;
  std::vector<std::string> exemptClients;
  std::map<std::string, TopicRule, std::less<>> named;
  std::vector<std::pair<std::string, TopicRule>> patterns;
  std::map<std::string, std::string, std::less<>> nameById;
  bool enforces = false;  ///< For any topic.

  /// The entry of that name, else the first whose pattern fits, else the defaults.
  [[nodiscard]] const TopicRule& ruleFor(std::string_view topic) const;
  [[nodiscard]] bool exempts(const TopicRule& rule, std::string_view client) const;

 private:
  TopicRule defaultRule_;
};

/// The 16 bytes of a topic id, written as `kafka-topics --describe` prints it.
[[nodiscard]] std::optional<std::string> readTopicId(json::Reader& reader, json::Node node);

/// Problems go to the reader. A missing section gives the defaults.
[[nodiscard]] Settings readSettings(json::Reader& reader, json::Node section);

}  // namespace keyroute::kafka
