#include "gui/job/request.hpp"

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/clients/keys/key_format.hpp>

namespace keyroute::gui::job {

std::string option(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format(" {}{} {}", name.size() == 1 ? "-" : "--", name, shellWord(value));
}

std::string pathWord(std::string_view path) {
  return shellWord((path.starts_with('-') && path != "-" ? "./" : "") + std::string(path));
}

Result<search::KeyList::Encoder> KeyEncoding::encoder() const {
  const std::int32_t id = parseInteger<std::int32_t>(schemaId).value_or(-1);
  if (id < 0 && !schemaId.empty()) {
    return fail("a schema id is a whole number from 0 to 2,147,483,647");
  }
  const auto framing = id < 0 ? std::nullopt : std::optional(keys::Framing{static_cast<std::uint32_t>(id), protobuf});
  return keys::findKeyFormat(format).map([&](const keys::KeyFormat* chosen) {
    const auto encode = [=](std::string_view text) { return keys::encodeKey(text, *chosen, framing); };
    return options().empty() ? search::KeyList::Encoder() : encode;
  });
}

std::string KeyEncoding::options() const {
  return option("key-format", format == KeyEncoding().format ? "" : format) + option("schema-id", schemaId) +
         (protobuf && !schemaId.empty() ? " --protobuf" : "");
}

Result<dump::ReadOptions> DumpReading::readOptions() const {
  const Result<dump::Format> parsed = format.empty() ? dump::Format() : dump::parseFormat(format);
  KEYROUTE_RETURN_IF_ERROR(parsed);
  return keys.encoder().map([&](search::KeyList::Encoder encode) {
    return dump::ReadOptions{.format = format.empty() ? std::nullopt : std::optional(*parsed),
                             .encodeKey = std::move(encode)};
  });
}

std::string Question::options() const {
  return topic.empty()
             ? encoding.options() + " --key " + shellWord(key)
             : option("topic", topic) + option("to-partitions", partitions > 0 ? std::to_string(partitions) : "") +
                   option("to-partitioner", partitioner);
}

std::string Request::name() const {
  if (isLive() && !brokers.empty()) {
    // An address with a login in it is refused, and must not be repeated.
    return brokers.find_first_of("@=") == std::string::npos ? brokers : "the cluster";
  }
  std::string_view first = isLive() ? settingsFile : paths.front();
  while (first.size() > 1 && first.ends_with('/')) {
    first.remove_suffix(1);
  }
  first.remove_prefix(first.size() > 1 ? first.rfind('/') + 1 : 0);
  return paths.size() > 1 ? fmt::format("{} and {} more", first, withCommas(paths.size() - 1)) : std::string(first);
}

std::string Request::input() const {
  std::string words;
  for (const std::string& path : paths) {
    words += ' ' + pathWord(path);
  }
  if (isPulsar()) {
    return shellWord(brokers) + option("tenant", tenant) + option("ca-file", settingsFile);
  }
  words += option("b", brokers) + option("F", settingsFile);
  for (const cluster::Setting& setting : settings) {
    words += setting.name == kPasswordSetting ? fmt::format(" -X {}=\"$KAFKA_PASSWORD\"", kPasswordSetting)
                                              : option("X", setting.name + "=" + setting.value);
  }
  return words.erase(0, 1);
}

std::string Request::options() const {
  std::string words;
  for (const std::string& pattern : patterns) {
    words += option("topic", pattern);
  }
  for (const std::vector<std::string>& join : joins) {
    words += option("join", fmt::to_string(fmt::join(join, ",")));
  }
  return words;
}

std::string Request::command(const Question& asked) const {
  return asked.topic.empty() ? "keyroute find " + input() + option("format", reading.format) + asked.options()
                             : "keyroute plan " + input() + reading.options() + options() + asked.options();
}

}  // namespace keyroute::gui::job
