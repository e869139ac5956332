#pragma once

#include <cstdint>
#include <span>

#include "core/number.hpp"

namespace txs::device {

/// What `Device::drawInto` writes inside the masks. Outside them it writes 0.
struct Drawing {
    enum class Of : std::uint8_t {
        /// `value` in any mask.
        Union,
        /// Each mask's number, where later ones win.
        Labels,
        /// `value` in one mask for each frame of a batch.
        Instances
    };

    Of of = Of::Union;
    /// The target holds zeros already.
    bool onZeros = false;
    Number value{};
    /// One for each mask. With none, a mask's number is its place from 1.
    std::span<const std::uint64_t> numbers{};
};

} // namespace txs::device
