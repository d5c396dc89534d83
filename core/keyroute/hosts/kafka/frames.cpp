#include <keyroute/hosts/kafka/frames.hpp>

#include <algorithm>
#include <limits>
#include <utility>

#include <keyroute/clients/wire/cursor.hpp>
#include <keyroute/clients/wire/messages.hpp>
#include <keyroute/hosts/limits.hpp>

namespace keyroute::kafka {
namespace {

/// Room for a frame of the usual largest size is made at once. A longer one must really arrive to get more.
constexpr std::size_t kFirstRoomBytes = 1100 * limits::kKiB;
constexpr std::uint64_t kForever = std::numeric_limits<std::uint64_t>::max();

}  // namespace

/// A position in a chunk, and a changed copy of it that is begun only at the first change.
class FrameReader::Output {
 public:
  explicit Output(Chunk& chunk) : chunk_(chunk), size_(chunk.size()) {}

  [[nodiscard]] std::size_t left() const { return size_ - at_; }
  std::string_view peek(std::size_t count) { return chunk_.read(at_, count); }
  void pass(std::size_t count) { at_ += count; }

  void replace(std::size_t count, std::string_view bytes) {
    if (!changed_) {
      changed_.emplace();
    }
    if (at_ > copied_) {
      *changed_ += chunk_.read(copied_, at_ - copied_);
    }
    *changed_ += bytes;
    copied_ = at_ += count;
  }

  /// Spares the copy of a whole frame when nothing stands before it.
  void insert(std::string bytes) {
    replace(0, {});
    if (changed_->empty()) {
      *changed_ = std::move(bytes);
    } else {
      *changed_ += bytes;
    }
  }

  std::optional<std::string> finish() {
    if (changed_) {
      replace(0, {});
    }
    return std::move(changed_);
  }

 private:
  Chunk& chunk_;
  std::size_t size_;
  std::size_t at_ = 0;
  std::size_t copied_ = 0;
  std::optional<std::string> changed_;
};

std::optional<std::string> FrameReader::feed(Chunk& chunk, FrameHandler& handler) {
  Output output(chunk);
  while (output.left() > 0) {
    if (toSkip_ > 0) {
      const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(toSkip_, output.left()));
      output.pass(count);
      toSkip_ -= count;
    } else if (wanted_ == 0) {
      readHead(output, handler);
    } else {
      readBody(output, handler);
    }
  }
  return output.finish();
}

void FrameReader::readHead(Output& output, FrameHandler& handler) {
  if (start_.empty()) {
    heldBack_ = handler.mayReplace();
  }
  std::string head = start_;
  head += output.peek(std::min(FrameHandler::kHeadBytes - start_.size(), output.left()));
  const std::uint64_t size = wire::kLengthBytes + std::uint64_t{wire::Cursor(head).fixed<std::uint32_t>()};
  const auto headSize = static_cast<std::size_t>(std::min<std::uint64_t>(size, FrameHandler::kHeadBytes));
  if (head.size() < headSize) {
    keep(output, output.left());
    return;
  }
  const Interest interest = handler.onHead(std::string_view(head).substr(0, headSize));
  if (interest != Interest::Read) {
    letGo(output, interest == Interest::Skip ? size : kForever);
  } else if (size > limits::kKafkaFrameBytes + wire::kLengthBytes) {
    handler.onTooLarge();
    letGo(output, size);
  } else {
    wanted_ = static_cast<std::size_t>(size);
  }
}

void FrameReader::readBody(Output& output, FrameHandler& handler) {
  const std::size_t count = std::min(wanted_ - start_.size(), output.left());
  if (count == wanted_) {
    if (const auto replacement = handler.onFrame(output.peek(count), heldBack_); replacement && heldBack_) {
      output.replace(count, *replacement);
    } else {
      output.pass(count);
    }
    forget();
    return;
  }
  if (!makeRoom(start_.size() + count)) {
    handler.onTooLarge();
    letGo(output, wanted_);
    return;
  }
  keep(output, count);
  if (start_.size() == wanted_) {
    auto replacement = handler.onFrame(start_, heldBack_);
    if (heldBack_) {
      output.insert(std::move(replacement ? *replacement : start_));
    }
    forget();
  }
}

bool FrameReader::makeRoom(std::size_t size) {
  if (size <= room_) {
    return true;
  }
  const std::size_t room = std::min(wanted_, std::max(kFirstRoomBytes, 4 * size));
  if (heldBytes_ - room_ + room > limits::kKafkaHeldBytes) {
    return false;
  }
  heldBytes_ += room - std::exchange(room_, room);
  // A new string, since growing one may take twice what is asked for.
  std::string larger;
  larger.reserve(room);
  start_.swap(larger.append(start_));
  return true;
}

void FrameReader::keep(Output& output, std::size_t count) {
  start_ += output.peek(count);
  if (heldBack_) {
    output.replace(count, {});
  } else {
    output.pass(count);
  }
}

void FrameReader::letGo(Output& output, std::uint64_t frameSize) {
  if (heldBack_ && !start_.empty()) {
    output.replace(0, start_);
  }
  toSkip_ = frameSize - start_.size();
  forget();
}

void FrameReader::forget() {
  heldBytes_ -= std::exchange(room_, 0);
  std::string().swap(start_);
  wanted_ = 0;
}

}  // namespace keyroute::kafka
