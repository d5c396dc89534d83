#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gui/widgets/icons.hpp"
#include "gui/widgets/layout.hpp"

/// Small things that show a fact and take no input.
namespace keyroute::gui {

[[nodiscard]] float chipWidth(std::string_view text, Icon icon = Icon::None);
void chip(std::string_view text, Ink ink = Ink::Muted, Icon icon = Icon::None);
/// The severity's word, shape and colour.
void severityChip(Severity severity);

/// A tone's icon beside wrapped text, with a quieter `detail` below.
void remark(Tone tone, std::string_view text, std::string_view detail = {});

/// The first few findings, each with its severity and fix.
void findingList(const Findings& findings, std::size_t most);

struct Figure {
  std::string_view caption;
  std::string value;
  std::string note;
  Ink ink = Ink::Text;
};
/// Large numbers in a row.
void figures(std::initializer_list<Figure> row);

enum class Swatch : std::uint8_t { Solid, Hatched, Line, Dashed, Up, Down };
struct LegendEntry {
  std::string_view text;  ///< An entry without text is left out.
  Ink ink = Ink::Text;
  Swatch swatch = Swatch::Solid;
};
void legend(const std::vector<LegendEntry>& entries);

/// A share from 0 to 1 as a thin bar, as tall as a line of text.
void meter(double share, Ink ink);

void drawTriangle(ImVec2 centre, bool up, Ink ink);
void dashedLine(ImVec2 from, ImVec2 to, ImU32 colour);

/// Each byte in hex, over its character where it has one.
void byteStrip(std::string_view bytes);

/// With a capital and a full stop. Not for findings, which may start with a name whose case matters.
[[nodiscard]] std::string sentence(std::string text);

}  // namespace keyroute::gui
