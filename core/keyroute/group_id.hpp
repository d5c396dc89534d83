#pragma once

// Packing and unpacking Iggy's group ids, and the shard of each.

#include <keyroute/routing/groupid/layout.hpp>
