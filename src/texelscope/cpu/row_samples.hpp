// Turns a row into what a window's kernel computes in, and back. Each row has at least
// `leastSamples`, or room for them, and no two overlap.

#pragma once

#include <cstddef>
#include <cstdint>

#include "core/sample_type.hpp"

namespace txs::cpu {

void rowToFloats(SampleType type, const std::byte* row, float* floats, std::size_t samples);
/// Rounds half to even and clamps, unless the type is f32.
void rowFromFloats(SampleType type, const float* floats, std::byte* row, std::size_t samples);

/// Signed integers that sort as the floats do, with `nanKey` for NaN.
void floatsToKeys(const std::byte* row, std::byte* keys, std::size_t samples, std::int32_t nanKey);
/// The least and the greatest key give NaN.
void floatsFromKeys(const std::byte* keys, std::byte* row, std::size_t samples);

} // namespace txs::cpu
