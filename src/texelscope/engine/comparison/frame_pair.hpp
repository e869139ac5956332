#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/metadata.hpp"
#include "core/missing.hpp"
#include "device/device.hpp"

namespace txs::engine {

using device::PixelPlace;

/// The figures of one channel, or of several together. Each is empty where no sample has a part
/// in it.
struct ErrorFigures {
    device::ErrorTotals totals{};
    /// With none, there is no PSNR or SSIM.
    std::optional<double> peak{};

    [[nodiscard]] std::optional<double> largest() const;
    [[nodiscard]] std::optional<double> mse() const;
    /// In dB against the peak. Infinite for equal images.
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
    /// Its format is for light that may be brighter than full scale.
    bool highDynamicRange = false;
    /// Null unless the pixels are as the file stores them.
    const Metadata* metadata = nullptr;
};

struct ErrorMap {
    /// One f32 channel.
    Image image;
    double largestFinite = 0;
};

/// Two frames, brought to one layout. Grey stands for each colour channel of the other, and a frame
/// with no alpha is opaque. Channels of the same names are matched by them, and frames whose
/// calibrations differ are compared by their values. The frames outlive it.
class FramePair {
public:
    /// They are comparable. With `normalize`, samples are shares of their own full scale.
    FramePair(ComparedSide a, ComparedSide b, bool normalize, std::optional<double> range = {});

    /// Of the difference, which is unsigned for integers.
    [[nodiscard]] const ImageFormat& format() const { return format_; }

    /// The range, or else full scale. Nothing if floats pass that, since their scale is unknown.
    [[nodiscard]] std::optional<double> peak() const { return peak_; }
    /// Whether other samples of these formats could leave it with none.
    [[nodiscard]] bool peakDependsOnSamples() const { return peakDependsOnSamples_; }

    /// For each channel, over the pixels `inside` or else all. Throws Cancelled when asked to.
    [[nodiscard]] std::vector<ErrorFigures>
    measure(device::Device& device, const Region* inside = nullptr,
            const std::function<bool()>& cancelled = {}) const;

    /// |a - b|. Alpha is full scale less its difference, so that the picture can be seen. A sample
    /// that both lack is 0, and one that only one lacks is NaN, or full scale for integers.
    [[nodiscard]] Image difference(ThreadPool& pool) const;

    /// |a - b| in one channel, or with -1 each pixel's largest. It is NaN where only one frame has
    /// a sample.
    [[nodiscard]] ErrorMap errorMap(ThreadPool& pool, int channel) const;

private:
    ImageFormat format_;
    std::optional<double> peak_;
    bool peakDependsOnSamples_ = false;
    /// Those of the views that the frames could not give as they are.
    std::vector<Image> made_;
    /// Of one type, in which integers keep every digit.
    std::array<ImageView, 2> exact_;
    /// The same or, if some are missing, as floats with NaN. Those are then 0 on both exact sides.
    std::array<ImageView, 2> marked_;
};

} // namespace txs::engine
