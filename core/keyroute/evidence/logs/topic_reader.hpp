#pragma once

#include <memory>
#include <string>

#include <keyroute/evidence/dump/record.hpp>
#include <keyroute/evidence/logs/storage.hpp>
#include <keyroute/evidence/sources/coverage.hpp>

namespace keyroute::logs {

/// Reads topics from their segments as a `read_committed` consumer would see them. It keeps its buffers between topics.
class TopicReader {
 public:
  explicit TopicReader(ReadAt read);
  ~TopicReader();
  TopicReader(TopicReader&&) noexcept;
  TopicReader& operator=(TopicReader&&) noexcept;
  TopicReader(const TopicReader&) = delete;
  TopicReader& operator=(const TopicReader&) = delete;

  /// Hands the sink each partition's records in the order of their offsets, and says what was left out.
  [[nodiscard]] sources::Coverage read(const std::string& name, const StoredTopic& topic, const dump::Sink& sink);

 private:
  class Reading;
  std::unique_ptr<Reading> reading_;
};

}  // namespace keyroute::logs
