#include "cli/server/admin_host.hpp"

#include <array>
#include <ctime>
#include <tuple>

#include <keyroute/base/limits.hpp>

#include "cli/support/command.hpp"
#include "cli/support/terminal.hpp"
#include "native/files.hpp"

namespace keyroute::cli {
namespace {

constexpr std::chrono::milliseconds kWatchInterval{100};

std::shared_ptr<const admin::Deployment> firstDeployment(WatchedFiles& files) {
  auto deployment = admin::Deployment::load(orFail(files.read()));
  if (!deployment) {
    const std::string& path = files.pathOf(deployment.error().file);
    throw Failure("cannot load " + path, path, std::move(deployment.error().findings));
  }
  return std::move(*deployment);
}

std::string logTime(std::int64_t timeMs) {
  const std::time_t seconds = timeMs / kSecondMs;
  std::tm fields{};
  ::gmtime_r(&seconds, &fields);
  std::array<char, sizeof "2000-01-01T00:00:00Z"> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &fields)};
}

}  // namespace

AdminHost::AdminHost(const std::string& path, const admin::Access& access, admin::Pace pace)
    : path_(path), access_(access), files_(path), service_(firstDeployment(files_), access, pace, nowMs()) {}

AdminHost::~AdminHost() {
  {
    const std::scoped_lock held(mutex_);
    stopping_ = true;
  }
  stopRequested_.notify_one();
  if (worker_.joinable()) {
    worker_.join();
  }
}

Site AdminHost::site() {
  return {.screen = [this](const admin::Request& request) { return admin::screen(access_, request); },
          .respond = [this](const admin::Request& request) { return respond(request); }};
}

void AdminHost::start() {
  worker_ = std::thread([this] { runUntilStopped(); });
}

std::int64_t AdminHost::nowMs() const {
  const auto now = startedAt_.time_since_epoch() + (std::chrono::steady_clock::now() - startedAtSteady_);
  return std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
}

void AdminHost::reload() { service_.reload(files_.read(), nowMs()); }

admin::Response AdminHost::respond(const admin::Request& request) {
  if (admin::mayWrite(request)) {
    return respondToWrite(request);
  }
  const std::scoped_lock held(mutex_);
  if (files_.changed()) {
    reload();
  }
  return service_.handle(request, nowMs()).response;
}

admin::Response AdminHost::respondToWrite(const admin::Request& request) {
  // Writes that waited for ever would use up the connections, and then apply long after their callers had left.
  const native::WriteLock lock(path_, std::chrono::seconds(limits::kRequestSeconds));
  if (!lock.held()) {
    return admin::refusal(admin::Status::Unavailable, "Another program holds the lock on the folder; try again");
  }
  const std::scoped_lock held(mutex_);
  reload();
  admin::Outcome outcome = service_.handle(request, nowMs());
  const auto refused = outcome.transaction ? store(*outcome.transaction) : std::nullopt;
  return refused.value_or(std::move(outcome.response));
}

std::optional<admin::Response> AdminHost::store(const admin::Transaction& transaction) {
  // An editor takes no lock, and working out a change to a large file takes a while.
  if (files_.changed()) {
    return admin::refusal(admin::Status::Unavailable, "Another program changed the files meanwhile; try again");
  }
  files_.markChanged();
  try {
    for (const admin::FileWrite& write : transaction.writes()) {
      native::writeAtomically(files_.pathOf(write.file), write.bytes);
    }
  } catch (const std::runtime_error& failure) {
    return service_.abandon(failure.what(), nowMs());
  }
  service_.commit(transaction, nowMs());
  return std::nullopt;
}

void AdminHost::tick() {
  {
    const std::scoped_lock held(mutex_);
    if (files_.changed() || !files_.isSettled()) {
      reload();
    }
    if (nowMs() < service_.nextDueMs()) {
      return;
    }
  }
  std::optional<native::WriteLock> lock;
  try {
    if (!lock.emplace(path_, kWatchInterval).held()) {
      return;
    }
  } catch (const std::runtime_error& failure) {
    const std::scoped_lock held(mutex_);
    service_.reload(fail(failure.what()), nowMs());
    return;
  }
  const std::scoped_lock held(mutex_);
  reload();
  if (const auto transaction = service_.tick(nowMs())) {
    std::ignore = store(*transaction);  // The controllers stay due, so a change that was not stored comes again.
  }
}

void AdminHost::printLog() {
  std::unique_lock held(mutex_);
  const std::vector<admin::Event> events = service_.takeNewEvents();
  held.unlock();  // A log that nobody reads blocks this thread alone.
  for (const admin::Event& event : events) {
    printLine({{logTime(event.timeMs), Style::Dim}, {event.isProblem ? " problem: " : " ", Style::Bad}, event.message},
              Stream::Err);
  }
}

void AdminHost::runUntilStopped() {
  for (bool stopping = false; !stopping;) {
    tick();
    printLog();
    std::unique_lock held(mutex_);
    stopping = stopRequested_.wait_for(held, kWatchInterval, [this] { return stopping_; });
  }
  printLog();
}

}  // namespace keyroute::cli
