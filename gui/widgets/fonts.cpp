#include "gui/widgets/fonts.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include <keyroute/base/unicode.hpp>

#include "gui/widgets/assets.hpp"
#include "gui/widgets/pace.hpp"

namespace keyroute::gui {
namespace {

enum class Face : std::uint8_t { Regular, Semibold, Monospaced, Cjk };

struct FontSpec {
  Face face;
  float em;  ///< The size as CSS would give it.
  float line;
};

// In the order of `Font`.
constexpr std::array<FontSpec, 9> kFontSpecs{{
    {Face::Regular, 14, 20},
    {Face::Semibold, 14, 20},
    {Face::Regular, 12.5F, 18},
    {Face::Semibold, 12, 18},
    {Face::Semibold, 15.5F, 22},
    {Face::Semibold, 20, 27},
    {Face::Semibold, 26, 32},
    {Face::Monospaced, 13.34F, 20},
    {Face::Monospaced, 11.67F, 18},
}};

constexpr char32_t kReplacement = 0xfffd;
/// The faces hold nothing above this but the replacement character.
constexpr char32_t kLastEmbedded = 0x2713;

/// Past this many, the CJK glyphs that are out of sight leave the atlas, which is drawn anew for each new one.
constexpr std::size_t kKeptCjkGlyphs = 400;

bool isCjk(char32_t character) {
  return (character >= 0x2e80 && character <= 0xd7a3) || (character >= 0xf900 && character <= 0xffee);
}

struct CjkGlyphs {
  std::string face;
  bool wanted = false;
  bool requested = false;
  /// The frame in which each character was last shown in each font.
  std::map<std::pair<Font, char32_t>, int> shown;
  std::array<std::vector<ImWchar>, kFontSpecs.size()> ranges;

  void listRanges() {
    if (shown.size() > kKeptCjkGlyphs) {
      std::erase_if(shown, [](const auto& glyph) { return glyph.second != ImGui::GetFrameCount(); });
    }
    ranges = {};
    for (const auto& [glyph, frame] : shown) {
      std::vector<ImWchar>& range = ranges[static_cast<std::size_t>(glyph.first)];
      range.insert(range.end(), 2, static_cast<ImWchar>(glyph.second));
    }
    for (std::vector<ImWchar>& range : ranges) {
      range.push_back(0);
    }
  }
} cjk;

struct Atlas {
  std::array<ImFont*, kFontSpecs.size()> fonts{};
  std::set<char32_t> extra{U'…', U'·', U'→', U'–', U'×', kReplacement};
  std::vector<ImWchar> ranges;
  std::string missing;
  float scale = 0;
  bool stale = true;
} atlas;

ImFont* addFace(Face face, const FontSpec& spec, bool asFallback, const std::vector<ImWchar>& ranges) {
  const std::string_view bytes =
      face == Face::Cjk ? std::string_view(cjk.face) : embeddedFonts()[static_cast<std::size_t>(face)].bytes;
  const bool mono = face == Face::Monospaced;
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.MergeMode = asFallback;
  config.RasterizerDensity = atlas.scale;
  config.RasterizerMultiply = atlas.scale < 1.25F ? 1.15F : 1;
  config.OversampleH = atlas.scale < 1.75F ? 2 : 1;
  // ImGui sizes a face from ascender to descender, and puts the baseline at the ascender, rounded up.
  const float size = std::round(spec.em * (mono ? 1.32F : 1.21F));
  const float ascent = std::floor(size * (mono ? 0.773F : 0.8F)) + 1;
  const float baseline = std::round((spec.line + spec.em * 0.73F) / 2);
  config.GlyphOffset.y = asFallback ? ImGui::GetIO().Fonts->ConfigData.back().GlyphOffset.y : baseline - ascent;
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): ImGui only reads data that it does not own.
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(bytes.data()), static_cast<int>(bytes.size()),
                                                    size, &config, ranges.data());
}

}  // namespace

ImFont* fontOf(Font font) { return atlas.fonts[static_cast<std::size_t>(font)]; }

float lineHeight(Font font) { return kFontSpecs[static_cast<std::size_t>(font)].line; }

void requireGlyphs(std::string_view text, Font font) {
  if (std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; })) {
    return;
  }
  while (!text.empty()) {
    const char32_t character = takeCodePoint(text).value_or(0);
    bool isNew = character >= 0xa0 && character <= kLastEmbedded && atlas.extra.insert(character).second;
    if (isCjk(character)) {
      cjk.wanted = true;
      isNew = cjk.shown.insert_or_assign({font, character}, ImGui::GetFrameCount()).second && !cjk.face.empty();
    }
    if (isNew) {
      atlas.stale = true;
      requestFrames();
    }
    if (character >= 0xa0 && fontOf(font)->FindGlyphNoFallback(static_cast<ImWchar>(character)) == nullptr) {
      appendUtf8(atlas.missing, character);
    }
  }
}

bool takeCjkFontRequest() { return cjk.wanted && !std::exchange(cjk.requested, true); }

bool provideCjkFont(std::string bytes) {
  // A static server may answer for a missing file with its front page.
  if (!bytes.starts_with("ttcf")) {
    return false;
  }
  cjk.face = std::move(bytes);
  atlas.stale = true;
  requestFrames();
  return true;
}

const std::string& missingGlyphs() { return atlas.missing; }

bool refreshFonts(float scale) {
  atlas.missing.clear();
  if (!atlas.stale && atlas.scale == scale) {
    return false;
  }
  atlas.stale = false;
  atlas.scale = scale;
  atlas.ranges = {' ', '~'};
  for (const char32_t character : atlas.extra) {
    atlas.ranges.insert(atlas.ranges.end(), 2, static_cast<ImWchar>(character));
  }
  atlas.ranges.push_back(0);
  cjk.listRanges();

  ImFontAtlas& fonts = *ImGui::GetIO().Fonts;
  fonts.Clear();
  fonts.Flags = ImFontAtlasFlags_NoMouseCursors | ImFontAtlasFlags_NoBakedLines;
  fonts.TexDesiredWidth = 2048;
  for (std::size_t i = 0; i < kFontSpecs.size(); ++i) {
    const FontSpec& spec = kFontSpecs[i];
    atlas.fonts[i] = addFace(spec.face, spec, false, atlas.ranges);
    addFace(spec.face == Face::Regular ? Face::Monospaced : Face::Regular, spec, true, atlas.ranges);
    if (!cjk.face.empty() && cjk.ranges[i].size() > 1) {
      addFace(Face::Cjk, spec, true, cjk.ranges[i]);
    }
  }
  fonts.Build();
  // ImGui has no line spacing of its own, but draws glyphs unscaled on lines of whatever size a font claims.
  for (std::size_t i = 0; i < kFontSpecs.size(); ++i) {
    atlas.fonts[i]->FontSize = kFontSpecs[i].line;
  }
  return true;
}

void snapGlyphs(ImDrawData& drawData, float scale) {
  const ImVec2 solid = ImGui::GetIO().Fonts->TexUvWhitePixel;
  for (ImDrawList* list : drawData.CmdLists) {
    for (ImDrawVert& vertex : list->VtxBuffer) {
      if (vertex.uv.x != solid.x || vertex.uv.y != solid.y) {
        vertex.pos.y = std::floor(vertex.pos.y * scale + 0.45F) / scale;
      }
    }
  }
}

}  // namespace keyroute::gui
