#pragma once

#include <cstdint>

#include "gui/widgets/theme.hpp"

namespace keyroute::gui {

enum class Icon : std::uint8_t {
  None,
  Strips,
  Key,
  Bars,
  Bits,
  Layers,
  Wave,
  Route,
  Consumers,
  File,
  Folder,
  Save,
  Undo,
  Redo,
  Link,
  Copy,
  Sun,
  Moon,
  More,
  Close,
  Down,
  Left,
  Right,
  Play,
  Pause,
  Info,
  Check,
  Warning,
  Cross,
};

inline constexpr float kIconSize = 16;

void drawIcon(Icon icon, ImVec2 centre, Ink ink, float size = kIconSize);

[[nodiscard]] Icon iconOf(Tone tone);

}  // namespace keyroute::gui
