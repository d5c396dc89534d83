#include <keyroute/routing/mapping/topic_mapping.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/topic_name.hpp>

namespace keyroute::mapping {
namespace {

/// Upstream's six checks, over a draft whose values are trimmed.
class DraftValidator {
 public:
  DraftValidator(const Draft& draft, const TopicMapping::DeclaredName& declared)
      : draft_(&draft), declared_(&declared) {}

  std::vector<Problem> run() {
    checkRepeatedMarkers();
    checkTopic({}, "defaultTopic", "invalid-default-topic", draft_->defaultTopic);
    checkRules();
    checkClassNames();
    checkTopicsHaveOneClass();
    checkDefaultTopicKeepsItsClass();
    return std::move(problems_);
  }

 private:
  void report(Problem problem) {
    if (problems_.size() <= limits::kLoadProblems) {
      problems_.push_back(std::move(problem));
    }
  }

  [[nodiscard]] std::optional<std::string> declaredName(std::string_view topic) const {
    return *declared_ ? (*declared_)(topic) : std::nullopt;
  }

  void checkRepeatedMarkers() {
    NameIndex seen;
    for (std::uint32_t i = 0; i < draft_->rules.size(); ++i) {
      const Draft::Rule& rule = draft_->rules[i];
      if (const NameIndex::Entry first = seen.insert(rule.marker, i); !first.isNew) {
        report({i, "marker", "duplicate-marker",
                fmt::format("marker {} is already mapped, to {}", inQuotes(rule.marker),
                            inQuotes(draft_->rules[first.value].topic)),
                "keep one mapping for it"});
      }
    }
  }

  void checkTopic(std::optional<std::size_t> rule, std::string_view field, std::string_view code,
                  std::string_view topic) {
    const std::optional<std::string> problem = kafkaNameProblem(topic);
    if (problem && !declaredName(topic)) {
      report({rule, field, code,
              topic.empty() ? fmt::format("{} is missing or blank", field)
                            : fmt::format("the topic name {} {}", inQuotes(topic), *problem),
              "give a legal Kafka topic name"});
    }
  }

  void checkRules() {
    for (std::size_t i = 0; i < draft_->rules.size(); ++i) {
      if (draft_->rules[i].marker.empty()) {
        report({i, "marker", "blank-marker", "marker is missing or blank", "name the marker"});
      }
      checkTopic(i, "topic", "invalid-mapped-topic", draft_->rules[i].topic);
    }
  }

  void checkClassName(std::optional<std::size_t> rule, std::string_view field, std::string_view name) {
    if (!findClass(name) && problems_.size() <= limits::kLoadProblems) {
      report({rule, field, "unknown-topic-class",
              name.empty() ? fmt::format("{} is missing or blank", field) : "unknown topic class " + inQuotes(name),
              suggestChoice(name, kClassNames)});
    }
  }

  void checkClassNames() {
    checkClassName({}, "defaultTopicClass", defaultClassName());
    for (std::size_t i = 0; i < draft_->rules.size(); ++i) {
      checkClassName(i, "topicClass", draft_->rules[i].topicClass);
    }
  }

  [[nodiscard]] std::string_view defaultClassName() const {
    return draft_->defaultTopicClass ? *draft_->defaultTopicClass : className(TopicClass::Technical);
  }

  [[nodiscard]] std::string usualName(const std::string& topic) const { return declaredName(topic).value_or(topic); }

  void checkTopicsHaveOneClass() {
    NameIndex firstRuleOf;
    for (std::uint32_t i = 0; i < draft_->rules.size(); ++i) {
      const Draft::Rule& rule = draft_->rules[i];
      if (rule.topic.empty() || !findClass(rule.topicClass)) {
        continue;
      }
      const Draft::Rule& first = draft_->rules[firstRuleOf.insert(usualName(rule.topic), i).value];
      if (!equalsIgnoringCase(first.topicClass, rule.topicClass)) {
        report({i, "topicClass", "topic-class-conflict",
                fmt::format("topic {} is {} here, but {} for marker {}", inQuotes(rule.topic), rule.topicClass,
                            first.topicClass, inQuotes(first.marker)),
                "give both one class, or use two topics"});
      }
    }
  }

  void checkDefaultTopicKeepsItsClass() {
    const std::string defaultTopic = usualName(draft_->defaultTopic);
    if (defaultTopic.empty() || !findClass(defaultClassName())) {
      return;
    }
    for (std::size_t i = 0; i < draft_->rules.size(); ++i) {
      const Draft::Rule& rule = draft_->rules[i];
      if (findClass(rule.topicClass) && !equalsIgnoringCase(rule.topicClass, defaultClassName()) &&
          usualName(rule.topic) == defaultTopic) {
        report({i, "topicClass", "default-topic-class-conflict",
                fmt::format("{} is the default topic, whose class is {}{}, but this mapping makes it {}",
                            inQuotes(rule.topic), defaultClassName(),
                            draft_->defaultTopicClass ? "" : " when none is given", rule.topicClass),
                "set defaultTopicClass to match, or map the marker to another topic"});
      }
    }
  }

  const Draft* draft_;
  const TopicMapping::DeclaredName* declared_;
  std::vector<Problem> problems_;
};

void trimDraft(Draft& draft) {
  const auto trimInPlace = [](std::string& text) { text = std::string(trim(text)); };
  trimInPlace(draft.defaultTopic);
  if (draft.defaultTopicClass) {
    trimInPlace(*draft.defaultTopicClass);
  }
  for (Draft::Rule& rule : draft.rules) {
    trimInPlace(rule.marker);
    trimInPlace(rule.topic);
    trimInPlace(rule.topicClass);
  }
}

}  // namespace

std::optional<TopicClass> findClass(std::string_view name) {
  const auto* const found =
      std::ranges::find_if(kClassNames, [&](std::string_view known) { return equalsIgnoringCase(known, name); });
  return found == kClassNames.end() ? std::nullopt
                                    : std::optional(static_cast<TopicClass>(found - kClassNames.begin()));
}

tl::expected<TopicMapping, std::vector<Problem>> TopicMapping::create(Draft draft, const DeclaredName& declared) {
  trimDraft(draft);
  if (std::vector<Problem> problems = DraftValidator(draft, declared).run(); !problems.empty()) {
    return tl::unexpected(std::move(problems));
  }
  const auto classOf = [](std::string_view name) { return findClass(name).value_or(TopicClass::Technical); };
  TopicMapping mapping;
  mapping.default_ = {std::move(draft.defaultTopic), classOf(draft.defaultTopicClass.value_or(""))};
  for (Draft::Rule& rule : draft.rules) {
    mapping.ruleByMarker_.insert(rule.marker, static_cast<std::uint32_t>(mapping.rules_.size()));
    mapping.rules_.push_back({std::move(rule.marker), {std::move(rule.topic), classOf(rule.topicClass)}});
  }
  return mapping;
}

Match TopicMapping::match(std::span<const std::string_view> markers) const {
  for (const std::string_view item : markers) {
    // Tried whole first, for a marker whose own name holds a comma or a bracket.
    if (const std::uint32_t* const rule = ruleByMarker_.find(item)) {
      return {*rule, {}};
    }
    if (const Match found = matchList(item); found.rule) {
      return found;
    }
  }
  return {};
}

Match TopicMapping::matchList(std::string_view list) const {
  // Logback prints an event's whole list inside brackets of its own.
  if (list = trim(list); list.starts_with('[')) {
    list.remove_prefix(1);
  }
  std::size_t depth = 0;
  std::string_view outer;
  while (!list.empty()) {
    const std::size_t stop = std::min(list.size(), list.find_first_of(",[]"));
    const std::string_view name = trim(list.substr(0, stop));
    if (const std::uint32_t* const rule = depth <= 1 ? ruleByMarker_.find(name) : nullptr) {
      return {*rule, depth == 1 ? outer : std::string_view()};
    }
    const std::string_view mark = list.substr(stop, 1);
    if (mark == "[" && depth++ == 0) {
      outer = name;
    } else if (mark == "]" && depth > 0) {
      --depth;
    }
    list.remove_prefix(stop + mark.size());
  }
  return {};
}

}  // namespace keyroute::mapping
