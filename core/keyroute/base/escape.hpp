#pragma once

#include <string>
#include <string_view>

/// Keeps users' text inert wherever it is written.
namespace keyroute {

/// True for a control character, or one that reorders or breaks the text around it while staying unseen.
[[nodiscard]] bool isUnsafeToShow(char32_t codePoint);

/// Valid UTF-8 on one line that cannot steer a terminal. Control characters, invisible direction marks and
/// bytes that are not UTF-8 become `\xNN`, `\uNNNN`, `\n`, `\r` or `\t`. Applying it twice changes nothing more.
[[nodiscard]] std::string printable(std::string_view bytes);

/// `printable` inside double quotes, shortened with an ellipsis past `maxBytes`. For naming a value in a message.
[[nodiscard]] std::string inQuotes(std::string_view bytes, std::size_t maxBytes = 80);

/// True if `printable` would leave the bytes as they are.
[[nodiscard]] bool isPrintable(std::string_view bytes);

/// One word for bash or zsh that stands for exactly these bytes.
[[nodiscard]] std::string shellWord(std::string_view bytes);

}  // namespace keyroute
