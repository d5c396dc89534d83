#pragma once

// A routing file from the files that a platform already has.

#include <keyroute/changes/importer/importer.hpp>
