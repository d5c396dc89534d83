#include "native/cluster/connection.hpp"

#include <cstdio>
#include <vector>

#include <fmt/format.h>
#include <sys/wait.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>

#include "native/files.hpp"

namespace keyroute::native {
namespace {

Result<std::string> tryReadWhole(const std::string& path, std::size_t limit) {
  try {
    return readWhole(path, limit);
  } catch (const FileError& error) {
    return fail(error.what());
  }
}

Result<std::vector<cluster::Setting>> readSettings(const std::string& file) {
  return tryReadWhole(file, limits::kMiB).and_then([&](std::string bytes) {
    return decodeText(std::move(bytes))
        .and_then([](const DecodedText& decoded) { return cluster::parseSettingsFile(decoded.text); })
        .map_error([&](const Error& error) { return Error{inputName(file) + ": " + error.message}; });
  });
}

}  // namespace

Result<cluster::Connection> connectionOf(const std::string& file, std::span<const cluster::Setting> settings,
                                         const std::string& brokers, const std::string& tokenCommand) {
  Result<std::vector<cluster::Setting>> given = file.empty() ? std::vector<cluster::Setting>() : readSettings(file);
  KEYROUTE_RETURN_IF_ERROR(given);
  given->insert(given->end(), settings.begin(), settings.end());
  if (!brokers.empty()) {
    given->push_back({"bootstrap.servers", brokers});
  }
  return cluster::makeConnection(
      *given, [](const std::string& path) { return tryReadWhole(path, limits::kDocumentBytes); }, tokenCommand);
}

Result<std::string> runTokenCommand(const std::string& command) {
  constexpr std::size_t kTokenBytes = 512 * limits::kKiB;   // The most that a broker takes before a login.
  std::FILE* const output = ::popen(command.c_str(), "r");  // NOLINT(cert-env33-c,bugprone-command-processor)
  if (output == nullptr) {
    return fail("--token-command could not be started");
  }
  std::string printed(kTokenBytes, '\0');
  printed.resize(std::fread(printed.data(), 1, printed.size(), output));
  const int status = ::pclose(output);
  const std::string_view token = trim(printed);
  if (status != 0) {
    return fail(WIFEXITED(status) ? fmt::format("--token-command exited with status {}", WEXITSTATUS(status))
                                  : "--token-command was stopped by a signal");
  }
  if (token.empty() || printed.size() == kTokenBytes || token.find_first_of(" \n\"") != std::string_view::npos) {
    return fail("--token-command must print the token and nothing else");
  }
  return std::string(token);
}

}  // namespace keyroute::native
