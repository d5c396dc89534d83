#include "cli/support/options.hpp"

#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <keyroute/base/escape.hpp>
#include <keyroute/base/numbers.hpp>
#include <keyroute/base/ranges.hpp>
#include <keyroute/evidence/analysis/projection.hpp>

#include "cli/support/command.hpp"
#include "cli/support/terminal.hpp"
#include "native/files.hpp"

namespace keyroute::cli {

void addJsonFlag(CLI::App& app, bool& json) { app.add_flag("--json", json, "Print JSON"); }

CLI::Option* addVerbatim(CLI::App& app, const std::string& name, const std::function<void(std::string)>& take,
                         const std::string& help) {
  return app.add_option(name, CLI::callback_t(), help)
      ->each(take)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

CLI::Validator between(std::int64_t least, std::int64_t most) {
  const auto check = [=](const std::string& text) {
    const std::optional<std::int64_t> value = parseInteger<std::int64_t>(text);
    if (!value || *value < least || *value > most) {
      return fmt::format("{} is not a whole number from {} to {}", inQuotes(text), least, most);
    }
    return std::to_string(*value) == text ? "" : fmt::format("write {} without leading zeros", inQuotes(text));
  };
  return {check, ""};
}

CLI::Option* addCount(CLI::App& app, const std::string& name, std::optional<std::uint32_t>& count, std::int64_t most,
                      const std::string& help) {
  return app.add_option(name, count, help)->check(between(1, most))->type_name("N");
}

CLI::Option* addRepeatable(CLI::App& app, const std::string& name, std::vector<std::string>& values,
                           const std::string& type, const std::string& help) {
  return app.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

CLI::Option* addParsed(CLI::App& app, const std::string& names, const std::string& type,
                       const std::function<Result<void>(const std::string&)>& take, const std::string& help) {
  const auto takeOrFail = [take, name = names.substr(names.find("--"))](const std::string& text) {
    orFail(take(text), name);
  };
  return app.add_option_function<std::string>(names, takeOrFail, help)->type_name(type);
}

Result<const partition::Partitioner*> findHashingClient(std::string_view name) {
  return partition::findPartitioner(name).and_then([](const partition::Partitioner* client) {
    return analysis::checkScheme({client, 1}).map([=] { return client; });
  });
}

void KeyOptions::addTo(CLI::App& app) {
  addParsed(app, "--key-format", "FORMAT", format_, keys::findKeyFormat,
            fmt::format("How a key becomes bytes: {}",
                        fmt::join(collect(keys::allKeyFormats(), &keys::KeyFormat::name), ", ")));
  CLI::Option* const schemaId =
      app.add_option("--schema-id", schemaId_, "Put the schema registry's prefix, with this id, before the key")
          ->check(between(0, std::numeric_limits<std::int32_t>::max()))
          ->type_name("ID");
  app.add_flag("--protobuf", protobuf_, "Add Protobuf's message index to that prefix")->needs(schemaId);
}

Result<std::string> KeyOptions::encode(std::string_view text) const {
  return keys::encodeKey(text, *format_,
                         schemaId_ ? std::optional(keys::Framing{*schemaId_, protobuf_}) : std::nullopt);
}

bool KeyOptions::isPlainText() const { return format_ == keys::allKeyFormats().data() && !schemaId_; }

void addEvidenceOptions(CLI::App& app, std::optional<analysis::Label>& by, std::size_t& keyMemoryMiB, bool& explains) {
  addParsed(app, "--by", "LABEL", by, analysis::parseLabel,
            "What names a writer: header:NAME or producer-id; else whichever tells them apart");
  app.add_option("--key-memory", keyMemoryMiB, "Memory for distinct keys, past which figures are estimates")
      ->check(between(1, 65'536))
      ->type_name("MIB")
      ->capture_default_str();
  app.add_flag("--explain", explains, "Also show each hash's formula, its odds and every client that has it");
}

search::KeyList::Encoder KeyOptions::encoder() const {
  return isPlainText() ? search::KeyList::Encoder() : [this](std::string_view text) { return encode(text); };
}

std::shared_ptr<const search::KeyList> KeyOptions::readList(const std::string& path) const {
  const std::string name = native::inputName(path);
  search::KeyList list = orFail(search::KeyList::parse(native::readWhole(path), encoder()), name);
  if (list.keys().empty()) {
    warn(name + ": it has no key, so nothing is looked for. Did its export fail?");
  }
  return std::make_shared<const search::KeyList>(std::move(list));
}

}  // namespace keyroute::cli
