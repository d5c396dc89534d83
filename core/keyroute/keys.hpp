#pragma once

// The bytes that a serializer makes of a key.

#include <keyroute/clients/keys/key_format.hpp>
