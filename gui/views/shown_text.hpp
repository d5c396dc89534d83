#pragma once

#include <string>
#include <string_view>

/// A text field cannot hold all that a file can. These keep an edit from touching what the field does not show.
namespace keyroute::gui {

/// Every line end as LF, and a replacement mark for a zero byte or one that is not UTF-8.
[[nodiscard]] std::string shownText(std::string_view raw);

/// `raw` with the edit that turned `shownText(raw)` into `edited` and left the cursor at that offset. New lines end
/// in `lineEnd`.
[[nodiscard]] std::string withEdit(std::string_view raw, std::string_view edited, std::size_t cursor,
                                   std::string_view lineEnd);

/// The first line's, or LF.
[[nodiscard]] std::string_view lineEndOf(std::string_view raw);

}  // namespace keyroute::gui
