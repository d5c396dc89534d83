// Inputs, separated by form feeds, give either an error or a routing file that loads.
#include <algorithm>
#include <cstdlib>

#include <keyroute/base/text.hpp>
#include <keyroute/changes/importer/importer.hpp>
#include <keyroute/routing/config/routing_file.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace keyroute;
  importer::Options options;
  options.variables = {{"spring.application.name", "shop"}, {"A", "${B:-b}"}};
  options.profiles = {"prod"};
  options.prefer = static_cast<importer::Prefer>(size % 3);
  options.keepState = size % 2 == 0;
  std::vector<importer::Input> inputs;
  for (const std::string_view part : split({data, size}, '\f')) {
    static_cast<void>(importer::detectFormat("input", part));
    inputs.push_back({"input", std::string(part), {}, {}});
  }
  const importer::Imported imported = importer::importFiles(std::move(inputs), options);
  const bool faulty = std::ranges::any_of(imported.inputs, [](const auto& input) { return hasFault(input.findings); });
  if (imported.routingFile ? faulty || !config::loadRoutingFile(*imported.routingFile) : !faulty) {
    std::abort();
  }
  return 0;
}
