#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <keyroute/base/result.hpp>
#include <keyroute/evidence/analysis/key_sketch.hpp>
#include <keyroute/evidence/analysis/projection.hpp>
#include <keyroute/evidence/analysis/report.hpp>
#include <keyroute/evidence/count/census.hpp>
#include <keyroute/evidence/sources/coverage.hpp>

namespace keyroute::analysis {

struct Options {
  /// The topic's present count, if the user knows it. It is passed over if the dump has a partition beyond it.
  std::optional<std::uint32_t> partitions;
  /// The client to assume where the dump shows none, and the one that is meant where it shows several. A list of keys
  /// gets `kafka-java` without it.
  const partition::Partitioner* partitioner = nullptr;
  /// How many hot keys and split keys the report lists.
  std::size_t listedKeys = 100;
  /// How many split keys, if that differs.
  std::optional<std::size_t> listedSplitKeys;
  /// Ascending, empty ones too, if the source knows. The others are then missing, and these are not.
  /// The analysis takes a copy.
  std::span<const std::uint32_t> partitionsRead;
  /// Whose topic it is. Without this, `partitioner` tells, or else the tool that wrote the dump.
  std::optional<partition::System> system;
  /// Without this, a topic is taken to be compacted if it has tombstones.
  std::optional<bool> compacted;
  bool listsSuspects = false;
  /// False for a partitioner that is only declared: it then chooses among the hashes that the records show, and no
  /// more.
  bool assumesPartitioner = true;

  /// Takes what the sources know of the topic.
  void learn(const sources::Coverage& coverage);
};

/// The only system that a `dump::Summary::source` reads. A table or a list of JSON records could come from any.
[[nodiscard]] std::optional<partition::System> systemOfSource(std::string_view source);

/// Works out who wrote a topic and what makes it uneven, then answers what-ifs.
///
///     Census census;
///     dump::Reader reader({}, [&](auto records) { census.add(records); });
///     // reader.feed(chunk) for each chunk, then reader.finish()
///     Analysis analysis(std::move(census), reader.summary());
///     std::string finding = headline(analysis.finish());
class Analysis {
 public:
  /// Does no work yet.
  explicit Analysis(Census census, dump::Summary input = {}, Options options = {});
  ~Analysis();
  Analysis(Analysis&&) noexcept;
  Analysis& operator=(Analysis&&) noexcept;

  /// Works for a few milliseconds at most. False once the report is complete.
  bool step();
  /// Takes every remaining step.
  const Report& finish();
  /// Complete once `step` has returned false. What follows needs that too.
  [[nodiscard]] const Report& report() const;

  /// A copy of it that lists no more keys than this, of which there may be a million.
  [[nodiscard]] Report reportListing(std::size_t keys);

  /// One pass over the keys, which are hashed on the first use of each hash. Without `from`, records start where
  /// the dump found them, or where `Report::current` puts them if it does not say.
  /// Fails as `checkScheme` does, for keys that the dump is known to show decoded, and with nowhere to start from.
  [[nodiscard]] Result<Projection> project(Scheme to, std::optional<Scheme> from = {});

  /// Hashes a few more keys ahead of need, so that no later `project` has to. False once all are done.
  bool warm();

  /// Where up to so many keys lie, for comparing with another topic.
  [[nodiscard]] KeySketch sketchKeys(std::size_t most);

 private:
  class Work;
  std::unique_ptr<Work> work_;
};

}  // namespace keyroute::analysis
