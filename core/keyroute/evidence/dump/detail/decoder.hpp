#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <keyroute/base/result.hpp>
#include <keyroute/base/unicode.hpp>

namespace keyroute::dump::detail {

/// Turns a file's bytes into its text: undoes gzip and UTF-16, and drops a byte-order mark.
class Decoder {
 public:
  /// An error from it ends the decoding.
  using Consumer = std::function<Result<void>(std::string_view text)>;

  explicit Decoder(Consumer consumer);
  ~Decoder();
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  Decoder(Decoder&&) = delete;
  Decoder& operator=(Decoder&&) = delete;

  [[nodiscard]] Result<void> feed(std::string_view bytes);
  [[nodiscard]] Result<void> finish();

  /// True if the input so far stops inside a gzip stream or a UTF-16 character.
  [[nodiscard]] bool cutShort() const;

 private:
  class Inflater;

  /// Holds a stream's first bytes back for as long as they could be the start of a signature.
  struct Opening {
    std::string held;
    bool known = false;
  };

  Result<void> openFile();
  Result<void> unpack(std::string_view bytes);
  Result<void> feedUnpacked(std::string_view bytes);
  Result<void> openText();
  Result<void> transcode(std::string_view bytes);

  Consumer consumer_;
  Opening file_;
  Opening text_;
  std::unique_ptr<Inflater> inflater_;
  std::optional<Utf16Decoder> utf16_;
  std::string transcoded_;
};

}  // namespace keyroute::dump::detail
