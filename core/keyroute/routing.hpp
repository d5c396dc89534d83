#pragma once

// Loading a routing file, compiling it to a `routing::Table`, and explaining a message's route.

#include <keyroute/routing/config/routing_file.hpp>
#include <keyroute/routing/explain.hpp>
#include <keyroute/routing/table.hpp>
