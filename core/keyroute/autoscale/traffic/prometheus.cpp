#include <fmt/format.h>

#include <keyroute/autoscale/traffic/detail/readers.hpp>
#include <keyroute/base/escape.hpp>
#include <keyroute/base/json/document.hpp>
#include <keyroute/base/limits.hpp>
#include <keyroute/base/name_index.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/text.hpp>

namespace keyroute::traffic::detail {
namespace {

tl::unexpected<Error> failAtPlace(const Place& place, std::string_view message) {
  return fail(place.line == 0 ? std::string(message)
                              : fmt::format("line {}, column {}: {}", place.line, place.column, message));
}

/// Named as Prometheus prints it: `name{label="value"}`.
Series seriesForLabels(json::Node labels) {
  const std::string_view metric = labels["__name__"].string().value_or("");
  std::string pairs;
  for (const json::Node label : labels) {
    if (label.name() != "__name__") {
      pairs += fmt::format("{}{}=\"{}\"", pairs.empty() ? "" : ",", label.name(), label.string().value_or(""));
    }
  }
  Series series = seriesNamed(std::string(metric));
  series.name = fmt::format("{}{{{}}}", metric, pairs);
  // Pulsar exports each partition as a topic of its own.
  const std::string_view topic = labels["topic"].string().value_or("");
  series.family = fmt::format("{} {}", metric, topic.substr(0, topic.rfind("-partition-")));
  return series;
}

/// The labels that say which part of a topic a series is about.
std::string partOf(json::Node labels) {
  std::string part;
  for (const json::Node label : labels) {
    const std::string name = lowerCase(label.name());
    if (name.starts_with("topic") || name.starts_with("partition") || name.starts_with("segment")) {
      part.append(label.source());
    }
  }
  return part;
}

Result<void> addPair(Series& series, json::Node pair) {
  if (!pair.isArray() || pair.size() != 2) {
    return fail("a sample must be [time, \"value\"]");
  }
  const json::Node value = *std::next(pair.begin());
  const auto timeMs = epochMs((*pair.begin()).number().value_or(-1));
  if (!timeMs) {
    return fail("a sample's time must be seconds since 1970");
  }
  const std::string_view text = value.string().value_or(value.source());
  const auto number = parseNumber(text);
  if (!number && text != "NaN" && text != "+Inf" && text != "-Inf" && text != "Inf" && text != "null") {
    return fail(fmt::format("{} is not a number", inQuotes(text)));
  }
  return addSample(series, *timeMs, number);
}

Result<json::Node> matrixOf(json::Node root) {
  if (root["status"].string() == "error") {
    return fail(fmt::format("the query failed: {}", inQuotes(root["error"].string().value_or(""), 200)));
  }
  const json::Node data = root["data"].exists() ? root["data"] : root;
  const auto type = data["resultType"].string();
  if (type && type != "matrix") {
    return fail(fmt::format("the result is a {}, from one instant; ask /api/v1/query_range instead", inQuotes(*type)));
  }
  if (!data["result"].isArray()) {
    return fail("this JSON has no data.result, so it is not the response to a Prometheus range query");
  }
  if (data["result"].size() > limits::kMetricSeries) {
    return fail(fmt::format("the file has more than {} series", withCommas(limits::kMetricSeries)));
  }
  return data["result"];
}

}  // namespace

Result<Export> readPrometheus(std::string text) {
  const auto document = json::Document::parse(std::move(text));
  if (!document) {
    return failAtPlace(document.error().place, document.error().message);
  }
  const auto matrix = matrixOf(document->root());
  KEYROUTE_RETURN_IF_ERROR(matrix);
  Export data;
  NameIndex parts;
  for (const json::Node entry : *matrix) {
    if (!entry["values"].isArray()) {
      return failAtPlace(entry.place(), "this series has no list of values");
    }
    Series& series = data.series.emplace_back(seriesForLabels(entry["metric"]));
    // Two series for one part may be copies from two scrapers, or quantiles, which must not be added up unasked.
    if (!parts.insert(partOf(entry["metric"]), 0).isNew) {
      series.family += fmt::format(" {}", data.series.size());
    }
    for (const json::Node pair : entry["values"]) {
      if (const auto added = addPair(series, pair); !added) {
        return failAtPlace(pair.place(), added.error().message);
      }
    }
  }
  if (const json::Node warnings = document->root()["warnings"]; warnings.isArray() && warnings.size() > 0) {
    data.notes.push_back(fmt::format("Prometheus gave {}, so the data may be partial: {}",
                                     counted(warnings.size(), "warning"),
                                     inQuotes((*warnings.begin()).string().value_or(""), 200)));
  }
  return data;
}

}  // namespace keyroute::traffic::detail
