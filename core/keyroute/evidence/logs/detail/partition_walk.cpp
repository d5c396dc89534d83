#include <keyroute/evidence/logs/detail/partition_walk.hpp>

#include <algorithm>
#include <tuple>
#include <utility>

namespace keyroute::logs::detail {

PartitionWalk::PartitionWalk(const std::vector<const Copy*>& copies) {
  for (const Copy* const copy : copies) {
    std::vector<const Segment*> segments;
    for (const Segment& segment : copy->segments) {
      segments.push_back(&segment);
    }
    std::ranges::sort(segments, {},
                      [](const Segment* segment) { return std::tie(segment->baseOffset, segment->path); });
    if (!segments.empty()) {
      copies_.push_back(std::move(segments));
    }
  }
  std::ranges::stable_sort(copies_, {}, [](const auto& segments) { return segments.front()->baseOffset; });
}

bool PartitionWalk::openNextSegment(sources::Reasons& faults) {
  if (copy_ < copies_.size() && nextSegment_ == copies_[copy_].size()) {
    if (nextInCopy_ >= readBeforeCopy_) {
      faults.add(damage_);
    }
    damage_ = {};
    ++copy_;
    nextSegment_ = 0;
    nextInCopy_ = 0;
    readBeforeCopy_ = nextOffset_;
  }
  if (copy_ == copies_.size()) {
    return false;
  }
  const std::vector<const Segment*>& segments = copies_[copy_];
  while (readBeforeCopy_ > 0 && nextSegment_ + 1 < segments.size() && segments[nextSegment_ + 1]->baseOffset &&
         *segments[nextSegment_ + 1]->baseOffset <= readBeforeCopy_) {
    ++nextSegment_;
  }
  const Segment& segment = *segments[nextSegment_++];
  nextInCopy_ = std::max(nextInCopy_, segment.baseOffset.value_or(0));
  walk_.emplace(segment);
  return true;
}

std::optional<wire::Batch> PartitionWalk::next(Window& window, sources::Reasons& faults) {
  using Kind = SegmentWalk::Step::Kind;
  while (walk_ || openNextSegment(faults)) {
    SegmentWalk::Step step = walk_->next(window);
    if (step.kind == Kind::End) {
      walk_.reset();
    } else if (step.kind == Kind::CutShort && nextSegment_ == copies_[copy_].size()) {
      if (nextInCopy_ >= nextOffset_) {
        cutTail_ = std::move(step.why);
      }
    } else if (step.kind != Kind::Batch) {
      damage_.add(std::move(step.why));
    } else {
      if (readBeforeCopy_ > 0 && step.batch.baseOffset <= readBeforeCopy_) {
        damage_ = {};
      }
      faults.add(std::exchange(damage_, {}));
      nextInCopy_ = step.batch.lastOffset + 1;
      if (step.batch.lastOffset >= nextOffset_) {
        if (step.batch.baseOffset < std::exchange(nextOffset_, nextInCopy_)) {
          faults.add(describe("it overlaps another batch, so the copies differ"));
          continue;
        }
        cutTail_.clear();
        return step.batch;
      }
    }
  }
  return std::nullopt;
}

}  // namespace keyroute::logs::detail
