#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/image.hpp"
#include "core/recipe.hpp"

namespace txs::reference {

/// Samples at double precision, neither rounded nor clamped.
struct Exact {
    ImageFormat format{};
    std::vector<double> samples{};

    static Exact of(ImageView image);
    /// Rounded half to even and clamped, unless the type is f32.
    [[nodiscard]] Image rounded() const;
};

/// The step holds a value for every parameter. Nothing if the filter has no reference loop.
std::optional<Exact> filter(const FilterStep& step, ImageView input);

/// What OpenCV makes of one channel. Nothing if the filter has no case here. Its median repeats the
/// edge, so it is given a reflected border.
std::optional<Exact> filterWithOpenCv(const FilterStep& step, ImageView grey);

/// Describes the first sample that is wrong, or is empty. An integer may be `slack` further off
/// than rounding takes it, and a float `slack` times its size, or 1 if that is more.
std::string firstMismatch(ImageView actual, const Exact& expected, double slack);

} // namespace txs::reference
