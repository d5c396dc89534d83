#pragma once

#include "gui/job/messages.hpp"

namespace keyroute::gui::job {

/// Audits the request's paths, or hands over one topic's records.
void readFiles(const Request& request, Outbox& outbox);

}  // namespace keyroute::gui::job
