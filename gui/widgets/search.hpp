#pragma once

#include <string>
#include <string_view>

namespace keyroute::gui {

/// What a search field asks for. It ignores the spaces around it, and the case of the scripts that the fonts show.
class Search {
 public:
  explicit Search(std::string_view typed);
  [[nodiscard]] bool matches(std::string_view text) const;

 private:
  std::string wanted_;
};

/// In place of an empty list of results.
void showNoMatch(std::string_view typed);

}  // namespace keyroute::gui
