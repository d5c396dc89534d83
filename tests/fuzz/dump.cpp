// Any bytes read as a dump give the same records whole and in chunks, under detection and under each format.

#include <array>
#include <cstdint>
#include <cstdlib>

#include "tests/core/evidence/dump/reading.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace keyroute;
  constexpr auto kFormats = std::to_array<std::string_view>(
      {"kcat", "json", "console", "csv", "dump-log", "kaf", "kafkactl", "%p %K %k{hex} %S %s", R"(%k:%t\n%p)"});
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  static_cast<void>(dump::recognise(bytes));
  const auto check = [&](const dump::ReadOptions& options) {
    const test::Reading whole = test::readDump(bytes, options);
    const test::Reading pieces = test::readDump(bytes, options, 1 + (size % 13));
    if (whole.error.empty() ? whole.all() != pieces.all() : pieces.error.empty()) {
      std::abort();
    }
  };
  check({});
  check({.format = dump::parseFormat(kFormats[size % kFormats.size()]).value()});
  // The first line also serves as a format string.
  if (const Result<dump::Format> own = dump::parseFormat(bytes.substr(0, bytes.find('\n')))) {
    check({.format = *own});
  }
  return 0;
}
