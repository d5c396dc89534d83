#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/changes/plan/reading.hpp>
#include <keyroute/evidence/audit/find.hpp>
#include <keyroute/evidence/audit/run.hpp>
#include <keyroute/evidence/inputs/dump_file.hpp>

#include "gui/job/example_cluster.hpp"
#include "gui/job/messages.hpp"
#include "native/files.hpp"
#include "native/log_folders.hpp"

namespace keyroute::gui::job {
namespace {

std::uint64_t bytesToRead(const inputs::Found& found, const Request& request) {
  std::uint64_t bytes = 0;
  for (const std::string& path : found.dumps) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    bytes += error ? 0 : size;
  }
  for (const auto& [name, topic] : found.topics) {
    bytes += (request.topic.empty() ? !sources::isInternalTopic(name) : name == request.topic) ? topic.bytes() : 0;
  }
  return bytes;
}

class FileJob {
 public:
  FileJob(const Request& request, const inputs::Found& found, Outbox& outbox)
      : request_(request), found_(found), outbox_(outbox), total_(bytesToRead(found, request)) {}

  Result<audit::Report> runAudit() {
    const audit::Options options{.patterns = request_.patterns, .joins = request_.joins, .reader = audit::Reader::App};
    audit::Run run(options);
    return read(run.sink(), run.snapshot()).and_then([&](const Findings& remarks) {
      outbox_.showProgress("comparing the topics", 1);
      return run.finish(remarks);
    });
  }

  void handOverTopic() {
    std::optional<sources::Coverage> coverage;
    Request own;
    const auto add = [&](std::span<const dump::Record> records) {
      if (!dump_.empty() && (own.paths.empty() || own.paths.back() != dump_)) {
        own.paths.push_back(dump_);
      }
      outbox_.add(records);
    };
    tables::Snapshot unused;
    const Result<Findings> remarks = read({.wants = [&](std::string_view topic) { return topic == request_.topic; },
                                           .named = {request_.topic},
                                           .add = add,
                                           .finish = [&](sources::Coverage known) { coverage = std::move(known); }},
                                          unused);
    if (!remarks || !coverage) {
      outbox_.refuse(remarks ? "the topic " + inQuotes(request_.topic) + " is no longer there"
                             : remarks.error().message);
      return;
    }
    // `analyze` takes every dump that names no topic for the one that it is asked about.
    for (const std::string& path : coverage->fromDumpsOnly ? std::vector<std::string>() : request_.paths) {
      own.paths.insert(own.paths.end(), std::ranges::count(found_.dumps, path) == 0 ? 1 : 0, path);
    }
    const bool isUnnamed = coverage->isNamedAfterFile && own.paths.size() == 1;
    outbox_.finish(std::move(*coverage), own.input() + option("topic", isUnnamed ? "" : request_.topic));
  }

  Result<Brief> find(const Question& asked) {
    Result<search::KeyList> keys = asked.encoding.encoder().and_then(
        [&](const auto& encode) { return search::KeyList::of({&asked.key, 1}, encode); });
    KEYROUTE_RETURN_IF_ERROR(keys);
    search::Finder finder(std::make_shared<const search::KeyList>(std::move(*keys)), {});
    tables::Snapshot groups;
    return read(finder.sink(), groups)
        .and_then([&](const Findings& remarks) { return finder.finish(groups, remarks); })
        .map([](const search::Found& found) { return search::briefOf(found); });
  }

  Result<Brief> planChange(const Question& asked) {
    plan::Question question{.topic = asked.topic,
                            .toPartitions = asked.partitions > 0 ? std::optional(asked.partitions) : std::nullopt,
                            .toPartitioner = partition::findPartitioner(asked.partitioner).value_or(nullptr)};
    for (const std::vector<std::string>& join : request_.joins) {
      if (std::ranges::count(join, asked.topic) > 0) {
        question.joinedWith.insert(question.joinedWith.end(), join.begin(), join.end());
      }
    }
    plan::Reading reading(asked.topic, found_);
    return read(reading.sink(), reading.cluster.snapshot)
        .and_then([&](const Findings& remarks) { return reading.finish(question, remarks); })
        .map([](const plan::Plan& made) { return plan::briefOf(made); });
  }

 private:
  void count(std::size_t bytes) {
    done_ = std::min(total_, done_ + bytes);  // Transactions are read twice.
    if (outbox_.isProgressDue()) {
      outbox_.showProgress(fmt::format("{} of {}", byteSize(done_), byteSize(total_)),
                           static_cast<double>(done_) / static_cast<double>(std::max<std::uint64_t>(total_, 1)));
    }
  }

  Result<dump::Summary> readDump(const std::string& path, tables::Snapshot& tables, const dump::Sink& add) {
    std::string_view text = request_.text;
    std::optional<native::Input> input;
    const auto next = [&]() -> Result<std::string_view> {
      const Result<std::string_view> chunk = input ? input->tryRead() : std::exchange(text, {});
      count(chunk.value_or("").size());
      return outbox_.isStopped() ? fail("stopped") : chunk;
    };
    try {
      if (text.empty()) {
        input.emplace(path);
      }
      return request_.reading.readOptions().and_then(
          [&](const dump::ReadOptions& options) { return inputs::readDumpFile({path, next}, options, &tables, add); });
    } catch (const native::FileError& error) {
      return fail(error.what());
    }
  }

  Result<Findings> read(const sources::TopicSink& sink, tables::Snapshot& tables) {
    if (request_.isExampleCluster) {
      readExampleCluster(sink);
      return {};
    }
    const auto readOneDump = [&](const std::string& path, const dump::Sink& add) {
      dump_ = path;
      return readDump(path, tables, add).map([&](dump::Summary summary) {
        // The reason may quote a key, and an answer is passed on.
        for (dump::BrokenRow& row : summary.firstBrokenRows) {
          row.why = request_.question ? "it is broken" : row.why;
        }
        summary.firstUnreadTime.why = request_.question ? "it is no time" : summary.firstUnreadTime.why;
        return summary;
      });
    };
    const auto readSegment = [&, files = native::segmentFiles()](const logs::Segment& segment, std::uint64_t position,
                                                                 std::span<char> buffer) {
      dump_.clear();
      count(buffer.size());
      return outbox_.isStopped() ? fail("stopped") : files(segment, position, buffer);
    };
    return inputs::readAll(found_, {readOneDump, readSegment}, sink);
  }

  const Request& request_;
  const inputs::Found& found_;
  Outbox& outbox_;
  std::uint64_t total_;
  std::uint64_t done_ = 0;
  std::string dump_;  ///< The one that is being read.
};

}  // namespace

void readFiles(const Request& request, Outbox& outbox) {
  const bool isOnDisk = request.text.empty() && !request.isExampleCluster;
  const Result<inputs::Found> found = isOnDisk ? native::findSources(request.paths) : inputs::Found{request.paths};
  if (!found) {
    outbox.refuse(found.error().message);
    return;
  }
  FileJob job(request, *found, outbox);
  if (const std::optional<Question>& asked = request.question) {
    outbox.finish(asked->topic.empty() ? job.find(*asked) : job.planChange(*asked));
  } else if (request.topic.empty()) {
    outbox.finish(job.runAudit());
  } else {
    job.handOverTopic();
  }
}

}  // namespace keyroute::gui::job
