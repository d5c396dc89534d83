#include "gui/views/reading_form.hpp"

#include <array>
#include <utility>

#include "gui/widgets/form.hpp"

namespace keyroute::gui {
namespace {

/// A field for one part of the reading, which takes only what the reader would.
void readingField(Form& form, std::string_view name, DumpReading& reading, std::string DumpReading::* part,
                  const std::string& shown, FieldLook look) {
  form.item(name, look.width);
  const auto accept = [&](const std::string& text) {
    DumpReading tried = reading;
    tried.*part = text;
    const Result<void> taken = tried.readOptions().map([&](const dump::ReadOptions&) { reading = tried; });
    return taken ? std::string() : taken.error().message;
  };
  valueField(name, shown, accept, look);
}

void chooseFormat(Form& form, DumpReading& reading) {
  const std::span<const std::string_view> names = dump::formatNames();
  const bool isPattern = reading.format.find('%') != std::string::npos;
  const auto row = [&](std::size_t i) { return ListRow{i == 0 ? "detect" : names[i - 1]}; };
  const std::string shown = reading.format.empty() ? "detect" : reading.format;
  if (const auto chosen = form.choice("Format", isPattern ? "-f string" : shown, {names.size() + 1, row}, 112)) {
    reading.format = *chosen == 0 ? "" : names[*chosen - 1];
  }
  readingField(form, "Or kcat's -f string", reading, &DumpReading::format, isPattern ? reading.format : "",
               {170, R"(%p\t%k\n)"});
}

}  // namespace

void drawReadingForm(Workspace& workspace) {
  const DumpSource& source = workspace.dumpSource;
  DumpReading reading = source.reading;
  Form form;
  if (source.topics.size() > 1 || !reading.topic.empty()) {
    const std::string shown = reading.topic.empty() ? source.topics.front() : reading.topic;
    const auto row = [&](std::size_t i) {
      return ListRow{i < source.topics.size() ? std::string_view(source.topics[i]) : "the first"};
    };
    if (const auto chosen = form.choice("Topic", shown, {std::max<std::size_t>(source.topics.size(), 1), row}, 170)) {
      reading.topic = *chosen < source.topics.size() ? source.topics[*chosen] : "";
    }
  }
  chooseFormat(form, reading);
  const std::span<const keys::KeyFormat> formats = keys::allKeyFormats();
  const auto row = [&](std::size_t i) { return ListRow{formats[i].name, formats[i].description}; };
  if (const auto chosen = form.choice("Key format", reading.keyFormat->name, {formats.size(), row}, 132)) {
    reading.keyFormat = &formats[*chosen];
  }
  readingField(form, "Schema id", reading, &DumpReading::schemaId, reading.schemaId, {84, "none"});
  if (!reading.schemaId.empty()) {
    constexpr std::array<std::string_view, 2> kPrefixes{"Plain", "Protobuf"};
    auto prefix = static_cast<std::size_t>(reading.protobuf);
    form.segments("Prefix", kPrefixes, prefix);
    reading.protobuf = static_cast<int>(prefix);
  }
  if (reading != source.reading) {
    workspace.readDumpAs(std::move(reading));
  }
}

}  // namespace keyroute::gui
