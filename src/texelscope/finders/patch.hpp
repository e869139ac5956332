#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/device.hpp"

namespace txs::finders {

/// A rectangle of one channel in ordinary memory, as u8, u16 or f32. All places are the frame's.
struct Patch {
    Rect area{};
    ImageView pixels{};
    /// The samples that are missing.
    SpanMask gaps{};
    /// It keeps the pixels, unless they outlive the patch anyway.
    std::shared_ptr<const void> owner{};

    static Patch of(const Rect& area, Image samples, SpanMask gaps = {});
    /// The same pixels with one channel left, in one of those types.
    [[nodiscard]] Patch channel(int number) &&;

    template <typename Sample = float> [[nodiscard]] const Sample* at(int x, int y) const {
        return pixels.row<Sample>(y - area.y) + (x - area.x);
    }
    [[nodiscard]] std::span<const float> floats(const Span& span) const {
        return {at(span.begin, span.y), static_cast<std::size_t>(span.end - span.begin)};
    }
    /// The pixels that are no gaps.
    [[nodiscard]] SpanMask present() const;

    [[nodiscard]] Patch cropped(const Rect& part) const;
    /// As if it were a whole frame. Its gaps stay as they are.
    [[nodiscard]] Patch filtered(device::Device& host, const FilterStep& step) const;
    /// The same values as f32, times a factor.
    [[nodiscard]] Patch inFloats(float factor = 1) const;

    /// Those of some of its pixels that are above the level or, with `dark`, at or below it. NaN is
    /// neither.
    [[nodiscard]] SpanMask threshold(const SpanMask& within, double level, bool dark = false) const;
    /// For floats: the samples of those spans, one after another.
    void gather(const SpanMask& mask, std::vector<float>& into) const;
};

/// The type in which samples are searched.
inline SampleType searchedType(SampleType stored) {
    return isKernelType(stored) ? stored : SampleType::F32;
}

SpanMask everyPixelOf(const Rect& area);

} // namespace txs::finders
