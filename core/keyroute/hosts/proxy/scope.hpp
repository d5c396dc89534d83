#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/result.hpp>
#include <keyroute/routing/proxy/request.hpp>

namespace keyroute::proxy {

/// The paths under which requests are messages. With none, that is every path.
class Scope {
 public:
  /// A prefix of whole segments: `/events` covers `/events/a`, and not `/eventsource`.
  [[nodiscard]] Result<void> add(std::string_view prefix);
  [[nodiscard]] const std::vector<std::string>& prefixes() const { return prefixes_; }

  /// Reads the path as a lenient server would. One that cannot be read is covered.
  [[nodiscard]] bool covers(const Request& request) const;

 private:
  std::vector<std::string> prefixes_;
  std::vector<std::vector<std::string>> segments_;
};

}  // namespace keyroute::proxy
