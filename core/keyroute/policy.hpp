#pragma once

// The autoscale policy of a topic, resolved through its layers.

#include <keyroute/routing/policy/resolve.hpp>
