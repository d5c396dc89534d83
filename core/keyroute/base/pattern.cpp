#include <keyroute/base/pattern.hpp>

#include <cstddef>
#include <optional>

namespace keyroute {

bool matchesPattern(std::string_view pattern, std::string_view name) {
  std::size_t at = 0;
  std::size_t star = std::string_view::npos;
  std::size_t starEnd = 0;
  for (std::size_t next = 0; next < name.size();) {
    if (at < pattern.size() && pattern[at] == '*') {
      star = at++;
      starEnd = next;
    } else if (at < pattern.size() && (pattern[at] == '?' || pattern[at] == name[next])) {
      ++at;
      ++next;
    } else if (star != std::string_view::npos) {
      at = star + 1;
      next = ++starEnd;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', at) == std::string_view::npos;
}

}  // namespace keyroute
