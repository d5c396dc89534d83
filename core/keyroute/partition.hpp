#pragma once

// Where a client sends a key: the catalogue of partitioners, and `partition::place`.

#include <keyroute/clients/partition/partitioner.hpp>
#include <keyroute/clients/partition/placement.hpp>
