#pragma once

#include <mutex>
#include <vector>

#include "cpu/step.hpp"

namespace txs::filters {

/// Rows of weights. The one at half of each side, rounded down, lies on the pixel.
struct Weights {
    Size size{};
    std::vector<float> values{};
};

/// The weighted sums of a large kernel, by Fourier transforms of square blocks. It works in
/// doubles, so that where the blocks lie does not show in a float.
class FourierSums {
public:
    explicit FourierSums(Weights weights);

    /// Whether that costs less than so many products for each pixel of the frame.
    [[nodiscard]] bool beats(std::size_t products, Size frame) const;
    /// The most that `run` takes. It does two blocks at once, one above the other.
    [[nodiscard]] Size largestArea() const;
    /// Writes every channel, as f32. False if a sample is NaN or vast, and so would spoil its
    /// block.
    bool run(const cpu::Patch& input, const Rect& area, MutableImageView sums) const;

private:
    void transformWeights() const;

    Weights weights_;
    std::size_t side_;
    /// The most that a sum can be, for samples of up to 1.
    double gain_ = 0;
    /// A GPU never asks for these.
    mutable std::once_flag transformed_;
    mutable std::vector<double> turns_;
    mutable std::vector<double> spectrum_;
};

} // namespace txs::filters
