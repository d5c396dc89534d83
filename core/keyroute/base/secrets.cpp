#include <keyroute/base/secrets.hpp>

#include <algorithm>
#include <array>
#include <string>

#include <keyroute/base/text.hpp>

namespace keyroute {
namespace {

bool containsAny(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

/// `scheme://user:password@host`
bool hasPasswordInUrl(std::string_view value) {
  for (std::size_t at = value.find("://"); at != std::string_view::npos; at = value.find("://")) {
    value.remove_prefix(at + 3);
    const std::string_view authority = value.substr(0, value.find_first_of("/ "));
    const std::size_t userEnd = authority.rfind('@');
    if (userEnd != std::string_view::npos && authority.find(':') < userEnd) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool isSecretSetting(std::string_view name) {
  std::string letters = lowerCase(name);
  std::erase_if(letters, [](char letter) { return letter == '.' || letter == '_' || letter == '-' || letter == ' '; });
  if (containsAny(letters, {"password", "passwd", "passphrase", "secret", "jaas", "privatekey", "apikey", "accesskey",
                            "keypem", "keystorekey", "userinfo", "authparam", "authenticationparam", "authorization",
                            "oauthbearerconfig", "license"})) {
    return true;
  }
  // Endings only: `token.endpoint.url`, `key.serializer` and `credentials.source` are no secrets.
  constexpr std::array<std::string_view, 6> kEndings{"token", "tokens", "credential", "credentials", "sslkey", "pwd"};
  return std::ranges::any_of(kEndings, [&](std::string_view ending) { return letters.ends_with(ending); });
}

bool isSecret(std::string_view name, std::string_view value) {
  return isSecretSetting(name) || hasPasswordInUrl(value) ||
         containsAny(lowerCase(value), {"private key-----", "password=", "secret="});
}

}  // namespace keyroute
