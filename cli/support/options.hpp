#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <CLI/CLI.hpp>

#include <keyroute/clients/keys/key_format.hpp>
#include <keyroute/clients/partition/partitioner.hpp>
#include <keyroute/evidence/count/key_search.hpp>
#include <keyroute/evidence/count/label.hpp>

/// Options that mean the same in every command.
namespace keyroute::cli {

void addJsonFlag(CLI::App& app, bool& json);

/// An option or positional whose every value reaches `take` byte for byte. CLI11's own conversions would turn `''` and
/// `{}` into "not given", and split `[a,b]` into two.
CLI::Option* addVerbatim(CLI::App& app, const std::string& name, const std::function<void(std::string)>& take,
                         const std::string& help);

/// A whole decimal number within bounds. CLI11's own conversion would read `010` as eight.
[[nodiscard]] CLI::Validator between(std::int64_t least, std::int64_t most);

/// An option that takes a whole number from 1 to `most`.
CLI::Option* addCount(CLI::App& app, const std::string& name, std::optional<std::uint32_t>& count, std::int64_t most,
                      const std::string& help);

/// An option that takes one value each time that it is given.
CLI::Option* addRepeatable(CLI::App& app, const std::string& name, std::vector<std::string>& values,
                           const std::string& type, const std::string& help);

/// An option whose text `parse` turns into the value, or into an error that ends the command.
CLI::Option* addParsed(CLI::App& app, const std::string& names, const std::string& type,
                       const std::function<Result<void>(const std::string&)>& take, const std::string& help);

template <typename Value, typename Parse>
CLI::Option* addParsed(CLI::App& app, const std::string& names, const std::string& type, Value& value, Parse parse,
                       const std::string& help) {
  const auto take = [&value, parse](const std::string& text) {
    return parse(text).map([&](auto parsed) { value = std::move(parsed); });
  };
  return addParsed(app, names, type, take, help);
}

/// A client that gives each key a fixed partition.
[[nodiscard]] Result<const partition::Partitioner*> findHashingClient(std::string_view name);

/// `--key-format`, `--schema-id` and `--protobuf`.
class KeyOptions {
 public:
  void addTo(CLI::App& app);
  /// The key's bytes, or an error that names the key.
  [[nodiscard]] Result<std::string> encode(std::string_view text) const;
  /// Empty for keys that are taken as they are. The options must outlive it.
  [[nodiscard]] search::KeyList::Encoder encoder() const;

  /// A file of keys, one a line.
  [[nodiscard]] std::shared_ptr<const search::KeyList> readList(const std::string& path) const;

  /// True when keys are taken as they are.
  [[nodiscard]] bool isPlainText() const;

 private:
  const keys::KeyFormat* format_ = keys::allKeyFormats().data();
  std::optional<std::uint32_t> schemaId_;
  bool protobuf_ = false;
};

/// `--by`, `--key-memory` and `--explain`, for `analyze` and `audit`.
void addEvidenceOptions(CLI::App& app, std::optional<analysis::Label>& by, std::size_t& keyMemoryMiB, bool& explains);

}  // namespace keyroute::cli
