#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "core/geometry.hpp"
#include "core/sample_type.hpp"

namespace txs::device {

/// How masks or logits become runs.
struct RunQuery {
    /// Pixels above it are inside. For floats it is first rounded to their type, as NumPy does.
    Number level{};
    /// Of the results. If that is not the frames' own, their samples are taken as f32, and resized
    /// on the way as core/enlarging.hpp has it.
    Size size{};
};

/// The samples whose bits, as an unsigned number, less `first` are at most `more`, with wrapping.
struct BitRange {
    std::uint64_t first = 0;
    std::uint64_t more = 0;
};

/// The samples above a level are those in either range, so a kernel needs to know only their width.
/// For integers the two are the same. Nothing if no sample is above it.
std::optional<std::array<BitRange, 2>> bitsAbove(SampleType type, Number level);

} // namespace txs::device
