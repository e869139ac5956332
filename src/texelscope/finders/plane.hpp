#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace txs::finders {

/// Equal bins, from the least sample to the greatest. Empty if no sample is finite.
struct LevelHistogram {
    std::vector<std::uint64_t> counts{};
    /// The level that stands for the first bin, and the step to the next.
    double first = 0;
    double step = 1;
    /// Each bin holds one value.
    bool exact = true;

    [[nodiscard]] double levelOf(std::size_t bin) const {
        return first + static_cast<double>(bin) * step;
    }
};

/// One channel in which objects are sought, as u8, u16 or f32. It is on the host, so that every
/// device finds the same. The pixels and the device outlive it. One thread uses it at a time.
class Plane {
public:
    /// Samples among the `gaps` are missing. With `inside`, only those pixels are searched.
    Plane(device::Device& host, ImageView pixels, int channel, SpanMask gaps = {},
          std::optional<SpanMask> inside = {});
    /// All of one of the host's frames, which has one channel of those types.
    Plane(device::Device& host, device::Frame frame, SpanMask gaps);

    [[nodiscard]] device::Device& host() const { return *host_; }
    [[nodiscard]] const device::Frame& frame() const { return frame_; }
    [[nodiscard]] ImageView pixels() const { return pixels_; }
    [[nodiscard]] Size size() const { return pixels_.format.size(); }
    [[nodiscard]] const SpanMask& gaps() const { return gaps_; }
    [[nodiscard]] const std::optional<SpanMask>& inside() const { return inside_; }
    /// The pixels that are inside, and not missing.
    [[nodiscard]] const SpanMask& searched() const { return searched_; }

    /// After those filters, which keep its size. A result that read a gap is one.
    [[nodiscard]] Plane filtered(const FilterChain& chain) const;
    /// Other samples of the same size, with its gaps.
    [[nodiscard]] Plane holding(Image samples) const;
    /// The same values as f32, times a factor.
    [[nodiscard]] Plane inFloats(float factor = 1) const;

    /// Of the searched pixels, made once. A bin for each value where they are whole numbers under
    /// 65,536 apart. Or else 256 bins, which their centres stand for.
    const LevelHistogram& histogram();
    /// Appends the pixels of some of the searched spans that are above the level or, with `dark`,
    /// at or below it. NaN is neither.
    void threshold(std::span<const Span> within, double level, bool dark, SpanMask& into) const;
    [[nodiscard]] SpanMask threshold(double level, bool dark = false) const;
    /// For a plane of f32: the samples of those spans, one after another.
    void gather(const SpanMask& mask, std::vector<float>& into) const;

private:
    void hold(device::Frame frame);

    device::Device* host_;
    device::Frame frame_;
    ImageView pixels_;
    SpanMask gaps_;
    std::optional<SpanMask> inside_;
    SpanMask searched_;
    std::optional<LevelHistogram> histogram_;
};

} // namespace txs::finders
