
#include <keyroute/clients/wire/record_batch.hpp>

namespace keyroute::wire {
namespace {

std::optional<std::string_view> oldBytes(Cursor& cursor) {
  const auto length = cursor.fixed<std::int32_t>();
  return length < 0 ? std::nullopt : std::optional(cursor.bytes(static_cast<std::uint64_t>(length)));
}

/// A compressed message wraps a set of plain ones, which are read without a decompressor.
bool visitMessageSet(std::string_view messages, Decompressor* decompressor, const KeyVisitor& visit) {
  for (Cursor set(messages); !set.rest().empty();) {
    const Frame frame = Frame::at(set.rest());
    Cursor message(set.bytes(frame.size));
    if (!isOldMessage(message.rest())) {
      return false;
    }
    message.bytes(Frame::kBytes);
    const auto codec = static_cast<Codec>(message.fixed<std::uint8_t>() & 0x07U);
    message.bytes(frame.magic == 1 ? 8 : 0);  // The timestamp.
    const auto key = oldBytes(message);
    const auto value = oldBytes(message);
    if (message.failed() || (codec != Codec::None && decompressor == nullptr)) {
      return false;
    }
    if (codec == Codec::None) {
      visit(key);
    } else if (const auto plain = decompressor->decompress(codec, value.value_or(""));
               !plain || !visitMessageSet(*plain, nullptr, visit)) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool visitOldKeys(std::string_view messages, Decompressor& decompressor, const KeyVisitor& visit) {
  return visitMessageSet(messages, &decompressor, visit);
}

}  // namespace keyroute::wire
