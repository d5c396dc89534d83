#include <keyroute/evidence/count/key_search.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/encoding.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/text.hpp>
#include <keyroute/base/unicode.hpp>
#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/evidence/count/label_safety.hpp>
#include <keyroute/evidence/dump/detail/key_damage.hpp>

namespace keyroute::search {
namespace {

using dump::detail::likelyDamage;
using keys::kFramingBytes;

/// The first cell of a row as a spreadsheet or a query leaves it: padded, in quotes, or with more columns.
std::string firstCell(std::string_view row) {
  if (!row.starts_with('"') && !row.starts_with('\'')) {
    return std::string(trim(row.substr(0, row.find_first_of(",;\t"))));
  }
  std::string cell;
  for (std::size_t at = 1; at < row.size(); ++at) {
    // A doubled quote stands for one.
    const bool isQuote = row[at] == row.front();
    at += isQuote ? 1 : 0;
    if (isQuote && !row.substr(at).starts_with(row.front())) {
      break;
    }
    cell += row[at];
  }
  return cell;
}

std::optional<std::string> bytesShownAs(std::string_view text) {
  const Result<std::string> bytes = text.starts_with("0x") ? fromHex(text.substr(2)) : fail("");
  return bytes && needsHex(*bytes) ? std::optional(*bytes) : std::nullopt;
}

}  // namespace

bool needsHex(std::string_view key) {
  return !key.empty() &&
         (!isPrintable(key) || trim(key) != key || key.find_first_of("=+-@") == 0 || !likelyDamage(key).empty());
}

Result<KeyList> KeyList::of(std::span<const std::string> keys, const Encoder& encode) {
  KeyList list;
  list.exact_.reserve(keys.size());
  for (const std::string& text : keys) {
    const std::optional<std::string> shown = bytesShownAs(text);
    const Result<std::string> bytes = encode && !shown ? encode(text) : text;
    KEYROUTE_RETURN_IF_ERROR(bytes);
    const auto key = static_cast<std::uint32_t>(list.keys_.size());
    if (list.exact_.insert(*bytes, key).isNew) {
      list.keys_.push_back(shown.value_or(*bytes));
      list.exact_.insert(list.keys_.back(), key);
      list.addOtherEncodings(text, key);
    }
  }
  return list;
}

void KeyList::addOtherEncodings(std::string_view text, std::uint32_t key) {
  // Each key takes up to a dozen entries, so only so many get them. That is enough to show a list in the wrong form.
  constexpr std::uint32_t kKeysWithOtherEncodings = 100'000;
  if (key >= kKeysWithOtherEncodings) {
    return;
  }
  const std::string_view padded = trim(text);
  const std::string bare = firstCell(padded);
  for (const std::string& spelling : {std::string(padded), bare, lowerCase(bare), fmt::format("\"{}\"", padded),
                                      fmt::format(R"({{"id":{}}})", padded), fmt::format(R"({{"id":"{}"}})", padded)}) {
    other_.insert(spelling, key);
  }
  for (const std::string_view name : {"int32", "int64", "uuid-bytes", "json", "avro-string", "avro-long"}) {
    if (const Result<std::string> bytes = (*keys::findKeyFormat(name))->encode(padded)) {
      // Avro's bytes count only after a registry's prefix, which `match` cuts down to its zero.
      other_.insert(name.starts_with("avro") ? std::string(kFramingBytes, '\0') + *bytes : *bytes, key);
    }
  }
}

Result<KeyList> KeyList::parse(std::string fileBytes, const Encoder& encode) {
  const Result<DecodedText> decoded = decodeText(std::move(fileBytes));
  KEYROUTE_RETURN_IF_ERROR(decoded);
  std::vector<std::string> keys;
  std::string_view rest = decoded->text;
  for (std::size_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = takeLine(rest);
    if (line.find(kSuspectsMarker) != std::string_view::npos) {
      return fail(fmt::format(
          "line {}: these are suspects, and some may be live. Keep only the keys that your own records say are "
          "deleted, and then remove this line",
          number));
    }
    if (line.find('\r') != std::string_view::npos) {
      return fail(fmt::format("line {}: it ends with a carriage return alone; save the file with LF or CRLF", number));
    }
    if (line.starts_with(R"({"topic":)") && line.find(R"("keyHex":)") != std::string_view::npos) {
      return fail(fmt::format("line {}: this is a repair list, not a list of keys", number));
    }
    if (trim(line).empty()) {
      continue;
    }
    // It would match no record, and pass for a key that is gone.
    if (const std::string_view damage = likelyDamage(line); !damage.empty()) {
      return fail(
          fmt::format("line {}: {}. Export the keys again as UTF-8 text. If the key really is so, give it as 0x and "
                      "its bytes in hex",
                      number, damage));
    }
    if (const Result<std::string> bytes = encode && !bytesShownAs(line) ? encode(line) : std::string(); !bytes) {
      return fail(fmt::format("line {}: {}", number, bytes.error().message));
    }
    keys.emplace_back(line);
  }
  return of(keys, encode);
}

std::optional<KeyList::Match> KeyList::match(std::string_view bytes) const {
  if (const std::uint32_t* const key = exact_.find(bytes)) {
    return Match{*key, true};
  }
  const std::uint32_t* key = other_.find(bytes);
  if (key == nullptr && bytes.starts_with('0') && bytes.find_first_not_of(kDecimalDigits) == std::string_view::npos) {
    // A spreadsheet drops a number's leading zeros.
    key = other_.find(bytes.substr(std::min(bytes.find_first_not_of('0'), bytes.size() - 1)));
  }
  if (key == nullptr && bytes.size() > kFramingBytes && bytes.front() == '\0') {
    const std::string_view payload = bytes.substr(kFramingBytes);
    key = other_.find(std::string(kFramingBytes, '\0').append(payload));
    // An int64 starts with a zero too, and its last three bytes are no key.
    key = key != nullptr || bytes.size() == sizeof(std::int64_t) ? key : other_.find(payload);
  }
  return key != nullptr ? std::optional(Match{*key, false}) : std::nullopt;
}

void KeySearch::add(std::span<const dump::Record> records) {
  for (const dump::Record& record : records) {
    if (const auto match = record.key && !record.keyLost ? keys_->match(*record.key) : std::nullopt) {
      note(record, *match);
    }
  }
}

void KeySearch::note(const dump::Record& record, KeyList::Match match) {
  Place& place = places_[{match.key, record.partition, std::string(*record.key)}];
  const bool isFirst = place.records++ == 0;
  if (isFirst || record.offset < place.firstOffset) {
    place.firstOffset = record.offset;
  }
  // Without offsets, an export may list the newest record first. A value then counts if either order has it last.
  const bool isLast = isFirst || (record.offset ? record.offset >= place.lastOffset : record.timeMs >= place.lastMs);
  if (!isLast) {
    place.live |= !record.offset && !record.tombstone;
    return;
  }
  place.match = match;
  place.live = !record.tombstone;
  place.lastOffset = record.offset;
  place.lastMs = record.timeMs;
  place.producerId = record.producerId;
  place.service.clear();
  for (const dump::Header& header : record.headers) {
    if (analysis::detail::namesService(header.name) && !analysis::detail::namesCredential(header.name) &&
        !analysis::detail::namesPerson(header.name) && analysis::detail::isSafeToShow(header.value)) {
      place.service = header.value;
    }
  }
}

std::vector<Place> KeySearch::take() {
  std::vector<Place> places;
  for (auto& [where, place] : std::exchange(places_, {})) {
    std::tie(std::ignore, place.partition, place.bytes) = where;
    places.push_back(std::move(place));
  }
  return places;
}

}  // namespace keyroute::search
