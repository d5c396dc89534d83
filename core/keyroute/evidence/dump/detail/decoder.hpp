#pragma once

#include <functional>
#include <memory>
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

  [[nodiscard]] Result<void> feed(std::string_view bytes);
  [[nodiscard]] Result<void> finish();

  /// True if the input so far stops inside a gzip stream or a UTF-16 character.
  [[nodiscard]] bool cutShort() const;

 private:
  class Inflater;

  Result<void> openFile();
  Result<void> unpack(std::string_view bytes);
  Result<void> feedUnpacked(std::string_view bytes, bool isLast = false);

  Consumer consumer_;
  std::string signature_;  ///< The first bytes, held back for as long as they could name a kind of compression.
  bool opened_ = false;
  std::unique_ptr<Inflater> inflater_;
  TextDecoder text_;
};

}  // namespace keyroute::dump::detail
