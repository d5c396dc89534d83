#pragma once

// What is wrong with a routing file, and what a change to it breaks.

#include <keyroute/changes/check/check.hpp>
#include <keyroute/changes/diff/diff.hpp>
