#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace keyroute::kafka {

/// Bytes on their way through the proxy. Reading them costs a copy, which most of a Fetch response is spared.
class Chunk {
 public:
  virtual ~Chunk() = default;
  [[nodiscard]] virtual std::size_t size() const = 0;
  /// Valid until the next call.
  virtual std::string_view read(std::size_t start, std::size_t count) = 0;
};

enum class Interest : std::uint8_t { Skip, Read, GiveUp };

/// What is done with the frames of one direction.
class FrameHandler {
 public:
  /// A frame's length, and the API, version and correlation id of a request.
  static constexpr std::size_t kHeadBytes = 12;

  virtual ~FrameHandler() = default;
  /// Asked as each frame begins. If so, a frame that is read is held back until it is whole.
  [[nodiscard]] virtual bool mayReplace() const = 0;
  /// `head` is shorter than `kHeadBytes` only if the frame is. Giving up lets all later bytes through.
  virtual Interest onHead(std::string_view head) = 0;
  /// What to send in its place, if anything. That is heeded only if `heldBack`.
  virtual std::optional<std::string> onFrame(std::string_view frame, bool heldBack) = 0;
  /// In place of `onFrame`. The frame goes through as it is.
  virtual void onTooLarge() = 0;
};

/// Finds Kafka's frames in one direction of a connection, however it is cut into chunks.
class FrameReader {
 public:
  /// `heldBytes` is the memory that all of a worker's readers use.
  explicit FrameReader(std::size_t& heldBytes) : heldBytes_(heldBytes) {}
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;
  ~FrameReader() { forget(); }

  /// What to send in place of the chunk, unless it goes as it is.
  [[nodiscard]] std::optional<std::string> feed(Chunk& chunk, FrameHandler& handler);

 private:
  class Output;

  void readHead(Output& output, FrameHandler& handler);
  void readBody(Output& output, FrameHandler& handler);
  [[nodiscard]] bool makeRoom(std::size_t size);
  void keep(Output& output, std::size_t count);
  /// Sends what was held back, and lets `frameSize` bytes in all go by.
  void letGo(Output& output, std::uint64_t frameSize);
  void forget();

  std::size_t& heldBytes_;
  std::string start_;  ///< What has come of an unfinished frame.
  std::size_t room_ = 0;
  std::size_t wanted_ = 0;  ///< The size of the frame being read, once its head is known.
  std::uint64_t toSkip_ = 0;
  bool heldBack_ = false;
};

}  // namespace keyroute::kafka
