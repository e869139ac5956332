#pragma once

// RapidJSON's stack adds to a null pointer before its first allocation, which does no harm.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/internal/stack.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <rapidjson/document.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/prettywriter.h>

namespace txs::io {

/// What people and Python write beyond the standard.
inline constexpr unsigned lenientJson = rapidjson::kParseNanAndInfFlag |
                                        rapidjson::kParseCommentsFlag |
                                        rapidjson::kParseTrailingCommasFlag;

} // namespace txs::io
