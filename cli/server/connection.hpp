#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>

#include <httplib.h>

#include <keyroute/hosts/admin/http.hpp>

namespace keyroute::cli {

/// One accepted socket, which carries one request. httplib's own stream, up to 0.41, times only each read, so a client
/// that drips bytes holds a thread for ever and delays the stop. This one limits the time and the bytes of the whole
/// request, says which limit was passed, and gives way when the server stops.
class Connection final : public httplib::Stream {
 public:
  /// Takes over the socket. `stopDescriptor` becomes readable when the server stops.
  Connection(int socket, int stopDescriptor);
  ~Connection() override;
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// The headers are read and accepted, so the body's limit now applies.
  void allowBody();
  /// The answer that is due if reading stopped at a limit.
  [[nodiscard]] const std::optional<admin::Response>& overrun() const { return overrun_; }

  [[nodiscard]] bool is_readable() const override { return true; }
  [[nodiscard]] bool is_writable() const override { return true; }
  ssize_t read(char* bytes, std::size_t size) override;
  ssize_t write(const char* bytes, std::size_t size) override;
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }

 private:
  using Clock = std::chrono::steady_clock;

  [[nodiscard]] bool waitFor(short events, Clock::time_point deadline) const;
  ssize_t refill(Clock::time_point deadline);

  int socket_;
  int stopDescriptor_;
  Clock::time_point readDeadline_;
  std::optional<Clock::time_point> writeDeadline_;
  std::size_t bytesAllowed_;
  bool readingBody_ = false;
  std::string buffer_;
  std::size_t consumed_ = 0;
  std::optional<admin::Response> overrun_;
};

[[nodiscard]] admin::Response bodyTooLarge();

}  // namespace keyroute::cli
