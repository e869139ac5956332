#include "finders/patch.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/span_algebra.hpp"
#include "cpu/row_kernels.hpp"
#include "filters/catalogue.hpp"

namespace txs::finders {
namespace {

Image channelAlone(ImageView image, int channel) {
    Image alone({image.format.width, image.format.height, 1, image.format.type});
    withSampleBits(image.format.type, [&]<typename Sample>(Sample) {
        const int width = image.format.width;
        const int step = image.format.channels;
        for (int y = 0; y < image.format.height; ++y) {
            const Sample* from = image.row<Sample>(y) + channel;
            Sample* to = alone.view().row<Sample>(y);
            for (int x = 0; x < width; ++x, from += step) {
                to[x] = *from;
            }
        }
    });
    return alone;
}

/// The samples that are inside, from `low` to `high`. None are if `low` is the greater.
template <typename Sample> struct InsideRange {
    Sample low;
    Sample high;

    static InsideRange of(double level, bool dark) {
        using Limits = std::numeric_limits<Sample>;
        if constexpr (Limits::is_integer) {
            const double low = dark ? 0 : std::max(std::floor(level) + 1, 0.0);
            const double high =
                dark ? std::min<double>(std::floor(level), Limits::max()) : double{Limits::max()};
            return low > high ? InsideRange{1, 0}
                              : InsideRange{static_cast<Sample>(low), static_cast<Sample>(high)};
        } else {
            const auto own =
                static_cast<float>(std::clamp<double>(level, Limits::lowest(), Limits::max()));
            return dark ? InsideRange{-Limits::infinity(), own}
                        : InsideRange{std::nextafter(own, Limits::infinity()), Limits::infinity()};
        }
    }
};

} // namespace

SpanMask everyPixelOf(const Rect& area) {
    SpanMask all;
    all.spans.reserve(static_cast<std::size_t>(area.height));
    for (int y = area.y; y < area.bottom(); ++y) {
        all.spans.push_back({y, area.x, area.right()});
    }
    return all;
}

Patch Patch::of(const Rect& area, Image samples, SpanMask gaps) {
    const auto kept = std::make_shared<const Image>(std::move(samples));
    return {area, kept->view(), std::move(gaps), kept};
}

Patch Patch::channel(int number) && {
    Patch alone = pixels.format.channels > 1
                      ? of(area, channelAlone(pixels, number), std::move(gaps))
                      : std::move(*this);
    if (!isKernelType(alone.pixels.format.type)) {
        return alone.inFloats();
    }
    return alone;
}

SpanMask Patch::present() const {
    return gaps.spans.empty() ? everyPixelOf(area) : without(everyPixelOf(area), gaps);
}

Patch Patch::cropped(const Rect& part) const {
    return {part, pixels.crop(part.moved(-area.x, -area.y)), gaps.clipped(part), owner};
}

Patch Patch::filtered(device::Device& host, const FilterStep& step) const {
    const std::vector<FilterPlan> steps = filters::plan({step}, pixels.format);
    const auto result = std::make_shared<const device::Frame>(
        host.filter(host.import(pixels, owner), steps, Stage::Compute));
    Image unneeded;
    return {area, host.pixels(*result, unneeded), gaps, result};
}

Patch Patch::inFloats(float factor) const {
    if (pixels.format.type == SampleType::F32 && factor == 1) {
        return *this;
    }
    Image scaled = Image::copyOf(pixels, SampleType::F32);
    if (factor != 1) {
        for (float& sample : scaled.samples<float>()) {
            sample *= factor;
        }
    }
    return of(area, std::move(scaled), gaps);
}

SpanMask Patch::threshold(const SpanMask& within, double level, bool dark) const {
    SpanMask mask;
    withSampleType(pixels.format.type, [&]<typename Sample>(Sample) {
        const auto [low, high] = InsideRange<Sample>::of(level, dark);
        for (const Span& span : within.spans) {
            cpu::appendRunsBetween(pixels.format.type, at<Sample>(span.begin, span.y), span, low,
                                   high, mask.spans);
        }
    });
    return mask;
}

void Patch::gather(const SpanMask& mask, std::vector<float>& into) const {
    into.clear();
    for (const Span& span : mask.spans) {
        const std::span<const float> samples = floats(span);
        into.insert(into.end(), samples.begin(), samples.end());
    }
}

} // namespace txs::finders
