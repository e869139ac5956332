#include "engine/projection/projection.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/missing.hpp"
#include "cpu/row_kernels.hpp"

namespace txs::engine {
namespace {

/// A band's totals stay in the cache while each frame is added to them.
constexpr std::size_t projectionBandBytes = std::size_t{32} << 10;

} // namespace

void Projection::accept(const ImageFormat& format) {
    if (format_.width == 0) {
        format_ = held_ = format;
    } else if (format != format_) {
        throw Error(fmt::format("a {} frame cannot be projected with {} ones; give frames of one "
                                "size and type",
                                describe(format), describe(format_)));
    }
}

void Projection::allocate() {
    const std::size_t second = kind_ == ProjectionKind::Deviation ? samples() : 0;
    if (extreme()) {
        extremes_.reset(held_);
        withSampleType(held_.type, [&]<typename Sample>(Sample) {
            using Limits = std::numeric_limits<Sample>;
            const Sample worst = kind_ == ProjectionKind::Maximum ? Limits::min() : Limits::max();
            std::ranges::fill(extremes_.samples<Sample>(),
                              Limits::has_quiet_NaN ? Limits::quiet_NaN() : worst);
        });
    } else if (held_.type == SampleType::F32) {
        counts_.assign(samples(), 0);
        floatSums_.assign(samples(), 0);
        deviations_.assign(second, 0);
    } else {
        sums_.assign(samples(), 0);
        squares_.assign(second, 0);
    }
}

double Projection::integerDeviations(std::size_t at) const {
    const __uint128_t sum = sums_[at];
    return static_cast<double>(__uint128_t{squares_[at]} * frames_ - sum * sum) /
           static_cast<double>(frames_);
}

void Projection::widen() {
    if (std::exchange(held_.type, SampleType::F32) == SampleType::F32 || frames_ == 0) {
        return;
    }
    if (extreme()) {
        extremes_ = MissingSamples{}.asFloats(extremes_.view());
        return;
    }
    allocate();
    for (std::size_t at = 0; at < samples(); ++at) {
        counts_[at] = static_cast<std::uint32_t>(frames_);
        floatSums_[at] = static_cast<double>(sums_[at]);
        if (kind_ == ProjectionKind::Deviation) {
            deviations_[at] = integerDeviations(at);
        }
    }
    sums_ = std::vector<std::uint64_t>();
    squares_ = std::vector<std::uint64_t>();
}

template <typename Sample>
void Projection::addRun(const Sample* run, std::size_t at, std::size_t length) {
    if (extreme()) {
        cpu::keepExtremes(held_.type, &extremes_.samples<Sample>()[at], run, length,
                          kind_ == ProjectionKind::Maximum);
    } else if constexpr (std::is_integral_v<Sample>) {
        std::uint64_t* __restrict sums = &sums_[at];
        for (std::size_t i = 0; i < length; ++i) {
            sums[i] += run[i];
        }
        if (kind_ == ProjectionKind::Deviation) {
            std::uint64_t* __restrict squares = &squares_[at];
            for (std::size_t i = 0; i < length; ++i) {
                const std::uint32_t square = std::uint32_t{run[i]} * run[i];
                squares[i] += square;
            }
        }
    } else {
        for (std::size_t i = 0; kind_ == ProjectionKind::Deviation && i < length; ++i) {
            // Welford's step, since plain squares would cancel when the mean is large.
            if (const double before = counts_[at + i]; before > 0 && !std::isnan(run[i])) {
                const double gap = run[i] * before - floatSums_[at + i];
                deviations_[at + i] += gap * gap / (before * (before + 1));
            }
        }
        double* __restrict sums = &floatSums_[at];
        std::uint32_t* __restrict counts = &counts_[at];
        for (std::size_t i = 0; i < length; ++i) {
            sums[i] += std::isnan(run[i]) ? 0.0F : run[i];
            counts[i] += std::isnan(run[i]) ? 0U : 1U;
        }
    }
}

void Projection::add(std::span<const ImageView> frames, ThreadPool& pool) {
    if (frames.empty()) {
        return;
    }
    if (frames_ + frames.size() > std::numeric_limits<std::uint32_t>::max()) {
        throw Error("a projection takes under 2^32 frames; project them in parts");
    }
    if (frames_ == 0) {
        allocate();
    }
    const auto height = static_cast<std::size_t>(held_.height);
    const std::size_t rows = std::max<std::size_t>(projectionBandBytes / held_.rowBytes(), 1);
    const std::size_t length = samples() / height;
    pool.forEach(divideRoundingUp(height, rows), [&](std::size_t band) {
        withSampleType(held_.type, [&]<typename Sample>(Sample) {
            for (const ImageView& frame : frames) {
                for (std::size_t y = band * rows; y < std::min(height, (band + 1) * rows); ++y) {
                    addRun(frame.row<Sample>(static_cast<int>(y)), y * length, length);
                }
            }
        });
    });
    frames_ += frames.size();
}

void Projection::add(ImageView frame) {
    accept(frame.format);
    ThreadPool alone(1);
    add({&frame, 1}, alone);
}

ImageFormat Projection::resultFormat() const {
    ImageFormat format = held_;
    format.type = extreme() ? format.type : SampleType::F32;
    return format;
}

Image Projection::result() const {
    if (extreme()) {
        return Image::copyOf(extremes_.view());
    }
    Image image(resultFormat());
    const std::span<float> figures = image.samples<float>();
    const bool floats = held_.type == SampleType::F32;
    for (std::size_t at = 0; at < figures.size(); ++at) {
        const double count = floats ? counts_[at] : static_cast<double>(frames_);
        const double sum = floats ? floatSums_[at] : static_cast<double>(sums_[at]);
        double figure = NAN;
        if (kind_ == ProjectionKind::Mean && count > 0) {
            figure = sum / count;
        } else if (count > ddof_ && std::isfinite(sum)) {
            figure =
                std::sqrt((floats ? deviations_[at] : integerDeviations(at)) / (count - ddof_));
        }
        figures[at] = static_cast<float>(figure);
    }
    return image;
}

} // namespace txs::engine
