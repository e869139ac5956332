#include "filters/fourier_sums.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "cpu/dispatch.hpp"
#include "cpu/row_samples.hpp"
#define HWY_TARGET_INCLUDE "filters/fourier_sums.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

struct Complex {
    Vec<double> re;
    Vec<double> im;

    HWY_INLINE Complex operator+(const Complex& z) const { return {re + z.re, im + z.im}; }
    HWY_INLINE Complex operator-(const Complex& z) const { return {re - z.re, im - z.im}; }
    HWY_INLINE Complex operator*(const Complex& z) const {
        return {hn::NegMulAdd(im, z.im, re * z.re), hn::MulAdd(re, z.im, im * z.re)};
    }
};

/// Transforms each column of a square. A row holds its real parts and then its imaginary ones. The
/// frequencies are left in the order of their reversed bits, which is what the way `Back` takes.
template <bool Back>
void transformColumns(const cpu::Lines& square, std::size_t side, const double* turns) {
    const std::size_t stride = square.stride() / sizeof(double);
    const auto get = [=](const double* at) HWY_ATTR { return Complex{load(at), load(at + side)}; };
    const auto put = [=](const Complex& z, double* at) HWY_ATTR {
        store(z.re, at);
        store(z.im, at + side);
    };
    const auto turn = [=](std::size_t k) HWY_ATTR {
        return Complex{all(turns[2 * k]), all(Back ? -turns[2 * k + 1] : turns[2 * k + 1])};
    };
    const auto butterfly = [](Complex& a, Complex& b, const Complex& by) HWY_ATTR {
        const Complex other = Back ? b * by : b;
        b = Back ? a - other : (a - other) * by;
        a = a + other;
    };
    // The side is a power of 4 or twice one. Two stages share a trip through memory.
    const auto twoStages = [&](double* column, std::size_t quarter) HWY_ATTR {
        const std::size_t apart = quarter * stride;
        const std::size_t spacing = side / (4 * quarter);
        for (std::size_t k = 0; k < quarter; ++k) {
            const Complex first = turn(k * spacing);
            const Complex second = turn((k + quarter) * spacing);
            const Complex inner = turn(2 * k * spacing);
            for (std::size_t row = k; row < side; row += 4 * quarter) {
                double* at = column + row * stride;
                Complex z[4] = {get(at), get(at + apart), get(at + 2 * apart), get(at + 3 * apart)};
                if (!Back) {
                    butterfly(z[0], z[2], first), butterfly(z[1], z[3], second);
                }
                butterfly(z[0], z[1], inner), butterfly(z[2], z[3], inner);
                if (Back) {
                    butterfly(z[0], z[2], first), butterfly(z[1], z[3], second);
                }
                put(z[0], at), put(z[1], at + apart);
                put(z[2], at + 2 * apart), put(z[3], at + 3 * apart);
            }
        }
    };
    const bool odd = std::countr_zero(side) % 2 == 1;
    const auto neighbours = [&](double* column) HWY_ATTR {
        for (double* at = column; odd && at < column + side * stride; at += 2 * stride) {
            const Complex a = get(at);
            const Complex b = get(at + stride);
            put(a + b, at), put(a - b, at + stride);
        }
    };
    for (std::size_t x = 0; x < side; x += lanes<double>) {
        double* column = square.at<double>() + x;
        if (Back) {
            neighbours(column);
        }
        const std::size_t least = odd ? 2 : 1;
        for (std::size_t step = 1; step * least < side; step *= 4) {
            twoStages(column, Back ? step * least : side / (4 * step));
        }
        if (!Back) {
            neighbours(column);
        }
    }
}

void transposeParts(const cpu::Lines& square, std::size_t side) {
    const hn::FixedTag<double, 2> two;
    const std::size_t stride = square.stride() / sizeof(double);
    for (double* part : {square.at<double>(), square.at<double>() + side}) {
        for (std::size_t y = 0; y < side; y += 2) {
            for (std::size_t x = 0; x <= y; x += 2) {
                double* here = part + y * stride + x;
                double* there = part + x * stride + y;
                const auto a = hn::Load(two, here);
                const auto b = hn::Load(two, here + stride);
                const auto c = hn::Load(two, there);
                const auto d = hn::Load(two, there + stride);
                hn::Store(hn::InterleaveLower(two, a, b), two, there);
                hn::Store(hn::InterleaveUpper(two, a, b), two, there + stride);
                hn::Store(hn::InterleaveLower(two, c, d), two, here);
                hn::Store(hn::InterleaveUpper(two, c, d), two, here + stride);
            }
        }
    }
}

void transformSquare(const cpu::Lines& square, std::size_t side, const double* turns) {
    transformColumns<false>(square, side, turns);
    transposeParts(square, side);
    transformColumns<false>(square, side, turns);
}

void correlateSquare(const cpu::Lines& square, std::size_t side, const double* turns,
                     const double* spectrum) {
    transformSquare(square, side, turns);
    for (std::size_t y = 0; y < side; ++y, spectrum += 2 * side) {
        auto* row = square.at<double>(y);
        for (std::size_t x = 0; x < side; x += lanes<double>) {
            const Complex product = Complex{load(row + x), load(row + side + x)} *
                                    Complex{load(spectrum + x), hn::Neg(load(spectrum + side + x))};
            store(product.re, row + x);
            store(product.im, row + side + x);
        }
    }
    transformColumns<true>(square, side, turns);
    transposeParts(square, side);
    transformColumns<true>(square, side, turns);
}

/// The greatest size in a row whose end is padded with zeros, or infinity if one is NaN.
float greatestSize(const float* row, std::size_t samples) {
    Floats most = all(0.0F);
    for (std::size_t i = 0; i < samples; i += lanes<float>) {
        const Floats value = load(row + i);
        most = hn::Max(most, hn::IfThenElse(hn::IsNaN(value), all(INFINITY), hn::Abs(value)));
    }
    return hn::GetLane(hn::MaxOfLanes(Tag<float>(), most));
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

FourierSums::FourierSums(Weights weights) : weights_(std::move(weights)) {
    const int longer = std::max(weights_.size.width, weights_.size.height);
    for (const float weight : weights_.values) {
        gain_ += std::abs(double{weight});
    }
    side_ = longer <= 23 ? 64 : longer <= 37 ? 128 : 256;
}

bool FourierSums::beats(std::size_t products, Size frame) const {
    // What a place of a square costs, in products.
    constexpr std::int64_t cost = 240;
    const Size most = largestArea();
    return std::int64_t{divideRoundingUp(frame.width, most.width)} *
               divideRoundingUp(frame.height, most.height) * cost *
               static_cast<std::int64_t>(side_ * side_) <
           frame.area() * static_cast<std::int64_t>(products);
}

Size FourierSums::largestArea() const {
    const int side = static_cast<int>(side_);
    return {side + 1 - weights_.size.width, 2 * (side + 1 - weights_.size.height)};
}

void FourierSums::transformWeights() const {
    const auto side = static_cast<double>(side_);
    for (std::size_t k = 0; k < side_ / 2; ++k) {
        const double angle = -2 * std::numbers::pi * static_cast<double>(k) / side;
        turns_.insert(turns_.end(), {std::cos(angle), std::sin(angle)});
    }
    const cpu::Lines square(side_, 2 * side_ * sizeof(double));
    std::memset(square.at(), 0, side_ * square.stride());
    const auto width = static_cast<std::size_t>(weights_.size.width);
    for (std::size_t i = 0; i < weights_.values.size(); ++i) {
        square.at<double>(i / width)[i % width] = double{weights_.values[i]} / (side * side);
    }
    TXS_DISPATCH(transformSquare)(square, side_, turns_.data());
    for (std::size_t y = 0; y < side_; ++y) {
        spectrum_.insert(spectrum_.end(), square.at<double>(y), square.at<double>(y) + 2 * side_);
    }
}

bool FourierSums::run(const cpu::Patch& input, const Rect& area, MutableImageView sums) const {
    std::call_once(transformed_, [this] { transformWeights(); });
    const Size size = weights_.size;
    const auto channels = static_cast<std::size_t>(sums.format.channels);
    const cpu::PaddedRows rows(input, area, size.width / 2);
    const int height = area.height + size.height - 1;
    const cpu::Lines floats(static_cast<std::size_t>(height), rows.samples() * sizeof(float));
    float greatest = 0;
    for (int y = 0; y < height; ++y) {
        auto* row = floats.at<float>(static_cast<std::size_t>(y));
        cpu::rowToFloats(input.pixels.format.type, rows.row(area.y + y - size.height / 2), row,
                         rows.samples());
        std::fill_n(row + rows.samples(), 16, 0.0F);
        greatest = std::max(greatest, TXS_DISPATCH(greatestSize)(row, rows.samples()));
    }
    if (greatest > 1e12F) {
        return false;
    }
    // Under this lies only the transform's own noise.
    const double noise = 1e-14 * greatest * gain_;
    const int upper = largestArea().height / 2;
    const auto width = static_cast<std::size_t>(area.width + size.width - 1);
    const cpu::Lines square(side_, 2 * side_ * sizeof(double));
    for (std::size_t channel = 0; channel < channels; ++channel) {
        for (std::size_t half = 0; half < 2 * side_; ++half) {
            const std::size_t y = half / 2 + half % 2 * static_cast<std::size_t>(upper);
            double* to = square.at<double>(half / 2) + half % 2 * side_;
            const std::size_t count = y < static_cast<std::size_t>(height) ? width : 0;
            const float* from = floats.at<float>(count > 0 ? y : 0) + channel;
            for (std::size_t x = 0; x < count; ++x) {
                to[x] = from[x * channels];
            }
            std::fill(to + count, to + side_, 0.0);
        }
        TXS_DISPATCH(correlateSquare)(square, side_, turns_.data(), spectrum_.data());
        for (int y = 0; y < area.height; ++y) {
            const double* from =
                square.at<double>(static_cast<std::size_t>(y % upper)) + (y < upper ? 0 : side_);
            float* to = sums.row<float>(y) + channel;
            for (std::size_t x = 0, end = static_cast<std::size_t>(area.width); x < end; ++x) {
                to[x * channels] = std::abs(from[x]) < noise ? 0 : static_cast<float>(from[x]);
            }
        }
    }
    return true;
}

} // namespace txs::filters
#endif
