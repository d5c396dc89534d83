#include <algorithm>

#include <fmt/format.h>

#include <keyroute/changes/settings/capture.hpp>
#include <keyroute/changes/settings/pulsar.hpp>

namespace keyroute::settings {
namespace {

using importer::isRefusal;
using importer::statusOf;

/// What a broker answers about a topic's policy when it has topic policies off.
constexpr int kStatusNotAllowed = 405;

struct PulsarCapture {
  const importer::AdminGet& get;
  const importer::ClusterScope& scope;
  const TextSink& sink;
  Family family = pulsarFamily();

  void noteGap(const std::string& why) const { sink(fmt::format("{}{}\n", kNotRead, why)); }

  /// Of a reply that is more than one policy, it keeps only the policies. False if there was none to keep.
  [[nodiscard]] Result<bool> record(const std::string& path, bool isOnePolicy) const {
    Result<importer::AdminReply> reply = get(path);
    const int status = statusOf(reply);
    const Result<json::Document> body = importer::jsonOf(
        path, status == kStatusNotAllowed ? importer::AdminReply{importer::kHttpOk} : std::move(reply), scope);
    if (isRefusal(status)) {
      noteGap(body.error().message);
    }
    if (isRefusal(status) || status == importer::kHttpNotFound) {
      return false;
    }
    return body.map([&](const json::Document& document) {
      std::string kept;
      for (const json::Node member : document.root()) {
        if (isPolicyMember(member.name(), family)) {
          kept += fmt::format("{}{}:{}", kept.empty() ? "" : ",", json::quote(member.name()), json::minify(member));
        }
      }
      sink(fmt::format("GET {} -> 200 {}\n", path, isOnePolicy ? json::minify(document.root()) : "{" + kept + "}"));
      return true;
    });
  }

  /// A namespace or a topic that is refused counts as empty, so that the others are still read.
  [[nodiscard]] Result<importer::ClusterReplies> listTopics() const {
    importer::ClusterScope topicsAlone = scope;
    topicsAlone.brokerDefaults = false;
    const auto getOrSkip = [&](const std::string& path) {
      Result<importer::AdminReply> reply = get(path);
      const auto depth = std::ranges::count(path, '/');  // A namespace's own paths have five or more.
      if (isRefusal(statusOf(reply)) && depth > 4) {
        noteGap(importer::succeeded(path, reply, scope).error().message);
        const bool isTopic = depth > 5 && !path.ends_with("/partitioned") && !path.ends_with(kScalableMember);
        reply = importer::AdminReply{isTopic ? importer::kHttpNotFound : importer::kHttpOk, "[]"};
      }
      return reply;
    };
    return importer::readPulsarCluster(getOrSkip, topicsAlone);
  }

  /// No request gives all of a topic's policies, and `applied=true` skips the global ones. One refusal is enough.
  [[nodiscard]] Result<bool> recordOrdinary(const std::string& topic) const {
    Result<bool> goesOn = true;
    std::string_view last;
    for (const PulsarPolicy& policy : kPulsarPolicies) {
      const bool isNew = std::exchange(last, policy.path()) != policy.path();
      const std::string path = fmt::format("{}/{}", importer::adminPath("persistent", topic), last);
      for (const char* const query : {"", "?isGlobal=true"}) {
        goesOn = isNew && goesOn == true ? record(path + query, true) : goesOn;
      }
    }
    return goesOn;
  }
};

}  // namespace

bool isPolicyMember(std::string_view name, const Family& ordinary) {
  constexpr std::array kOthers{kClusterNameKey, kQuotaGibibytesKey, kInactiveCheckKey, kScalableMember,
                               std::string_view("autoScalePolicy")};
  return !name.empty() && (std::ranges::count(kOthers, name) > 0 ||
                           std::ranges::count(kPulsarPolicies, name, &PulsarPolicy::member) > 0 ||
                           std::ranges::count(ordinary.settings, name, &Setting::brokerKey) > 0 ||
                           std::ranges::count(policy::allFields(), name, &policy::FieldInfo::brokerKey) > 0);
}

Result<void> capturePulsar(const importer::AdminGet& get, const importer::ClusterScope& scope,
                           std::span<const std::string> patterns, const TextSink& sink) {
  const PulsarCapture capture{get, scope, sink};
  sink(kCaptureStart);
  const Result<importer::ClusterReplies> listed = capture.listTopics();
  KEYROUTE_RETURN_IF_ERROR(listed);
  Result<bool> done = scope.brokerDefaults;
  for (const char* const part : {"runtime", "values"}) {
    done = done == true ? capture.record(importer::adminPath("brokers/configuration", part), false) : done;
  }
  for (const importer::Input& input : listed->inputs) {
    const bool isNamespace = input.topicName.empty();
    if (done &&
        (isNamespace || (input.name.starts_with("/admin/v2/scalable/") && isChosen(input.topicName, patterns)))) {
      done = capture.record(input.name, isNamespace);
    }
  }
  std::set<std::string> namespaces;
  for (const auto& [name, partitions] : listed->ordinaryTopics) {
    if (const std::string space = name.substr(0, name.rfind('/')); done && isChosen("persistent://" + name, patterns)) {
      done = namespaces.insert(space).second ? capture.record(importer::adminPath("namespaces", space), false) : done;
      sink(fmt::format("GET {} -> 200\n", importer::adminPath("persistent", name)));
      done = done.and_then([&, &name = name](bool) { return capture.recordOrdinary(name); });
    }
  }
  std::ranges::for_each(listed->gaps, [&](const std::string& gap) { capture.noteGap(gap); });
  return done.map([&](bool) { sink(kCaptureEnd); });
}

}  // namespace keyroute::settings
