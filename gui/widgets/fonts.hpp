#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <imgui.h>

namespace keyroute::gui {

enum class Font : std::uint8_t { Body, Strong, Small, Caption, Title, Headline, Figure, Mono, MonoSmall };

[[nodiscard]] ImFont* fontOf(Font font);
[[nodiscard]] float lineHeight(Font font);

/// The atlas holds only the characters that have been shown. This asks for those of `text` from the next frame on.
void requireGlyphs(std::string_view text, Font font);

/// The face for Chinese, Japanese and Korean is several times the size of the program, so it is a file of its own.
inline constexpr std::string_view kCjkFontFile = "wqy-microhei.ttc";
/// True once, when such a character is first shown.
[[nodiscard]] bool takeCjkFontRequest();
/// False for bytes that are not that font.
bool provideCjkFont(std::string bytes);

/// The characters that this frame has had to draw as a replacement mark.
[[nodiscard]] const std::string& missingGlyphs();

/// Call between frames. True if the atlas was built anew, for a new scale or new characters, and must be uploaded.
bool refreshFonts(float scale);

/// Moves each glyph onto a row of device pixels, which keeps text sharp at a fractional scale.
void snapGlyphs(ImDrawData& drawData, float scale);

}  // namespace keyroute::gui
