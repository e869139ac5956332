#include "core/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace txs {
namespace {

/// By ImageJ's numbers. The first four are polynomials.
enum class Curve : std::uint8_t {
    Exponential = 4,
    Power,
    Logarithm,
    Rodbard,
    GammaVariate,
    ShiftedLogarithm,
    InverseRodbard,
    ShiftedExponential,
    Gaussian,
    Recovery,
    OpticalDensity = 21
};

constexpr std::array<std::size_t, 14> coefficientCounts{2, 3, 4, 5, 2, 2, 2, 4, 4, 3, 4, 3, 4, 3};

double opticalDensity(double light) {
    // ImageJ's own nine digits of log10(e).
    return 0.434294481 * std::log(255 / std::max(light, 0.5));
}

double alongCurve(const Calibration& calibration, double x) {
    std::array<double, 5> terms{};
    std::copy_n(calibration.coefficients.begin(),
                std::min(calibration.coefficients.size(), terms.size()), terms.begin());
    const auto [a, b, c, d, e] = terms;
    switch (static_cast<Curve>(calibration.function)) {
    case Curve::Exponential:
        return a * std::exp(b * x);
    case Curve::Power:
        return a * std::pow(x, b);
    case Curve::Logarithm:
        return x == 0 ? -1000 * a : a * std::log(b * x);
    case Curve::Rodbard:
        return d + (a - d) / (1 + std::pow(x / c, b));
    case Curve::GammaVariate:
        return x <= a                    ? 0
               : b > 0 && c > 0 && d > 0 ? b * std::pow(x - a, c) * std::exp((a - x) / d)
                                         : NAN;
    case Curve::ShiftedLogarithm:
        return x > c ? a + b * std::log(x - c) : NAN;
    case Curve::InverseRodbard:
        return x < a || d - x < 1e-323 ? 0 : c * std::pow((x - a) / (d - x), 1 / b);
    case Curve::ShiftedExponential:
        return a * std::exp(-b * x) + c;
    case Curve::Gaussian:
        return a + (b - a) * std::exp(-(x - c) * (x - c) / (2 * d * d));
    case Curve::Recovery:
        return a * (1 - std::exp(-b * x)) + c;
    case Curve::OpticalDensity:
        return opticalDensity(calibration.inverted ? 255 - x : x);
    }
    return std::accumulate(std::make_reverse_iterator(terms.begin() + calibration.function + 2),
                           terms.rend(), 0.0,
                           [x](double sum, double term) { return term + x * sum; });
}

} // namespace

bool Calibration::suits(SampleType type) const {
    if (function == static_cast<int>(Curve::OpticalDensity)) {
        return type == SampleType::U8;
    }
    const auto index = static_cast<std::size_t>(function);
    return (type == SampleType::U8 || type == SampleType::U16) &&
           index < coefficientCounts.size() && coefficients.size() >= coefficientCounts.at(index);
}

double Calibration::valueOf(double stored) const {
    const double value = alongCurve(*this, stored);
    return zeroClip && value < 0 ? 0 : value;
}

Image Calibration::applied(ImageView stored) const {
    // The table is kept from frame to frame, as it can cost more than a frame.
    thread_local Calibration tabled;
    thread_local std::vector<float> table;
    if (std::exchange(tabled, *this) != *this) {
        table.clear();
    }
    while (static_cast<double>(table.size()) <= fullScale(stored.format.type)) {
        table.push_back(static_cast<float>(valueOf(static_cast<double>(table.size()))));
    }
    Image values(stored.format.retyped(SampleType::F32));
    withSampleType(stored.format.type, [&]<typename Sample>(Sample) {
        const std::size_t count = stored.format.rowBytes() / sizeof(Sample);
        for (int y = 0; y < stored.format.height; ++y) {
            std::transform(stored.row<Sample>(y), stored.row<Sample>(y) + count,
                           values.view().row<float>(y), [entries = table.data()](Sample sample) {
                               return entries[static_cast<std::size_t>(sample)];
                           });
        }
    });
    return values;
}

} // namespace txs
