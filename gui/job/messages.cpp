#include "gui/job/messages.hpp"

#include <utility>

#include <keyroute/base/json/write.hpp>
#include <keyroute/evidence/report/json.hpp>
#include <keyroute/evidence/sources/record_buffer.hpp>

#include "gui/job/wire.hpp"

namespace keyroute::gui::job {
namespace {

/// The app takes a message of this size in a few milliseconds.
constexpr std::size_t kMessageBytes = 256 * limits::kKiB;
/// JSON takes ten times as long as records.
constexpr std::size_t kAuditMessageBytes = kMessageBytes / 8;
constexpr std::chrono::milliseconds kProgressTime{200};

/// A message is a run of entries, each after its kind.
enum class Entry : std::uint8_t { Progress, Record, Topic, Report, Coverage, Answer, Capture, Refusal };

/// All but its headers.
void carryRecord(Wire& wire, dump::Record& record) {
  wire(record.key, record.topic, record.partition, record.valueBytes, record.timeMs, record.line, record.keyLost,
       record.tombstone, record.offset, record.producerId);
}

template <typename... Values>
void write(std::string& bytes, Entry entry, Values&... values) {
  Wire::writing(bytes)(entry, values...);
}

}  // namespace

std::string pack(Request request) {
  std::string bytes;
  Wire::writing(bytes)(request);
  return bytes;
}

Request unpackRequest(std::string_view bytes) {
  Request request;
  Wire::reading(bytes)(request);
  return request;
}

void Outbox::flush(std::size_t leastBytes) {
  if (bytes_.size() >= leastBytes) {
    isStopped_ = !post_(std::exchange(bytes_, {}));
  }
}

void Outbox::showProgress(std::string text, std::optional<double> share) {
  progressDue_ = Clock::now() + kProgressTime;
  write(bytes_, Entry::Progress, text, share);
  flush();
}

void Outbox::add(std::span<const dump::Record> records) {
  Wire wire = Wire::writing(bytes_);
  for (dump::Record record : records) {
    std::size_t headers = record.headers.size();
    write(bytes_, Entry::Record, headers);
    carryRecord(wire, record);
    for (dump::Header header : record.headers) {
      wire(header.name, header.value);
    }
  }
  flush(kMessageBytes);
}

void Outbox::finish(Result<audit::Report> report) {
  if (!report) {
    refuse(report.error().message);
    return;
  }
  for (audit::Topic& topic : std::exchange(report->topics, {})) {
    std::string saved = json::compact(audit::toJson(audit::Report{{std::move(topic)}}));
    write(bytes_, Entry::Topic, saved);
    flush(kAuditMessageBytes);
  }
  std::string saved = json::compact(audit::toJson(*report));
  write(bytes_, Entry::Report, saved);
  flush();
}

void Outbox::finish(sources::Coverage coverage, std::string input) {
  write(bytes_, Entry::Coverage, coverage, input);
  flush();
}

void Outbox::finish(Result<Brief> answer) {
  answer ? write(bytes_, Entry::Answer, *answer) : write(bytes_, Entry::Refusal, answer.error().message);
  flush();
}

void Outbox::finishCapture(Result<std::string> capture) {
  capture ? write(bytes_, Entry::Capture, *capture) : write(bytes_, Entry::Refusal, capture.error().message);
  flush();
}

void Inbox::takeSaved(std::string saved) {
  auto part = audit::readSaved(std::move(saved));
  if (!part) {
    refusal = describeFirst(part.error(), "the audit");
    return;
  }
  std::ranges::move(part->topics, std::back_inserter(report.topics));
  part->topics = std::move(report.topics);
  report = std::move(*part);
}

void Inbox::take(std::string_view message, const dump::Sink& sink) {
  sources::RecordBuffer records;
  for (Wire wire = Wire::reading(message); wire.hasMore();) {
    Entry entry{};
    wire(entry);
    if (entry == Entry::Progress) {
      wire(progress, share);
    } else if (entry == Entry::Record) {
      std::size_t headers = 0;
      wire(headers);
      carryRecord(wire, records.add());
      for (dump::Header header; headers > 0; --headers) {
        wire(header.name, header.value);
        records.addHeader(header.name, header.value);
      }
    } else if (entry == Entry::Topic || entry == Entry::Report) {
      std::string saved;
      wire(saved);
      takeSaved(std::move(saved));
    } else if (entry == Entry::Coverage) {
      wire(coverage, input);
    } else if (entry == Entry::Answer) {
      wire(answer);
    } else if (entry == Entry::Capture) {
      wire(capture);
    } else {
      wire(refusal.emplace());
    }
    isDone = entry >= Entry::Report;
    if (records.isFull()) {
      records.flush(sink);
    }
  }
  records.flush(sink);
}

}  // namespace keyroute::gui::job
