#include <keyroute/clients/wire/codecs.hpp>

#include <span>
#include <string>
#include <vector>

#include <keyroute_codecs.h>
#include <zlib.h>

#include <keyroute/base/limits.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/clients/wire/cursor.hpp>

namespace keyroute::wire {
namespace {

/// Java's framing starts with this and two version numbers. Each block then has its length before it.
constexpr std::string_view kSnappyFraming{"\x82SNAPPY\0", 8};
constexpr std::size_t kSnappyFramingBytes = 16;
constexpr int kGzipWindowBits = 16 + MAX_WBITS;
constexpr std::size_t kFirstBufferBytes = 64 * limits::kKiB;

/// What one call of a streaming decoder did.
struct Step {
  std::size_t taken = 0;
  std::size_t written = 0;
  bool frameEnded = false;
  bool damaged = false;
};

}  // namespace

class Decompressor::Libraries {
 public:
  explicit Libraries(std::size_t limit) : limit_(limit) {}
  ~Libraries() {
    inflateEnd(&gzip_);
    LZ4F_freeDecompressionContext(lz4_);
    ZSTD_freeDCtx(zstd_);
  }
  Libraries(const Libraries&) = delete;
  Libraries& operator=(const Libraries&) = delete;

  Result<std::string_view> fromGzip(std::string_view packed) {
    if (inflateReset(&gzip_) != Z_OK && inflateInit2(&gzip_, kGzipWindowBits) != Z_OK) {
      return fail("there is no memory to inflate it");
    }
    return stream("gzip", packed, [this](std::string_view in, std::span<char> out) {
      gzip_.next_in = reinterpret_cast<const Bytef*>(in.data());
      gzip_.avail_in = static_cast<uInt>(in.size());
      gzip_.next_out = reinterpret_cast<Bytef*>(out.data());
      gzip_.avail_out = static_cast<uInt>(out.size());
      const int status = inflate(&gzip_, Z_NO_FLUSH);
      const bool ended = status == Z_STREAM_END && inflateReset(&gzip_) == Z_OK;
      return Step{in.size() - gzip_.avail_in, out.size() - gzip_.avail_out, ended, !ended && status != Z_OK};
    });
  }

  Result<std::string_view> fromLz4(std::string_view packed) {
    if (lz4_ == nullptr && LZ4F_isError(LZ4F_createDecompressionContext(&lz4_, LZ4F_VERSION)) != 0) {
      return fail("there is no memory to inflate it");
    }
    LZ4F_resetDecompressionContext(lz4_);
    return stream("LZ4", packed, [this](std::string_view in, std::span<char> out) {
      Step step{in.size(), out.size()};
      const std::size_t status = LZ4F_decompress(lz4_, out.data(), &step.written, in.data(), &step.taken, nullptr);
      step.frameEnded = status == 0;
      step.damaged = LZ4F_isError(status) != 0;
      return step;
    });
  }

  /// In one call, which needs no window beside the output. Java does not state the size, so the buffer grows to fit.
  Result<std::string_view> fromZstd(std::string_view packed) {
    zstd_ = zstd_ != nullptr ? zstd_ : ZSTD_createDCtx();
    if (zstd_ == nullptr) {
      return fail("there is no memory to inflate it");
    }
    for (;;) {
      const std::size_t size = ZSTD_decompressDCtx(zstd_, buffer_.data(), buffer_.size(), packed.data(), packed.size());
      if (ZSTD_isError(size) == 0) {
        return firstBytes(size);
      }
      if (ZSTD_getErrorCode(size) != ZSTD_error_dstSize_tooSmall) {
        return damaged("Zstandard");
      }
      if (!grow()) {
        return tooLarge();
      }
    }
  }

  Result<std::string_view> fromSnappy(std::string_view packed) {
    const bool framed = packed.starts_with(kSnappyFraming);
    Cursor cursor(packed);
    std::size_t size = 0;
    do {
      if (cursor.rest().starts_with(kSnappyFraming)) {
        cursor.bytes(kSnappyFramingBytes);
        continue;
      }
      const std::string_view block = cursor.bytes(framed ? cursor.fixed<std::uint32_t>() : packed.size());
      std::size_t more = 0;
      if (block.empty() || !snappy::GetUncompressedLength(block.data(), block.size(), &more)) {
        return damaged("Snappy");
      }
      if (more > limit_ - size) {
        return tooLarge();
      }
      while (buffer_.size() < size + more && grow()) {
      }
      if (!snappy::RawUncompress(block.data(), block.size(), buffer_.data() + size)) {
        return damaged("Snappy");
      }
      size += more;
    } while (!cursor.rest().empty());
    return cursor.failed() ? damaged("Snappy") : firstBytes(size);
  }

 private:
  /// Frames may follow one another, and the last must end with the data.
  template <typename Decode>
  Result<std::string_view> stream(std::string_view name, std::string_view packed, const Decode& decode) {
    for (std::size_t size = 0;;) {
      if (size == buffer_.size() && !grow()) {
        return tooLarge();
      }
      const Step step = decode(packed, std::span(buffer_).subspan(size));
      if (step.damaged || step.taken + step.written == 0) {
        return damaged(name);
      }
      packed.remove_prefix(step.taken);
      size += step.written;
      if (step.frameEnded && packed.empty()) {
        return firstBytes(size);
      }
    }
  }

  /// Up to one byte past the limit, which tells data that just fits from data that does not.
  bool grow() {
    if (buffer_.size() > limit_) {
      return false;
    }
    const std::size_t doubled = 2 * buffer_.size();
    buffer_.resize(doubled >= limit_ ? limit_ + 1 : doubled);
    return true;
  }

  [[nodiscard]] Result<std::string_view> firstBytes(std::size_t size) const {
    return size > limit_ ? tooLarge() : std::string_view(buffer_.data(), size);
  }
  [[nodiscard]] Result<std::string_view> tooLarge() const {
    return fail("it inflates past the limit of " + byteSize(limit_));
  }
  static Result<std::string_view> damaged(std::string_view name) {
    return fail("its " + std::string(name) + " data is damaged");
  }

  std::size_t limit_;
  std::vector<char> buffer_ = std::vector<char>(kFirstBufferBytes);
  z_stream gzip_{};
  LZ4F_dctx* lz4_ = nullptr;
  ZSTD_DCtx* zstd_ = nullptr;
};

Decompressor::Decompressor(std::size_t limitBytes) : libraries_(std::make_unique<Libraries>(limitBytes)) {}
Decompressor::~Decompressor() = default;
Decompressor::Decompressor(Decompressor&&) noexcept = default;
Decompressor& Decompressor::operator=(Decompressor&&) noexcept = default;

Result<std::string_view> Decompressor::decompress(Codec codec, std::string_view packed) {
  switch (codec) {
    case Codec::None:
      return packed;
    case Codec::Gzip:
      return libraries_->fromGzip(packed);
    case Codec::Snappy:
      return libraries_->fromSnappy(packed);
    case Codec::Lz4:
      return libraries_->fromLz4(packed);
    case Codec::Zstd:
      return libraries_->fromZstd(packed);
  }
  return fail("it names compression type " + std::to_string(static_cast<int>(codec)) + ", which Kafka does not have");
}

}  // namespace keyroute::wire
