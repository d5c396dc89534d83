#include <keyroute/evidence/dump/detail/decoder.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <zlib.h>

#include <keyroute/base/limits.hpp>

namespace keyroute::dump::detail {
namespace {

constexpr std::string_view kGzipSignature = "\x1f\x8b";
constexpr std::size_t kDecodePiece = 256 * limits::kKiB;

struct ForeignPacking {
  std::string_view signature;
  std::string_view name;
  std::string_view unpacker;
};

constexpr std::array<ForeignPacking, 5> kForeignPackings = {{
    {"\x28\xb5\x2f\xfd", "zstd", "zstdcat"},
    {"\xfd\x37zXZ", "xz", "xzcat"},
    {"BZh?1AY&SY", "bzip2", "bzcat"},
    {"\x04\x22\x4d\x18", "LZ4", "lz4cat"},
    {"PK\x03\x04", "zip", "unzip -p"},
}};

/// True if the bytes agree with the signature as far as they go. Its `?` is any byte, such as bzip2's level.
bool agreesWith(std::string_view bytes, std::string_view signature) {
  return std::ranges::equal(bytes, signature.substr(0, bytes.size()),
                            [](char byte, char wanted) { return byte == wanted || wanted == '?'; });
}

bool couldBecome(std::string_view bytes, std::string_view signature) {
  return bytes.size() < signature.size() && agreesWith(bytes, signature);
}

}  // namespace

/// Reads gzip members one after another, as `zcat` does.
class Decoder::Inflater {
 public:
  Inflater() : ready_(inflateInit2(&stream_, kGzipWindowBits) == Z_OK) {}
  ~Inflater() { inflateEnd(&stream_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  /// `bytes` is at most `kDecodePiece` long.
  Result<void> feed(std::string_view bytes, const Consumer& consumer) {
    stream_.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream_.avail_in = static_cast<uInt>(bytes.size());
    bool filled = false;
    while (stream_.avail_in > 0 || (filled && insideMember_)) {
      if (!insideMember_ && *stream_.next_in == 0) {  // Padding, as tape-style tools add.
        ++stream_.next_in;
        --stream_.avail_in;
        continue;
      }
      stream_.next_out = reinterpret_cast<Bytef*>(buffer_.data());
      stream_.avail_out = static_cast<uInt>(buffer_.size());
      const int status = ready_ ? inflate(&stream_, Z_NO_FLUSH) : Z_MEM_ERROR;
      KEYROUTE_RETURN_IF_ERROR(consumer({buffer_.data(), buffer_.size() - stream_.avail_out}));
      if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
        return fail(
            fmt::format("the gzip data is damaged ({})", stream_.msg != nullptr ? stream_.msg : zError(status)));
      }
      filled = stream_.avail_out == 0;
      insideMember_ = status != Z_STREAM_END;
      if (!insideMember_) {
        inflateReset(&stream_);
      }
    }
    return {};
  }

  [[nodiscard]] bool insideMember() const { return insideMember_; }

 private:
  static constexpr int kGzipWindowBits = 16 + MAX_WBITS;

  z_stream stream_{};
  bool ready_;
  bool insideMember_ = false;
  std::vector<char> buffer_ = std::vector<char>(kDecodePiece);
};

Decoder::Decoder(Consumer consumer) : consumer_(std::move(consumer)) {}
Decoder::~Decoder() = default;

Result<void> Decoder::feed(std::string_view bytes) {
  Result<void> result;
  while (result && !opened_ && !bytes.empty()) {
    signature_ += bytes.front();
    bytes.remove_prefix(1);
    const auto undecided = [&](const ForeignPacking& packing) { return couldBecome(signature_, packing.signature); };
    if (!couldBecome(signature_, kGzipSignature) && std::ranges::none_of(kForeignPackings, undecided)) {
      result = openFile();
    }
  }
  while (result && !bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kDecodePiece);
    bytes.remove_prefix(piece.size());
    result = unpack(piece);
  }
  return result;
}

Result<void> Decoder::finish() {
  const Result<void> opened = opened_ ? Result<void>{} : openFile();
  return opened ? feedUnpacked({}, true) : opened;
}

bool Decoder::cutShort() const { return (inflater_ && inflater_->insideMember()) || text_.midCharacter(); }

Result<void> Decoder::openFile() {
  opened_ = true;
  for (const ForeignPacking& packing : kForeignPackings) {
    if (signature_.size() == packing.signature.size() && agreesWith(signature_, packing.signature)) {
      return fail(fmt::format("this is a {} file, and only gzip is read directly; pipe it through `{}`", packing.name,
                              packing.unpacker));
    }
  }
  if (signature_ == kGzipSignature) {
    inflater_ = std::make_unique<Inflater>();
  }
  return unpack(signature_);
}

Result<void> Decoder::unpack(std::string_view bytes) {
  if (!inflater_) {
    return feedUnpacked(bytes);
  }
  return inflater_->feed(bytes, [this](std::string_view unpacked) { return feedUnpacked(unpacked); });
}

Result<void> Decoder::feedUnpacked(std::string_view bytes, bool isLast) {
  const std::string_view text = text_.decode(bytes, isLast);
  return text.empty() ? Result<void>{} : consumer_(text);
}

}  // namespace keyroute::dump::detail
