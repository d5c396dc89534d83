#pragma once

#include <memory>

#include "gui/app/dataset.hpp"
#include "gui/views/view.hpp"

namespace keyroute::gui {

inline constexpr std::size_t kLeadingFindings = 3;

/// What is said of a dump or of an audit's topic.
struct Judgement {
  std::shared_ptr<const audit::Report> excerpt;
  Findings leading;  ///< The worst few that call for action.
  Findings rest;
  Tone tone = Tone::Neutral;
};

[[nodiscard]] Judgement judge(const Dataset& dataset, const audit::Report* audit);

}  // namespace keyroute::gui
