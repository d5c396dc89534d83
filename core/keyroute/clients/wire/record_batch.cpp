#include <keyroute/clients/wire/record_batch.hpp>

#include <limits>
#include <string>

#include <keyroute/clients/hash/hashes.hpp>
#include <keyroute/clients/wire/crc32c.hpp>

namespace keyroute::wire {
namespace {

constexpr std::uint8_t kCurrentMagic = 2;
/// The offset and the length, which the length leaves out.
constexpr std::size_t kLogOverhead = 12;
constexpr std::size_t kSmallestOldMessage = 26;

constexpr unsigned kCodecBits = 0x07;
constexpr unsigned kLogAppendTimeBit = 0x08;
constexpr unsigned kTransactionalBit = 0x10;
constexpr unsigned kControlBit = 0x20;

/// Leaves room to add any delta, and one more.
constexpr std::int64_t kHighestBaseOffset = std::numeric_limits<std::int64_t>::max() / 2;

}  // namespace

Frame Frame::at(std::string_view bytes) {
  Cursor cursor(bytes);
  Frame frame;
  frame.offset = cursor.fixed<std::int64_t>();
  frame.size = std::uint64_t{cursor.fixed<std::uint32_t>()} + kLogOverhead;
  cursor.bytes(4);
  frame.magic = cursor.fixed<std::uint8_t>();
  return cursor.failed() ? Frame{} : frame;
}

bool Frame::isPlausible() const {
  return offset >= 0 && offset <= kHighestBaseOffset && magic <= kCurrentMagic &&
         size >= (magic == kCurrentMagic ? Batch::kHeaderBytes : kSmallestOldMessage);
}

bool isOldMessage(std::string_view bytes) {
  const Frame frame = Frame::at(bytes);
  if (!frame.isPlausible() || frame.magic == kCurrentMagic || frame.size != bytes.size()) {
    return false;
  }
  Cursor cursor(bytes.substr(kLogOverhead));
  const auto checksum = cursor.fixed<std::uint32_t>();
  return checksum == hash::crc32Ieee(cursor.rest());
}

Result<Batch> readBatch(std::string_view bytes, Checksum check) {
  const Frame frame = Frame::at(bytes);
  if (isOldMessage(bytes)) {
    return fail(std::string("it is in message format ") +
                (frame.magic == 0 ? "v0, from before Kafka 0.10" : "v1, from Kafka 0.10") + ", and only v2 is read");
  }
  if (!frame.isPlausible() || frame.magic != kCurrentMagic || frame.size != bytes.size()) {
    return fail("it is no record batch");
  }
  Cursor cursor(bytes.substr(Frame::kBytes));
  if (const auto checksum = cursor.fixed<std::uint32_t>();
      check == Checksum::Verify && checksum != crc32c(cursor.rest())) {
    return fail("its checksum (CRC-32C) is wrong, so it is corrupt");
  }
  const unsigned attributes = cursor.fixed<std::uint16_t>();
  const auto lastDelta = cursor.fixed<std::int32_t>();
  Batch batch{.baseOffset = frame.offset,
              .lastOffset = frame.offset + lastDelta,
              .codec = static_cast<Codec>(attributes & kCodecBits),
              .hasLogAppendTime = (attributes & kLogAppendTimeBit) != 0,
              .isTransactional = (attributes & kTransactionalBit) != 0,
              .isControl = (attributes & kControlBit) != 0};
  batch.baseTimeMs = cursor.fixed<std::int64_t>();
  batch.maxTimeMs = cursor.fixed<std::int64_t>();
  if (const auto producer = cursor.fixed<std::int64_t>(); producer >= 0) {
    batch.producerId = producer;
  }
  cursor.bytes(6);  // The producer's epoch and sequence.
  batch.recordCount = cursor.fixed<std::uint32_t>();
  batch.body = cursor.rest();
  if (lastDelta < 0 || batch.recordCount > std::int64_t{lastDelta} + 1) {
    return fail("it claims more records than offsets");
  }
  return batch;
}

Records::Records(const Batch& batch, Decompressor& decompressor) : batch_(batch) {
  if (batch.recordCount == 0) {
    return;
  }
  if (const Result<std::string_view> plain = decompressor.decompress(batch.codec, batch.body)) {
    cursor_ = Cursor(*plain);
    left_ = batch.recordCount;
  } else {
    fault_ = plain.error();
  }
}

bool Records::finish() {
  if (!fault_ && !cursor_.rest().empty()) {
    fault_ = Error{"it holds more than the records that it counts"};
  }
  return false;
}

bool Records::stopAtMalformed() {
  fault_ = Error{"its record " + std::to_string(batch_.recordCount - left_ + 1) + " is malformed"};
  left_ = 0;
  return false;
}

bool Records::next(Record& record) {
  if (left_ == 0) {
    return finish();
  }
  Cursor fields(cursor_.varintBytes().value_or(std::string_view()));
  fields.bytes(1);  // Attributes, of which there are none yet.
  // Unsigned, so that a sum out of range wraps as it does in Java.
  const auto time = static_cast<std::uint64_t>(batch_.baseTimeMs) + static_cast<std::uint64_t>(fields.varint());
  const std::int64_t timeMs = batch_.hasLogAppendTime ? batch_.maxTimeMs : static_cast<std::int64_t>(time);
  const std::int64_t delta = fields.varint();
  fields.varintBytes(record.key);
  fields.varintBytes(record.value);
  const std::int64_t headers = fields.varint();
  record.headers = fields.rest();
  bool named = true;
  for (std::int64_t header = 0; header < headers && !fields.failed(); ++header) {
    named = fields.varintBytes().has_value() && named;
    fields.varintBytes();
  }
  if (fields.failed() || !fields.rest().empty() || !named || headers < 0 || delta < nextDelta_ ||
      delta > batch_.lastOffset - batch_.baseOffset) {
    return stopAtMalformed();
  }
  record.offset = batch_.baseOffset + delta;
  record.timeMs = timeMs;
  if (timeMs < 0) {
    record.timeMs.reset();
  }
  record.headerCount = static_cast<std::size_t>(headers);
  nextDelta_ = delta + 1;
  --left_;
  return true;
}

Marker markerOf(const Batch& batch, Decompressor& decompressor) {
  Records records(batch, decompressor);
  Record record;
  if (!batch.isControl || !records.next(record) || !record.key) {
    return Marker::Other;
  }
  Cursor key(*record.key);
  key.bytes(2);  // Its version.
  const auto type = key.fixed<std::uint16_t>();
  return key.failed() || type > 1 ? Marker::Other : static_cast<Marker>(type);
}

}  // namespace keyroute::wire
