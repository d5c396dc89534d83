#include <keyroute/hosts/cluster/settings.hpp>

#include <algorithm>
#include <initializer_list>
#include <map>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/property_lines.hpp>
#include <keyroute/base/secrets.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/changes/importer/properties.hpp>
#include <keyroute/hosts/cluster/java_stores.hpp>

namespace keyroute::cluster {
namespace {

bool startsWithAny(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// Settings that only the Java client has. They are translated, or have no bearing on librdkafka.
bool isJavaOnly(std::string_view name) {
  return startsWithAny(name, {"sasl.jaas.", "sasl.login.", "sasl.client.", "ssl.truststore.", "ssl.keystore.type",
                              "ssl.keystore.key", "ssl.keystore.certificate.", "ssl.protocol", "ssl.enabled.protocols",
                              "ssl.keymanager.", "ssl.trustmanager.", "ssl.secure.", "key.serializer",
                              "key.deserializer", "value.serializer", "value.deserializer"});
}

bool concernsConnecting(std::string_view name) {
  return startsWithAny(name, {"bootstrap.", "security.", "sasl.", "ssl.", "enable.ssl.", "client.id", "client.rack"});
}

/// Groups, commits, topic creation and sending, and what decides which records are seen or would print a secret.
bool isOurs(std::string_view name) {
  return startsWithAny(name, {"group.", "enable.auto.", "auto.", "topic.auto.", "allow.auto.", "offset.store.",
                              "partition.assignment.", "isolation.level", "enable.partition.eof", "transactional.",
                              "message.max.bytes", "test.mock.", "debug", "log"});
}

/// The options of `Module required name="value" …;`, whose values may be in either quotes or none.
Result<std::map<std::string, std::string>> parseJaasOptions(std::string_view text) {
  std::map<std::string, std::string> options;
  for (std::size_t equals = text.find('='); equals != std::string_view::npos; equals = text.find('=')) {
    const std::string_view before = trim(text.substr(0, equals));
    std::string& value = options[std::string(before.substr(before.find_last_of(" \t\n") + 1))];
    text = trim(text.substr(equals + 1));
    const char quote = text.starts_with('"') || text.starts_with('\'') ? text.front() : '\0';
    std::size_t at = quote == '\0' ? std::min(text.find_first_of(" \t;"), text.size()) : 1;
    value = quote == '\0' ? text.substr(0, at) : "";
    for (; quote != '\0' && at < text.size() && text[at] != quote; ++at) {
      at += text[at] == '\\' && at + 1 < text.size() ? 1 : 0;
      value += text[at];
    }
    if (quote != '\0' && at++ == text.size()) {
      return fail("sasl.jaas.config has a quote that is never closed");
    }
    text.remove_prefix(at);
  }
  return options;
}

class JavaTranslation {
 public:
  JavaTranslation(std::span<const Setting> given, const ReadFile& readFile, Connection& connection)
      : readFile_(readFile), connection_(connection) {
    for (const Setting& setting : given) {
      values_[setting.name] = setting.value;
    }
  }

  Result<void> run() {
    for (const auto& [java, own] : {std::pair("ssl.truststore.certificates", "ssl.ca.pem"),
                                    std::pair("ssl.keystore.certificate.chain", "ssl.certificate.pem"),
                                    std::pair("ssl.keystore.key", "ssl.key.pem")}) {
      if (!values_[java].empty()) {
        set(own, pemOnLines(values_[java]));
      }
    }
    return login().and_then([this] { return trustStore(); }).and_then([this] { return keyStore(); });
  }

 private:
  void set(std::string name, std::string value) { connection_.settings.push_back({std::move(name), std::move(value)}); }

  Result<void> login() {
    const std::string_view jaas = values_["sasl.jaas.config"];
    if (jaas.empty() || !connection_.tokenCommand.empty()) {
      return {};
    }
    auto options = parseJaasOptions(jaas);
    const std::string& endpoint = values_["sasl.oauthbearer.token.endpoint.url"];
    if (options && contains(jaas, "OAuthBearerLoginModule") && !endpoint.empty()) {
      logInByOidc(*options);
      return {};
    }
    if (!contains(jaas, "PlainLoginModule") && !contains(jaas, "ScramLoginModule")) {
      return fail(
          "sasl.jaas.config is understood for PLAIN, SCRAM, and OIDC with sasl.oauthbearer.token.endpoint.url. For "
          "Kerberos or OAuth of another kind, such as MSK's IAM, give librdkafka's own settings or --token-command");
    }
    if (!options || !options->contains("username") || !options->contains("password")) {
      return fail(options ? "sasl.jaas.config needs a username and a password. To go on over several lines, end each "
                            "but the last with a backslash"
                          : options.error().message);
    }
    if (lowerCase((*options)["tokenauth"]) == "true") {
      return fail("sasl.jaas.config asks for a delegation token, which librdkafka cannot use");
    }
    set("sasl.username", (*options)["username"]);
    set("sasl.password", (*options)["password"]);
    return {};
  }

  void logInByOidc(const std::map<std::string, std::string>& options) {
    constexpr std::string_view kExtension = "extension_";
    std::string extensions;
    for (const auto& [name, value] : options) {
      if (name == "clientId" || name == "clientSecret") {
        set(name == "clientId" ? "sasl.oauthbearer.client.id" : "sasl.oauthbearer.client.secret", value);
      } else if (name == "scope") {
        set("sasl.oauthbearer.scope", value);
      } else if (name.starts_with(kExtension)) {
        extensions += fmt::format("{}{}={}", extensions.empty() ? "" : ",", name.substr(kExtension.size()), value);
      }
    }
    if (!extensions.empty()) {
      set("sasl.oauthbearer.extensions", extensions);
    }
    set("sasl.oauthbearer.method", "oidc");
  }

  /// A store's kind is told by its content, as Java does: its stated type is often wrong.
  static bool isPem(std::string_view store) { return contains(store, "-----BEGIN "); }

  Result<void> trustStore() {
    const std::string& path = values_["ssl.truststore.location"];
    if (path.empty() || !values_["ssl.ca.location"].empty()) {
      return {};
    }
    Result<std::string> store = readFile_(path);
    if (!store) {
      return fail("ssl.truststore.location: " + store.error().message);
    }
    if (isJks(*store)) {
      const Result<std::string> pem = trustedInJks(*store);
      if (!pem) {
        return fail(fmt::format("ssl.truststore.location: {} {}", path, pem.error().message));
      }
      set("ssl.ca.pem", *pem);
    } else if (isPem(*store)) {
      set("ssl.ca.location", path);
    } else {
      connection_.trustStore = std::move(*store);
      connection_.trustStorePassword = values_["ssl.truststore.password"];
    }
    return {};
  }

  Result<void> keyStore() {
    const std::string& path = values_["ssl.keystore.location"];
    if (path.empty() || !values_["ssl.key.location"].empty()) {
      return {};
    }
    const Result<std::string> store = readFile_(path);
    if (!store) {
      return fail("ssl.keystore.location: " + store.error().message);
    }
    if (isJks(*store)) {
      return fail(fmt::format(
          "{} is a JKS store, whose private key only Java reads. Make a copy with `keytool -importkeystore "
          "-srckeystore {} -destkeystore store.p12 -deststoretype PKCS12`, and add -X ssl.keystore.location=store.p12",
          path, shellWord(path)));
    }
    set(isPem(*store) ? "ssl.key.location" : "ssl.keystore.location", path);
    if (isPem(*store)) {
      set("ssl.certificate.location", path);
    }
    return {};
  }

  const ReadFile& readFile_;
  Connection& connection_;
  std::map<std::string, std::string> values_;
};

}  // namespace

std::string Setting::label() const {
  if (contains(name, ".") && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz._") == std::string::npos) {
    return name;
  }
  return line > 0 ? fmt::format("the setting on line {}", line) : "a setting of -X";
}

Result<Setting> parseSetting(std::string_view text) {
  const auto [name, value] = splitOnce(text, '=');
  if (!contains(text, "=") || trim(name).empty()) {
    return fail("a setting is NAME=VALUE");
  }
  return Setting{std::string(trim(name)), std::string(value)};
}

Result<std::vector<Setting>> parseSettingsFile(std::string_view text) {
  std::vector<Setting> settings;
  bool isJava = false;
  std::map<std::string, std::uint32_t> lineOf;
  PropertyLines entries(text);
  while (const auto entry = entries.next()) {
    isJava = isJava || isJavaOnly(entry->name);
    lineOf[entry->name] = entry->line;
  }
  if (isJava) {
    return importer::parseProperties(text).map([&](const importer::Properties& properties) {
      for (const auto& [name, value] : properties) {
        if (concernsConnecting(name)) {
          settings.push_back({name, value, lineOf[name]});
        }
      }
      return settings;
    });
  }
  // To kcat a backslash is a character like any other.
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = trim(takeLine(text));
    if (contains(line, "\r")) {
      return fail("the lines end in CR alone; save the file with LF or CRLF line ends");
    }
    if (line.empty() || line.starts_with('#') || line.starts_with('!')) {
      continue;
    }
    const Result<Setting> setting = parseSetting(line);
    if (!setting) {
      return fail(fmt::format("line {} is not NAME=VALUE", number));
    }
    settings.push_back({setting->name, std::string(trim(setting->value)), number});
  }
  return settings;
}

Result<Connection> makeConnection(std::span<const Setting> given, const ReadFile& readFile, std::string tokenCommand) {
  Connection connection{.tokenCommand = std::move(tokenCommand)};
  for (const Setting& setting : given) {
    if (setting.line == 0 && setting.value.empty() && isSecretSetting(setting.name)) {
      return fail(setting.label() + " has no value; leave no space after the equals sign");
    }
    if (concernsConnecting(setting.name) && setting.line > 0 &&
        (contains(setting.value, "${file:") || contains(setting.value, "${env:"))) {
      return fail(setting.label() + " refers to a config provider, which only Java resolves: give the value itself");
    }
  }
  KEYROUTE_RETURN_IF_ERROR(JavaTranslation(given, readFile, connection).run());
  for (const Setting& setting : given) {
    if (setting.name == "bootstrap.servers" || setting.name == "metadata.broker.list") {
      connection.brokers = setting.value;
    } else if (isOurs(setting.name)) {
      if (setting.line == 0) {
        connection.overruled.push_back(setting.name);
      }
    } else if (!connection.tokenCommand.empty() && setting.name.starts_with("sasl.")) {
      continue;  // They are for the login that the command replaces.
    } else if (setting.name == "ssl.endpoint.identification.algorithm" && setting.value.empty()) {
      connection.settings.push_back({setting.name, "none", setting.line});
    } else if (!isJavaOnly(setting.name) && setting.name != "ssl.keystore.location") {
      connection.settings.push_back(setting);
    }
  }
  if (!connection.tokenCommand.empty()) {
    connection.settings.insert(connection.settings.begin(),
                               {{"security.protocol", "SASL_SSL"}, {"sasl.mechanism", "OAUTHBEARER"}});
  }
  if (trim(connection.brokers).empty()) {
    return fail("name the brokers with -b, or with bootstrap.servers in the file");
  }
  if (connection.brokers.find_first_of("@=") != std::string::npos) {
    return fail("the brokers are HOST:PORT,HOST:PORT. Give a user and a password as sasl.username and sasl.password");
  }
  connection.secrets.push_back(connection.trustStorePassword);
  for (const Setting& setting : connection.settings) {
    if (isSecret(setting.name, setting.value)) {
      connection.secrets.push_back(setting.value);
    }
  }
  return connection;
}

std::string Connection::scrub(std::string text) const {
  for (const std::string& secret : secrets) {
    text = withoutSecret(std::move(text), secret);
  }
  return text;
}

}  // namespace keyroute::cluster
