#include "gui/views/key_input.hpp"

#include <fmt/format.h>

#include <keyroute/base/escape.hpp>

namespace keyroute::gui {

void KeyInput::draw(Form& form, float others) {
  constexpr float kFormatWidth = 124;
  constexpr float kSchemaWidth = 76;
  const float width = form.allBut(others + kFormatWidth + kSchemaWidth + 28);
  std::string shown = isNull() ? "" : text_;
  if (form.text("Key", shown,
                {.width = width, .hint = isNull() ? "null" : "the empty key", .invalid = !bytes(), .verbatim = true})) {
    setText(shown);
  }
  const std::span<const keys::KeyFormat> formats = keys::allKeyFormats();
  const auto row = [&](std::size_t i) {
    return i < formats.size() ? ListRow{formats[i].name, formats[i].description} : ListRow{"null", "no key at all"};
  };
  if (const auto chosen =
          form.choice("Format", isNull() ? "null" : format_->name, {formats.size() + 1, row}, kFormatWidth)) {
    null_ = *chosen == formats.size() ? 1 : 0;
    format_ = isNull() ? format_ : &formats[*chosen];
  }
  form.text("Schema id", schemaId_, {kSchemaWidth, "none"});
}

void KeyInput::settings(Settings& settings) {
  settings.bind("key", text_);
  settings.bind("format", format_, keys::findKeyFormat);
  settings.bind("schemaId", schemaId_);
  settings.bind("null", null_, 0, 1);
}

void KeyInput::setText(std::string_view text) {
  text_ = text;
  null_ = 0;
}

Result<std::optional<std::string>> KeyInput::bytes() const {
  if (isNull()) {
    return std::optional<std::string>();
  }
  std::optional<keys::Framing> framing;
  if (!schemaId_.empty()) {
    const std::optional<std::int32_t> id = parseInteger<std::int32_t>(schemaId_);
    if (!id || *id < 0) {
      return fail("a schema id is a whole number from 0 to 2,147,483,647");
    }
    framing = {static_cast<std::uint32_t>(*id)};
  }
  return keys::encodeKey(text_, *format_, framing).map([](std::string key) { return std::optional(std::move(key)); });
}

std::string KeyInput::formatOptions() const {
  std::string options;
  if (!isNull() && format_ != keys::allKeyFormats().data()) {
    options += fmt::format(" --key-format {}", format_->name);
  }
  if (!isNull() && !schemaId_.empty()) {
    options += " --schema-id " + shellWord(schemaId_);
  }
  return options;
}

}  // namespace keyroute::gui
