#include <keyroute/evidence/dump/reader.hpp>

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/numbers.hpp>
#include <keyroute/evidence/dump/detail/decoder.hpp>
#include <keyroute/evidence/dump/detail/detect.hpp>

namespace keyroute::dump {

/// Bytes to text, text to rows. Rows are parsed where they lie in the caller's chunk; only one that straddles two
/// chunks is copied.
class Reader::Pipeline {
 public:
  Pipeline(ReadOptions options, Sink sink)
      : format_(std::move(options.format)),
        blankLineIsKey_(options.blankLineIsKey),
        output_(std::move(sink), std::move(options.encodeKey)),
        decoder_([this](std::string_view text) { return take(text); }) {}

  Result<void> feed(std::string_view chunk) {
    status_ = status_.and_then([&] { return decoder_.feed(chunk); });
    return status_;
  }

  Result<void> finish() {
    status_ = status_.and_then([&] { return decoder_.finish(); }).and_then([&] { return takeLastRows(); });
    return status_;
  }

  [[nodiscard]] const Summary& summary() const { return output_.summary(); }

 private:
  /// A row longer than this is tried again only once twice as much of it is there, which keeps the work linear.
  static constexpr std::size_t kShortRowBytes = 4 * limits::kKiB;

  Result<void> startParser(bool atEnd) {
    const detail::Head head{std::string_view(pending_).substr(0, kHeadBytes), atEnd};
    return detail::findReading(format_, head, blankLineIsKey_, output_).map([&](const detail::Reading& reading) {
      parser_ = reading.open(output_);
    });
  }

  std::size_t parse(std::string_view text, bool atEnd) {
    const std::size_t taken = parser_->parse(text, atEnd);
    output_.flush();
    return taken;
  }

  Result<void> take(std::string_view text) {
    if (!parser_) {
      if (detail::needsHead(format_) && pending_.size() + text.size() < kHeadBytes) {
        pending_.append(text);
        return {};
      }
      pending_.append(std::exchange(text, {}));
      KEYROUTE_RETURN_IF_ERROR(startParser(false));
      pending_.erase(0, parse(pending_, false));
    }
    finishPendingRow(text);
    if (pending_.empty()) {
      pending_ = text.substr(parse(text, false));
    }
    if (pending_.size() > limits::kDumpRecordBytes) {
      return fail(fmt::format("line {}: the row is longer than the limit of {}", parser_->line(),
                              byteSize(limits::kDumpRecordBytes)));
    }
    return {};
  }

  /// Lends `pending_` pieces of `text` until what it held is parsed, or `text` runs out.
  void finishPendingRow(std::string_view& text) {
    while (!pending_.empty() && !text.empty()) {
      const std::size_t lent = std::min(text.size(), std::max(pending_.size(), std::size_t{256}));
      pending_.append(text.substr(0, lent));
      if (pending_.size() >= std::min(retryAtBytes_, limits::kDumpRecordBytes)) {
        pending_.erase(0, parse(pending_, false));
        retryAtBytes_ = pending_.size() > std::max(kShortRowBytes, lent) ? 2 * pending_.size() : 0;
        if (pending_.size() <= lent) {
          text.remove_prefix(lent - pending_.size());
          pending_.clear();
          return;
        }
      }
      text.remove_prefix(lent);
    }
  }

  Result<void> takeLastRows() {
    if (!parser_ && (!pending_.empty() || decoder_.cutShort())) {
      KEYROUTE_RETURN_IF_ERROR(startParser(!decoder_.cutShort()));
    }
    if (!parser_) {
      return {};
    }
    // After a cut, the last row may only look whole.
    pending_.erase(0, parse(pending_, !decoder_.cutShort()));
    if (decoder_.cutShort()) {
      parse({}, true);  // For the records that a parser holds back.
      if (output_.summary().records == 0) {
        return fail("the file is cut off before its first record");
      }
      if (!pending_.empty()) {
        output_.broken(parser_->line(), "the input ends inside the record");
      }
      output_.remark({Severity::Warning, "dump-cut-short", "The file is cut off, so records are missing from its end"});
    }
    const Summary& summary = output_.summary();
    if (summary.records + summary.abortedRecords == 0 && summary.brokenRows > 0) {
      return fail(fmt::format("no row reads as {}; line {}: {}", summary.source, summary.firstBrokenRows.front().line,
                              summary.firstBrokenRows.front().why));
    }
    if (summary.records == 0 && std::ranges::count(summary.remarks, "dump-title", &Finding::code) > 0) {
      return fail(fmt::format("no row reads as {}", summary.source));
    }
    return {};
  }

  std::optional<Format> format_;
  bool blankLineIsKey_;
  detail::Output output_;
  detail::Decoder decoder_;
  std::unique_ptr<detail::Parser> parser_;
  std::string pending_;
  std::size_t retryAtBytes_ = 0;
  Result<void> status_;
};

Reader::Reader(ReadOptions options, Sink sink)
    : pipeline_(std::make_unique<Pipeline>(std::move(options), std::move(sink))) {}
Reader::~Reader() = default;
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;

Result<void> Reader::feed(std::string_view chunk) { return pipeline_->feed(chunk); }
Result<void> Reader::finish() { return pipeline_->finish(); }
const Summary& Reader::summary() const { return pipeline_->summary(); }

}  // namespace keyroute::dump
