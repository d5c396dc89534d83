#include "gui/views/cluster_form.hpp"

namespace keyroute::gui {
namespace {

/// The first of each sets nothing, and leaves the choice to the file or to librdkafka.
constexpr std::array<std::string_view, 5> kSecurityProtocols{"Default", "PLAINTEXT", "SSL", "SASL_PLAINTEXT",
                                                             "SASL_SSL"};
constexpr std::array<std::string_view, 4> kSaslMechanisms{"Default", "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"};

std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string_view word : split(text, ' ')) {
    // A space after a comma does not end a list.
    if (!words.empty() && words.back().ends_with(',')) {
      words.back() += word;
    } else if (!word.empty()) {
      words.emplace_back(word);
    }
  }
  return words;
}

void explainWhyNot() {
  const Card card("A live cluster");
  remark(Tone::Neutral, "A web page cannot speak Kafka's protocol, since browsers give it no plain connection.",
         "Connect in keyroute-explorer, or run this command and drop audit.json here.");
  constexpr std::string_view kCommand = "keyroute audit -b HOST:9092 -F client.properties --json > audit.json";
  paragraph(kCommand, kMono);
  copyButton("Copy this command", std::string(kCommand));
}

}  // namespace

Result<std::vector<std::vector<std::string>>> readJoins(std::string_view text) {
  std::vector<audit::JoinedTopics> joins;
  for (const std::string& word : wordsOf(text)) {
    Result<audit::JoinedTopics> join = audit::parseJoin(word);
    KEYROUTE_RETURN_IF_ERROR(join);
    joins.push_back(std::move(*join));
  }
  return joins;
}

bool ClusterForm::logsIn() const {
  return kSecurityProtocols[protocol_].starts_with("SASL") || (protocol_ == 0 && !trim(settingsFile_).empty());
}

Result<job::Request> ClusterForm::request() const {
  job::Request request{.brokers = std::string(trim(brokers_)),
                       .settingsFile = std::string(trim(settingsFile_)),
                       .readsSettings = readsSettings_,
                       .tenant = std::string(trim(tenant_))};
  if (request.brokers.empty() && request.settingsFile.empty()) {
    return fail("name the brokers, or a settings file that does");
  }
  const auto set = [&](std::string_view name, std::string_view value, bool isGiven) {
    if (isGiven) {
      request.settings.push_back({std::string(name), std::string(value)});
    }
  };
  set("security.protocol", kSecurityProtocols[protocol_], protocol_ > 0);
  set("sasl.mechanism", kSaslMechanisms[mechanism_], logsIn() && mechanism_ > 0);
  set("sasl.username", user_, logsIn() && !user_.empty());
  set(job::kPasswordSetting, password_, (logsIn() || request.isPulsar()) && !password_.empty());
  if (request.isPulsar()) {
    std::erase_if(request.settings,
                  [](const cluster::Setting& setting) { return setting.name != job::kPasswordSetting; });
  }
  for (const std::string& word : wordsOf(topics_)) {
    for (const std::string_view pattern : split(word, ',')) {
      request.patterns.emplace_back(pattern);
    }
  }
  return readJoins(joins_).map([&](std::vector<audit::JoinedTopics> joins) {
    request.joins = std::move(joins);
    return request;
  });
}

void ClusterForm::offer() {
  if (button("Connect to a cluster")) {
    isOpen_ = !isOpen_;
    password_ = {};
  }
}

void ClusterForm::draw(Workspace& workspace) {
  if (!isOpen_) {
    return;
  }
  if (!workspace.canConnect) {
    explainWhyNot();
    return;
  }
  const Card card("A live cluster",
                  readsSettings_ ? "It is only read. For Pulsar, give its admin URL as the brokers."
                                 : "It is only read: the newest records of each topic, and the consumer groups.");
  const float wide = std::min(300.F, roomAcross());
  {
    Form form;
    form.text("Brokers", brokers_, {wide, "host:9092"});
    const bool isPulsar =
        job::Request{.brokers = std::string(trim(brokers_)), .readsSettings = readsSettings_}.isPulsar();
    if (isPulsar) {
      form.text("Tenant", tenant_, {170, "all"});
      form.text("Token", password_, {.width = 170, .secret = true});
      form.text("CA file", settingsFile_, {wide, "the system's"});
    } else {
      form.text("Settings file", settingsFile_, {wide, "client.properties"});
      form.choice("Security", protocol_, kSecurityProtocols, 170);
    }
    if (logsIn() && !isPulsar) {
      form.choice("Mechanism", mechanism_, kSaslMechanisms, 170);
      form.text("User", user_, {170});
      form.text("Password", password_, {.width = 170, .secret = true});
    }
    form.text("Only these topics", topics_, {wide, "all, or such as orders*"});
    if (!readsSettings_) {
      form.text("Joined topics", joins_, {wide, "orders,customers"});
    }
  }
  if (button(readsSettings_ ? "Read its settings" : "Audit it", Icon::None, Emphasis::Primary)) {
    request()
        .map([&](job::Request wanted) {
          workspace.wantsAudit = std::move(wanted);
          password_ = {};
        })
        .or_else([&](const Error& error) { workspace.notifyOfFailure("connect", error); });
  }
}

}  // namespace keyroute::gui
