#pragma once

// Printing the `Json` values that the other headers return.

#include <keyroute/base/json/write.hpp>
