#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <keyroute/hosts/proxy/protocol.hpp>

#include "cli/server/admin_host.hpp"
#include "cli/server/browser.hpp"
#include "cli/server/http_server.hpp"
#include "cli/server/stop_signals.hpp"
#include "cli/support/command.hpp"
#include "cli/support/installed.hpp"
#include "cli/support/options.hpp"
#include "cli/support/terminal.hpp"

namespace keyroute::cli {
namespace {

constexpr std::uint16_t kDefaultServePort = 7680;

struct ServeOptions {
  std::optional<std::string> file;
  std::string host = "127.0.0.1";
  std::optional<std::uint16_t> port;
  bool open = false;
  std::optional<std::string> webRoot;
  std::optional<std::string> interval;
  std::optional<std::string> retention;
};

std::string playgroundFolder(const ServeOptions& options) {
  const auto folder = options.webRoot ? options.webRoot : installedFile("web");
  if (!folder) {
    throw Failure(
        "the playground is not installed in share/keyroute/web; build it with ./dev build, or give --web-root");
  }
  std::error_code error;
  if (!std::filesystem::is_regular_file(std::filesystem::path(*folder) / "index.html", error)) {
    throw Failure(*folder + ": this is not the playground's folder, as it has no index.html");
  }
  return *folder;
}

Exit servePlayground(const ServeOptions& options) {
  const StopSignals stop;
  HttpServer server({.folder = playgroundFolder(options)});
  // A browser keeps the user's work by port, so a free one is only the second choice.
  auto started = server.start(options.host, options.port.value_or(kDefaultServePort));
  if (!started && !options.port) {
    started = server.start(options.host, 0);
  }
  const std::string url = orFail(std::move(started)) + "/";
  printLine({"The playground is at ", {url, Style::Accent}});
  printLine({{"Press Ctrl-C to stop.", Style::Dim}});
  flushOutput();
  if (options.open && !openInBrowser(url)) {
    warn("found no browser to start; open the address above yourself");
  }
  stop.wait();
  return Exit::Fine;
}

admin::Access accessFromEnvironment(const std::string& host) {
  const auto variable = [](std::string_view name) {
    const char* const value = std::getenv(std::string(name).c_str());  // NOLINT(concurrency-mt-unsafe): no threads yet.
    return std::string_view(value == nullptr ? "" : value);
  };
  return orFail(admin::Access::create(variable(admin::kAdminTokenVariable), variable(proxy::kTokenVariable), host));
}

admin::Pace paceOf(const ServeOptions& options) {
  admin::Pace pace;
  if (options.interval) {
    pace.tickMs = orFail(parseDuration(*options.interval), "--interval");
  }
  if (options.retention) {
    pace.retentionMs = options.retention == "forever" ? -1 : orFail(parseDuration(*options.retention), "--retention");
  }
  return pace;
}

void printAccess(const admin::Access& access) {
  if (!access.hasAdminToken()) {
    printLine({{"The admin API is read-only: set KEYROUTE_ADMIN_TOKEN to allow writes.", Style::Caution}});
  }
  if (!access.hasFilterToken()) {
    printLine({{"Filters cannot report load: set KEYROUTE_FILTER_TOKEN here and for Envoy.", Style::Caution}});
  }
  if (!access.onLoopback()) {
    printLine({{access.readOnly() ? "Anyone who can reach this address can read the routing table."
                                  : "Tokens travel unencrypted: keep this address private, or put TLS in front.",
                Style::Caution}});
  }
}

Exit serveRoutingFile(const ServeOptions& options, const std::string& path) {
  std::error_code error;
  if (path == "-" || std::filesystem::is_other(path, error)) {
    throw Failure("serve watches and rewrites its routing file, so that cannot be a pipe or a device");
  }
  const admin::Access access = accessFromEnvironment(options.host);
  AdminHost host(path, access, paceOf(options));
  const StopSignals stop;
  HttpServer server(host.site());
  const std::string url = orFail(server.start(options.host, options.port.value_or(kDefaultServePort)));
  printLine({"Serving ", path, " at ", {url, Style::Accent}});
  printAccess(access);
  flushOutput();
  host.start();
  stop.wait();
  return Exit::Fine;
}

Action defineServe(CLI::App& app) {
  auto options = std::make_shared<ServeOptions>();
  CLI::Option* const file =
      app.add_option("FILE", options->file, "The routing file to serve; without one, the playground is served");
  app.add_option("--port", options->port, "The port, or 0 for a free one (default: 7680)")
      ->type_name("N")
      ->transform(between(0, UINT16_MAX));
  app.add_option("--host", options->host, "The address to listen on (default: 127.0.0.1)")->type_name("ADDRESS");
  app.add_flag("--open", options->open, "Open the playground in a browser")->excludes(file);
  app.add_option("--web-root", options->webRoot, "The playground's folder, if not the installed one")
      ->type_name("FOLDER")
      ->excludes(file);
  app.add_option("--interval", options->interval, "The controller's tick, such as 30s (default: the file's, or 1m)")
      ->type_name("DURATION")
      ->needs(file);
  app.add_option("--retention", options->retention, "How long sealed segments are kept, or forever (default: 7d)")
      ->type_name("DURATION")
      ->needs(file);
  app.footer(
      "Writes need the bearer token in KEYROUTE_ADMIN_TOKEN. Filters report load with the one in "
      "KEYROUTE_FILTER_TOKEN.");
  return [options] { return options->file ? serveRoutingFile(*options, *options->file) : servePlayground(*options); };
}

const Command kServeCommand(130, "serve", "Serve the playground, or a routing file's admin API and live table",
                            defineServe);

}  // namespace
}  // namespace keyroute::cli
