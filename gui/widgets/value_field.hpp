#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "gui/widgets/controls.hpp"

/// Fields for values that live elsewhere. What is typed counts only once it is finished: by Enter, by leaving the
/// field, or by `finishTyping`. Escape and a refusal leave the value as it was.
namespace keyroute::gui {

/// Takes the text and returns nothing, or returns why it will not do and changes nothing.
using Accept = std::function<std::string(const std::string&)>;

/// A preview hands over each keystroke, and the first text again to take them back. Never for the routing file.
enum class Preview : std::uint8_t { None, WhileTyping };

void valueField(std::string_view name, const std::string& current, const Accept& accept, FieldLook look = {},
                Preview preview = Preview::None);

/// Leaves the field in use, which hands over its text when it is next drawn.
void finishTyping();
/// For when the value that a field stood for is gone.
void abandonTyping();
[[nodiscard]] bool hasUnfinishedTyping();

/// What the fields of one frame came to.
struct TypingOutcome {
  bool accepted = false;
  std::vector<std::string> refusals;
};
/// Call at the end of each frame.
[[nodiscard]] TypingOutcome takeTypingOutcome();

}  // namespace keyroute::gui
