#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <keyroute/evidence/logs/detail/segment_walk.hpp>
#include <keyroute/evidence/sources/coverage.hpp>

namespace keyroute::logs::detail {

/// Gives each batch of a partition once, in order. The copy that starts earliest is read whole, and the others only for
/// what lies beyond it. A copy of the walk goes on from the same place.
class PartitionWalk {
 public:
  /// The copies must outlive the walk.
  explicit PartitionWalk(const std::vector<const Copy*>& copies);

  /// Nothing at the end. What cannot be read is added to `faults`.
  [[nodiscard]] std::optional<wire::Batch> next(Window& window, sources::Reasons& faults);
  /// A clause about the last batch, with its file and place.
  [[nodiscard]] std::string describe(std::string_view why) const { return walk_->describe(why); }
  /// At the end: where the newest segment stops inside a batch. Empty if it does not.
  [[nodiscard]] const std::string& cutTail() const { return cutTail_; }

 private:
  bool openNextSegment(sources::Reasons& faults);

  std::vector<std::vector<const Segment*>> copies_;
  std::size_t copy_ = 0;
  std::size_t nextSegment_ = 0;
  std::optional<SegmentWalk> walk_;
  std::int64_t nextOffset_ = 0;
  std::int64_t nextInCopy_ = 0;
  std::int64_t readBeforeCopy_ = 0;  ///< Earlier copies gave every offset below this.
  /// Held back until the next batch shows whether an earlier copy had those records.
  sources::Reasons damage_;
  std::string cutTail_;
};

}  // namespace keyroute::logs::detail
