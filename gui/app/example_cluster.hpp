#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include <keyroute/evidence/audit/audit.hpp>

/// A made-up shop's cluster, with the faults that an audit looks for.
namespace keyroute::gui {

/// Makes up one topic's records, and says what a broker would know of it.
sources::Coverage readExampleTopic(std::string_view name, const dump::Sink& sink);

/// Audits all of its topics, a few milliseconds at a time.
class ExampleAudit {
 public:
  ExampleAudit();
  /// The report, once it is complete.
  [[nodiscard]] std::optional<audit::Report> step();

 private:
  audit::Audit audit_;
  std::size_t topicsRead_ = 0;
};

}  // namespace keyroute::gui
