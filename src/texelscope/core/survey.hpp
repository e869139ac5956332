#pragma once

#include <functional>
#include <span>

#include "core/image.hpp"
#include "core/statistics.hpp"
#include "core/tally.hpp"

namespace txs {

/// Finds figures of a step's input that is too large to hold. Each call reads all of it, and leaves
/// out NaN and missing samples.
class Survey {
public:
    using TakePart = std::function<void(ImageView pixels, const Rect& area)>;

    virtual ~Survey() = default;
    [[nodiscard]] virtual Statistics sums() const = 0;
    /// They are exact, and from 0 to 100.
    [[nodiscard]] virtual Tallies percentiles(std::span<const double> percents) const = 0;
    /// Gives each pixel once, on any thread. A part with missing samples is f32, with NaN there.
    virtual void forEachPart(const TakePart& take) const = 0;
};

} // namespace txs
