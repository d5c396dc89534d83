#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <keyroute/base/finding.hpp>
#include <keyroute/base/limits.hpp>

namespace keyroute {

/// Collects findings, but only so many of each code, because one line of a file can affect every topic in it.
class CappedFindings {
 public:
  explicit CappedFindings(std::size_t perCode = limits::kFindingsPerCode) : perCode_(perCode) {}

  /// A finding to fill in, valid until the next call. Null past the cap, where it is only counted.
  [[nodiscard]] Finding* open(Severity severity, std::string_view code);

  /// The same, for a finding that is cheap to word.
  void add(Severity severity, std::string_view code, std::string message, std::string fix = {}, Place place = {});

  /// In reading order, followed by a finding for each code that passed the cap.
  [[nodiscard]] Findings take();

 private:
  struct Count {
    Severity severity = Severity::Error;
    std::string code;
    std::size_t seen = 0;
  };

  std::size_t perCode_;
  std::vector<Count> counts_;
  Findings findings_;
};

}  // namespace keyroute
