#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/json/fwd.hpp>
#include <keyroute/base/result.hpp>

/// Which service wrote what, told by a label on its records.
namespace keyroute::analysis {

struct Report;

/// What names a record's writer: a header, or else the producer id.
struct Label {
  std::optional<std::string> header;

  friend bool operator==(const Label&, const Label&) = default;
};

/// `header:NAME` or `producer-id`. Refuses a header whose name says that it holds a credential.
[[nodiscard]] Result<Label> parseLabel(std::string_view text);
[[nodiscard]] std::string labelName(const Label& label);

/// The records that share one value of the label.
struct Writer {
  std::optional<std::string> name;  ///< Unset for the records without the label.
  std::uint64_t records = 0;
  /// Positions in `Report::producers` of those that place keys as it does. Empty when none is shown to.
  std::vector<std::size_t> producers;
  /// True if it places keys otherwise than `Report::current`. Unset when its keys do not tell.
  std::optional<bool> stray;
  bool partlyStray = false;  ///< Only some of its records are, as during a roll-out.
  std::uint32_t sampledKeys = 0;
  std::uint32_t misplacedKeys = 0;  ///< Of those sampled.
  /// The first few seen with a header's value. Of a writer that is partly stray, the stray ones.
  std::vector<std::int64_t> producerIds;
  bool hasMoreProducerIds = false;
  std::optional<std::int64_t> lastMs;
  // Only the first `kChartedWriters` of `writersToShow` have these two.
  std::vector<std::uint64_t> perPartition;  ///< Records. Empty on very many partitions, and if a record names none.
  std::vector<std::uint64_t> perSlice;      ///< Records, like `Report::perSlice`.
};

/// More colours than this cannot be told apart.
inline constexpr std::size_t kChartedWriters = 6;

struct LabelledWriters {
  Label by;
  std::vector<Writer> writers;         ///< Most records first. Empty when the records have no usable label.
  std::uint64_t unlistedRecords = 0;   ///< Of values past `limits::kWriters`.
  std::optional<Label> unusableLabel;  ///< The one that was asked for, if it was passed over.
  bool labelLooksSecret = false;       ///< Why it was. Otherwise no record has it.
};

/// `"billing" (producer id 1)`, `producer id 7` or `the writer without a producer id`.
[[nodiscard]] std::string nameWriter(const LabelledWriters& attribution, const Writer& writer);

/// The writers that place keys like one of `Report::producers`, or nothing if the label does not single any out.
[[nodiscard]] std::optional<std::string> nameWritersOf(const Report& report, std::size_t producer);

/// For a table: `murmur2`, `CRC-32 and murmur2`, `no known hash`, `too few keys to tell`.
[[nodiscard]] std::string describeHashing(const Report& report, const Writer& writer);

/// A clause for each hash that strays, such as `"billing" (producer id 1) hashes by CRC-32`. With `remedies`, each
/// goes on to the setting that mends it.
[[nodiscard]] std::vector<std::string> describeStrays(const Report& report, bool remedies);

/// Those clauses with their remedies, each as a sentence after a space.
[[nodiscard]] std::string straySentences(const Report& report);

/// For a table: the strays, then the largest of the others.
[[nodiscard]] std::vector<const Writer*> writersToShow(const LabelledWriters& attribution, std::size_t most);

/// Stray writers that no known hash explains, and a label that could not be used.
void findWriters(const Report& report, Findings& found);

[[nodiscard]] Json writersJson(const Report& report);

}  // namespace keyroute::analysis
