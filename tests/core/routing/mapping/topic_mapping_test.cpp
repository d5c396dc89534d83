#include <doctest/doctest.h>

#include <keyroute/routing/mapping/topic_mapping.hpp>

using namespace keyroute;

namespace {

std::string problemsOfDraft(mapping::Draft draft) {
  const auto created = mapping::TopicMapping::create(std::move(draft));
  std::string codes;
  for (const mapping::Problem& problem : created ? std::vector<mapping::Problem>() : created.error()) {
    codes.append(codes.empty() ? "" : " ").append(problem.code);
  }
  return codes;
}

}  // namespace

TEST_CASE("the six kinds of mapping failure, and their near misses") {
  CHECK(problemsOfDraft({"logs", {}, {{"A", "a", "AUDIT"}, {" A ", "a", "AUDIT"}}}) == "duplicate-marker");
  CHECK(problemsOfDraft({"logs", {}, {{"A", "a", "AUDIT"}, {"a", "a", "audit"}}}).empty());

  for (const std::string& name : {std::string(" "), std::string(".."), std::string(250, 'x'), std::string("a b")}) {
    CHECK(problemsOfDraft({name, {}, {}}) == "invalid-default-topic");
    CHECK(problemsOfDraft({"logs", {}, {{"A", name, "AUDIT"}}}) == "invalid-mapped-topic");
  }
  CHECK(problemsOfDraft({std::string(249, 'x'), {}, {{"A", " ... ", "AUDIT"}}}).empty());
  CHECK(problemsOfDraft({"logs", {}, {{" ", "a", "AUDIT"}}}) == "blank-marker");

  CHECK(problemsOfDraft({"logs", "LOUD", {}}) == "unknown-topic-class");
  CHECK(problemsOfDraft({"logs", {}, {{"A", "a", ""}}}) == "unknown-topic-class");
  CHECK(problemsOfDraft({"logs", {}, {{"A", "a", "AUDIT"}, {"B", "a", "TECHNICAL"}}}) == "topic-class-conflict");
  CHECK(problemsOfDraft({"logs", {}, {{"A", "logs", "AUDIT"}}}) == "default-topic-class-conflict");
  CHECK(problemsOfDraft({"logs", " audit", {{"A", "logs", "AUDIT"}}}).empty());
}

TEST_CASE("all mapping failures are reported, upstream's first one first") {
  CHECK(problemsOfDraft({"", "x", {{"", "a", "AUDIT"}, {"", "a", "TECHNICAL"}}}) ==
        "duplicate-marker invalid-default-topic blank-marker blank-marker unknown-topic-class topic-class-conflict");
}

TEST_CASE("markers are tried in the event's order, each before its direct references") {
  const auto topics = mapping::TopicMapping::create(
      {"logs", {}, {{"SECURITY", "audit", "AUDIT"}, {"METRICS", "metrics", "PERFORMANCE"}, {"A,B", "odd", "AUDIT"}}});
  REQUIRE(topics.has_value());
  const auto topicFor = [&](const std::vector<std::string_view>& markers) {
    const auto rule = topics->match(markers).rule;
    return (rule ? topics->rules()[*rule].target : topics->defaultTarget()).topic;
  };
  CHECK(topicFor({}) == "logs");
  CHECK(topicFor({"security"}) == "logs");
  CHECK(topicFor({"METRICS", "SECURITY"}) == "metrics");
  CHECK(topicFor({"OTHER, SECURITY ,METRICS"}) == "audit");
  CHECK(topicFor({"METRICS [ SECURITY ]"}) == "metrics");
  CHECK(topicFor({"LOGIN [ OTHER, SECURITY ]", "METRICS"}) == "audit");
  CHECK(topicFor({"LOGIN [ OTHER [ SECURITY ] ], METRICS"}) == "metrics");
  CHECK(topicFor({"[LOGIN [ SECURITY ], METRICS]"}) == "audit");
  CHECK(topicFor({"A,B"}) == "odd");
}
