#pragma once

#include <cstddef>
#include <cstdint>

/// Every limit on input size, nesting and count. Input past one is refused with a message that names it.
namespace keyroute::limits {

inline constexpr std::size_t kKiB = 1024;
inline constexpr std::size_t kMiB = 1024 * kKiB;

// Files that are read whole: routing files, state files, imports and metrics.
inline constexpr std::size_t kDocumentBytes = 128 * kMiB;
inline constexpr std::size_t kDocumentDepth = 64;
inline constexpr std::size_t kJsonValues = 10'000'000;
/// Past this many problems in one document, reading reports no more.
inline constexpr std::size_t kLoadProblems = 1000;

// The routing file.
inline constexpr std::size_t kTopics = 1'000'000;
inline constexpr std::size_t kNameBytes = 255;
inline constexpr std::uint32_t kPartitions = 0x7fffffff;
/// One for each value of the 16-bit segment hash.
inline constexpr std::uint32_t kActiveSegments = 65'536;
/// Iggy refuses to boot with more.
inline constexpr std::uint32_t kShards = 65'534;

// The server.
inline constexpr std::size_t kRequestHeadBytes = 32 * kKiB;
inline constexpr std::size_t kRequestBodyBytes = 4 * kMiB;
/// From accepting a connection to the last byte of its request.
inline constexpr int kRequestSeconds = 5;
inline constexpr int kResponseSeconds = 60;
inline constexpr std::size_t kConnections = 256;
/// Active and sealed, over all topics.
inline constexpr std::size_t kServedSegments = 1'000'000;
inline constexpr std::size_t kLoadReporters = 10'000;
/// Segments named in the latest reports of all reporters together.
inline constexpr std::size_t kLoadEntries = 2'000'000;

// Consumers, imports and diffs.
/// In one `kafka` or `producer` object.
inline constexpr std::size_t kClientSettings = 500;
/// Topics of all consumer groups together, each counted once for every connection that multiplexing opens.
inline constexpr std::size_t kSubscriptions = 200'000;
inline constexpr std::uint32_t kSwarmNodes = 1000;
inline constexpr std::size_t kLogbackBytes = 4 * kMiB;
/// Text read and written while substituting the variables of one Logback file.
inline constexpr std::size_t kSubstitutedBytes = 32 * kMiB;
/// Partitions whose shards are worked out one by one. Past it `layout` refuses, and `diff` samples.
inline constexpr std::uint64_t kEnumeratedGroups = 20'000'000;
/// Distinct keys of the dumps given to `diff`.
inline constexpr std::size_t kDiffKeys = 10'000'000;
/// Past this many findings of one code, a last one counts the rest.
inline constexpr std::size_t kFindingsPerCode = 1000;

// Simulated producers and generated keys.
inline constexpr std::uint32_t kProducerPartitions = 2000;
inline constexpr std::uint32_t kProducerRecords = 10'000'000;
inline constexpr std::uint32_t kProducerRate = 1'000'000'000;
/// Of one batch, and of one record's value.
inline constexpr std::uint32_t kProducerBatchBytes = 128 * kMiB;
/// Linger and latency.
inline constexpr std::uint32_t kProducerWaitMs = 3'600'000;
inline constexpr std::uint64_t kGeneratedKeys = 1'000'000'000;
inline constexpr double kZipfExponent = 10;

// The filter.
/// The most that `proxy.maxBodyBytes` may be. A body is parsed whole, on the proxy's worker thread.
inline constexpr std::uint32_t kFilterBodyBytes = 16 * kMiB;
inline constexpr std::size_t kFilterRecords = 100'000;
inline constexpr std::size_t kFilterJsonValues = 2'000'000;
/// The events of a CloudEvents batch times the size of the request's headers.
inline constexpr std::size_t kEventBatchHeaderBytes = 32 * kMiB;
/// What one worker copies of the bodies in flight in shadow mode.
inline constexpr std::size_t kShadowCopyBytes = 64 * kMiB;
inline constexpr std::size_t kPublishedTableBytes = 32 * kMiB;
/// Topics that have metrics under their own name.
inline constexpr std::size_t kMetricTopics = 1000;

// Autoscale imports, metrics and simulation.
/// Lines of one broker.conf that set a `scalableTopic…` key.
inline constexpr std::size_t kBrokerSettings = 1000;
inline constexpr std::size_t kMetricSeries = 20'000;
inline constexpr std::size_t kMetricSamples = 10'000'000;
/// Distinct pairs of a segment hash and a 10-second slice in a dump that is replayed.
inline constexpr std::size_t kReplayCells = 3'000'000;
inline constexpr std::int64_t kSimulatedDays = 400;
/// Messages a second of a built-in load shape.
inline constexpr double kSimulatedRate = 1e15;
/// The work of one run: each segment counts once a report and twice an evaluation.
inline constexpr std::uint64_t kSimulatedReports = 500'000'000;
inline constexpr std::size_t kSimulatedEvents = 200'000;

/// What a share link, or the playground's saved session, holds once inflated.
inline constexpr std::size_t kShareBytes = 32 * kMiB;

// Keys.
inline constexpr std::size_t kKeyBytes = kMiB;

// Dumps, which are streamed and may be of any length.
/// One record with its value. Kafka's default limit on a message is 1 MiB.
inline constexpr std::size_t kDumpRecordBytes = 64 * kMiB;
/// Partition numbers in a dump, and counts in an analysis, go up to this.
inline constexpr std::uint32_t kDumpPartitions = 100'000;
/// The count that a what-if may ask about.
inline constexpr std::uint32_t kProjectedPartitions = 1'000'000;
/// Topics that an analysis lists by name.
inline constexpr std::size_t kDumpTopics = 10'000;
/// What an analysis spends on distinct keys before it turns to estimates. The whole process stays under 512 MiB.
inline constexpr std::size_t kAnalysisKeyBytes = 384 * kMiB;
/// Hot keys, and split keys, that a report lists.
inline constexpr std::size_t kListedKeys = 1'000'000;
/// Made-up records in place of a dump.
inline constexpr std::uint64_t kGeneratedRecords = 100'000'000;
/// A larger from-to matrix is left out.
inline constexpr std::size_t kMatrixCells = std::size_t{512} * 512;

}  // namespace keyroute::limits
