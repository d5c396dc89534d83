#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include <keyroute/base/result.hpp>
#include <keyroute/clients/wire/codecs.hpp>
#include <keyroute/clients/wire/cursor.hpp>

/// Kafka's record batches (message format v2), as they lie in a log segment and travel in a request.
namespace keyroute::wire {

/// The start that every message format shares: an offset, a length, four bytes and the format's number.
struct Frame {
  static constexpr std::size_t kBytes = 17;

  std::int64_t offset = 0;
  std::uint64_t size = 0;  ///< Of the whole batch.
  std::uint8_t magic = 0;

  /// Fewer than `kBytes` give one that is not plausible.
  [[nodiscard]] static Frame at(std::string_view bytes);
  /// The format exists, and the size can hold its header.
  [[nodiscard]] bool isPlausible() const;
};

/// A batch. It views the bytes that it was read from.
struct Batch {
  static constexpr std::size_t kHeaderBytes = 61;

  std::int64_t baseOffset = 0;
  std::int64_t lastOffset = 0;  ///< Compaction keeps it, even when that record is gone.
  std::int64_t baseTimeMs = 0;
  std::int64_t maxTimeMs = 0;
  std::optional<std::int64_t> producerId;
  std::uint32_t recordCount = 0;
  Codec codec = Codec::None;
  bool hasLogAppendTime = false;
  bool isTransactional = false;
  bool isControl = false;
  std::string_view body;  ///< The records, still compressed.
};

enum class Checksum : std::uint8_t { Verify, Trust };

/// Reads the batch that is exactly these bytes. An error is a clause about it, such as `its checksum is wrong`.
[[nodiscard]] Result<Batch> readBatch(std::string_view bytes, Checksum check = Checksum::Verify);

/// True for a whole message of format v0 or v1 with the right checksum, which tells one from damage.
[[nodiscard]] bool isOldMessage(std::string_view bytes);

struct Record {
  std::int64_t offset = 0;
  std::optional<std::int64_t> timeMs;
  std::optional<std::string_view> key;
  std::optional<std::string_view> value;
  std::size_t headerCount = 0;
  /// A name and a value for each header, both to be read with `Cursor::varintBytes`. They are known to be well formed.
  std::string_view headers;
};

/// Walks a batch's records. They are valid as long as the batch's bytes, and until the decompressor's next use.
class Records {
 public:
  Records(const Batch& batch, Decompressor& decompressor);

  /// False at the end, or at the first fault.
  [[nodiscard]] bool next(Record& record);
  /// The same for a caller that wants only keys, and quickly. What follows a record's key is not checked.
  [[nodiscard]] bool nextKey(std::optional<std::string_view>& key) {
    if (left_ == 0) {
      return finish();
    }
    Cursor fields(cursor_.bytes(static_cast<std::uint64_t>(cursor_.varint())));
    fields.bytes(1);  // Its attributes, time and offset.
    fields.unsignedVarint();
    fields.unsignedVarint();
    key = fields.varintBytes();
    return fields.failed() ? stopAtMalformed() : left_-- > 0;
  }
  /// Once `next` is false: why it stopped short, if it did.
  [[nodiscard]] const std::optional<Error>& fault() const { return fault_; }

 private:
  // Both return false.
  bool finish();
  bool stopAtMalformed();

  Batch batch_;
  Cursor cursor_{{}};
  std::uint32_t left_ = 0;
  std::int64_t nextDelta_ = 0;
  std::optional<Error> fault_;
};

enum class Marker : std::uint8_t { Abort, Commit, Other };

/// What a control batch says. Compaction can leave one empty, and the metadata log has kinds of its own.
[[nodiscard]] Marker markerOf(const Batch& batch, Decompressor& decompressor);

using KeyVisitor = std::function<void(std::optional<std::string_view>)>;

/// Shows each key of a set of messages in format v0 or v1, which Kafka 3 still takes. False at the first fault.
[[nodiscard]] bool visitOldKeys(std::string_view messages, Decompressor& decompressor, const KeyVisitor& visit);

}  // namespace keyroute::wire
