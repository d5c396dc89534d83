// What reads as a filter's configuration or as a report is written back in a form that reads the same.
#include <cstdlib>

#include <keyroute/hosts/kafka/report.hpp>
#include <keyroute/hosts/proxy/protocol.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace keyroute::proxy;
  if (const auto config = readPluginConfig(std::string(data, size))) {
    const std::string text = writePluginConfig(*config);
    if (writePluginConfig(readPluginConfig(text).value()) != text || !readPublishedTable(text)) {
      std::abort();
    }
  }
  const auto report = readLoadReport(std::string(data, size));
  if (report && readLoadReport(writeLoadReport(*report)).value() != *report) {
    std::abort();
  }
  if (const auto exchanged = keyroute::kafka::readReport(std::string(data, size));
      exchanged && !keyroute::kafka::readReport(keyroute::kafka::writeReport(*exchanged))) {
    std::abort();
  }
  return 0;
}
