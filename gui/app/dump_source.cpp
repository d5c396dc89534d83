#include "gui/app/dump_source.hpp"

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>

namespace keyroute::gui {

void DumpReading::settings(Settings& settings) {
  settings.bind("topic", topic);
  settings.bind("format", format);
  settings.bind("keyFormat", keyFormat, keys::findKeyFormat);
  settings.bind("schemaId", schemaId);
  settings.bind("protobuf", protobuf, 0, 1);
}

Result<dump::ReadOptions> DumpReading::readOptions() const {
  dump::ReadOptions options;
  if (!format.empty()) {
    const Result<dump::Format> parsed = dump::parseFormat(format);
    if (!parsed) {
      return fail(parsed.error().message);
    }
    options.format = *parsed;
  }
  std::optional<keys::Framing> framing;
  if (!schemaId.empty()) {
    const std::int32_t id = parseInteger<std::int32_t>(schemaId).value_or(-1);
    if (id < 0) {
      return fail("a schema id is a whole number from 0 to 2,147,483,647");
    }
    framing = {static_cast<std::uint32_t>(id), protobuf != 0};
  }
  if (framing || keyFormat != keys::allKeyFormats().data()) {
    options.encodeKey = [chosen = keyFormat, framing](std::string_view text) {
      return keys::encodeKey(text, *chosen, framing);
    };
  }
  return options;
}

std::string DumpReading::commandOptions() const {
  std::string options = format.empty() ? "" : " --format " + shellWord(format);
  if (keyFormat != keys::allKeyFormats().data()) {
    options += fmt::format(" --key-format {}", keyFormat->name);
  }
  if (!schemaId.empty()) {
    options += " --schema-id " + shellWord(schemaId) + (protobuf != 0 ? " --protobuf" : "");
  }
  return options;
}

std::string DumpSource::input(std::string_view path) const {
  if (isFile) {
    const std::string_view file = audit || path.empty() ? name : path;
    return shellWord((file.starts_with('-') && file != "-" ? "./" : "") + std::string(file));
  }
  return audit.value_or(ShownAudit()).input;
}

}  // namespace keyroute::gui
