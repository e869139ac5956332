#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/missing.hpp"
#include "cpu/compare.hpp"

namespace txs::io {
struct ImageInfo;
} // namespace txs::io

namespace txs::engine {

using cpu::PixelPlace;

/// The figures of one channel, or of several together. Each is empty where no sample has a part
/// in it.
struct ErrorFigures {
    cpu::ErrorTotals totals{};
    double peak = 1;

    [[nodiscard]] std::optional<double> largest() const;
    [[nodiscard]] std::optional<double> mse() const;
    /// In dB against full scale. Infinite for equal images.
    [[nodiscard]] std::optional<double> psnr() const;
    [[nodiscard]] std::optional<double> ssim() const;
    /// A sample that only one image has comes before any error.
    [[nodiscard]] std::optional<PixelPlace> worst() const {
        return totals.firstLone ? totals.firstLone : totals.worst;
    }
};

/// Of the samples of all those channels.
ErrorFigures pooled(std::span<const ErrorFigures> channels);

struct ComparedSide {
    ImageView pixels;
    const MissingSamples* missing = nullptr;
};

/// Why frames of these formats cannot be compared, with what to do, or empty. It reads as the cause
/// in a message about A.
std::string whyIncomparable(const ImageFormat& a, const ImageFormat& b, const std::string& nameOfB,
                            bool normalize);

/// What may make the figures of two files mislead. Each reads as the cause in a notice about A.
std::vector<std::string> caveatsOf(const io::ImageInfo& a, const io::ImageInfo& b);

struct ErrorMap {
    /// One f32 channel.
    Image image;
    double largestFinite = 0;
};

/// Two frames, brought to one layout. Grey stands for each colour channel of the other, and a frame
/// with no alpha is opaque. The frames outlive it.
class FramePair {
public:
    /// They are comparable. With `normalize`, samples are f32 shares of their own full scale.
    FramePair(const ComparedSide& a, const ComparedSide& b, bool normalize);

    /// Of the difference.
    [[nodiscard]] const ImageFormat& format() const { return format_; }

    /// For each channel, over the pixels `inside` or else all. Throws Cancelled when asked to.
    [[nodiscard]] std::vector<ErrorFigures>
    measure(ThreadPool& pool, const SpanMask* inside = nullptr,
            const std::function<bool()>& cancelled = {}) const;

    /// |a - b|. Alpha is full scale less its difference, so that the picture can be seen. A sample
    /// that both lack is 0, and one that only one lacks is NaN, or full scale for integers.
    [[nodiscard]] Image difference(ThreadPool& pool) const;

    /// |a - b| in one channel, or with -1 each pixel's largest. It is NaN where only one frame has
    /// a sample.
    [[nodiscard]] ErrorMap errorMap(ThreadPool& pool, int channel) const;

private:
    ImageFormat format_;
    /// Empty where the frame serves as it is.
    Image madeA_;
    Image madeB_;
    ImageView a_;
    ImageView b_;
};

} // namespace txs::engine
