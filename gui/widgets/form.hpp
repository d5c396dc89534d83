#pragma once

#include <concepts>

#include <keyroute/clients/partition/partitioner.hpp>

#include "gui/widgets/value_field.hpp"

namespace keyroute::gui {

/// Captioned controls in a row that wraps. Each member gives true when the user changed its value.
class Form : Scoped {
 public:
  Form() = default;
  ~Form();

  /// Opens a captioned place for a control of the caller's own.
  void item(std::string_view caption, float width);
  /// The width that leaves `others` free on a full line.
  [[nodiscard]] float allBut(float others) const;

  bool text(std::string_view name, std::string& value, const FieldLook& look);
  bool partitioner(std::string_view name, const partition::Partitioner*& value, float width = 200);
  std::optional<std::size_t> choice(std::string_view name, std::string_view current, const Choices& choices,
                                    float width);
  bool segments(std::string_view name, std::span<const std::string_view> choices, std::size_t& current);

  template <std::integral T>
  bool number(std::string_view name, T& value, T least, T most, float width = 96, Preview preview = Preview::None) {
    return assign(value,
                  wholeNumber(name, std::int64_t(value), std::int64_t(least), std::int64_t(most), width, preview));
  }
  /// A slider from `least` to `reach`, beside a field that takes up to `most`.
  template <std::integral T>
  bool range(std::string_view name, T& value, T least, T reach, T most, float width) {
    return assign(value, sliderAndField(name, std::int64_t(value), std::int64_t(least), std::int64_t(reach),
                                        std::int64_t(most), width));
  }

 private:
  template <typename T>
  static bool assign(T& value, std::int64_t next) {
    const bool changed = value != static_cast<T>(next);
    value = static_cast<T>(next);
    return changed;
  }
  std::int64_t wholeNumber(std::string_view name, std::int64_t value, std::int64_t least, std::int64_t most,
                           float width, Preview preview);
  std::int64_t sliderAndField(std::string_view name, std::int64_t value, std::int64_t least, std::int64_t reach,
                              std::int64_t most, float width);

  float width_ = roomAcross();
  bool open_ = false;
};

/// A whole number as people type it, such as `3,000` or `8M`, or why it is not one within the bounds.
[[nodiscard]] Result<std::int64_t> readWholeNumber(std::string_view text, std::int64_t least, std::int64_t most);

}  // namespace keyroute::gui
