#pragma once

#include <optional>
#include <string>

#include <keyroute/clients/keys/key_format.hpp>

#include "gui/app/settings.hpp"
#include "gui/widgets/form.hpp"

namespace keyroute::gui {

/// A key as the user gives it: a text, the format that turns it into bytes, and any schema id.
class KeyInput {
 public:
  explicit KeyInput(std::string text) : text_(std::move(text)) {}

  /// Leaves `others` pixels of the form's line for what else stands on it.
  void draw(Form& form, float others);
  void settings(Settings& settings);
  void setText(std::string_view text);

  /// No value is a null key.
  [[nodiscard]] Result<std::optional<std::string>> bytes() const;
  [[nodiscard]] bool isNull() const { return null_ != 0; }
  [[nodiscard]] const std::string& text() const { return text_; }
  /// The options that make the command read `text` the same way, each after a space.
  [[nodiscard]] std::string formatOptions() const;

 private:
  std::string text_;
  const keys::KeyFormat* format_ = keys::allKeyFormats().data();
  std::string schemaId_;
  int null_ = 0;
};

}  // namespace keyroute::gui
