#pragma once

#include <keyroute/base/brief.hpp>
#include <keyroute/base/ranges.hpp>

#include "gui/widgets/layout.hpp"

/// Small things that show a fact and take no input.
namespace keyroute::gui {

/// What a frame has said, to be passed on. `findingList`, `figures` and `statement` add to it.
struct Seen {
  Brief brief;
  std::vector<int> percents;  ///< Beside the facts: the length of a bar under each, or 0.
};
[[nodiscard]] Seen& seen();
/// For what is drawn in another way. Never a key of the user's records.
void passOn(std::string fact, double share = 0);

/// Counts what a list has left out, if anything.
void andMore(std::size_t all, std::size_t most);

/// One that `follows` another stands beside it, if there is room.
void chip(std::string_view text, Ink ink = Ink::Muted, Icon icon = Icon::None, bool follows = false);

/// A tone's icon beside wrapped text, with a quieter `detail` below.
void remark(Tone tone, std::string_view text, std::string_view detail = {});

/// A remark that is passed on.
void statement(Tone tone, std::string_view text, std::string_view detail = {});

[[nodiscard]] std::vector<const Finding*> worstFirst(const Findings& findings);
/// With its severity and fix. It is passed on.
void showFinding(const Finding& finding);
void findingList(const Findings& findings, std::size_t most = SIZE_MAX);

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
/// A name, and its share as a figure and as a meter. Gives the line of text.
ImRect shareRow(std::string_view name, double share, Ink ink);

void drawTriangle(ImVec2 centre, bool up, Ink ink);
void dashedLine(ImVec2 from, ImVec2 to, ImU32 colour);

/// Each byte in hex, over its character where it has one.
void byteStrip(std::string_view bytes);

/// With a capital and a full stop. Not for findings, which may start with a name whose case matters.
[[nodiscard]] std::string sentence(std::string text);

}  // namespace keyroute::gui
