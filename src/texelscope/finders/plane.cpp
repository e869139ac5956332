#include "finders/plane.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "core/span_algebra.hpp"
#include "cpu/row_kernels.hpp"
#include "filters/catalogue.hpp"

namespace txs::finders {
namespace {

device::Frame ownedFrame(device::Device& host, Image image) {
    const auto kept = std::make_shared<const Image>(std::move(image));
    return host.import(kept->view(), kept);
}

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

std::span<const float> floatsOf(ImageView image, const Span& span) {
    return {image.row<float>(span.y) + span.begin, static_cast<std::size_t>(span.end - span.begin)};
}

LevelHistogram histogramOfCounts(const ValueCounts& values) {
    if (values.entries.empty()) {
        return {};
    }
    const float least = values.entries.front().value;
    const auto binOf = [&](float value) { return static_cast<std::size_t>(value - least); };
    LevelHistogram bins{std::vector<std::uint64_t>(binOf(values.entries.back().value) + 1), least};
    for (const ValueCounts::Entry& entry : values.entries) {
        bins.counts[binOf(entry.value)] = entry.count;
    }
    return bins;
}

/// The device counts only integers exactly, and its bins take in infinities.
LevelHistogram histogramOfFloats(ImageView image, const SpanMask& mask) {
    const auto eachFinite = [&](const auto& take) {
        for (const Span& span : mask.spans) {
            for (const float sample : floatsOf(image, span)) {
                if (std::isfinite(sample)) {
                    take(sample);
                }
            }
        }
    };
    float low = std::numeric_limits<float>::infinity();
    float high = -low;
    bool whole = true;
    eachFinite([&](float sample) {
        low = std::min(low, sample);
        high = std::max(high, sample);
        whole = whole && sample == std::floor(sample);
    });
    if (low > high) {
        return {};
    }
    const double width = double{high} - low;
    const bool exact = (whole && width < 65536) || width == 0;
    const std::size_t count = exact ? static_cast<std::size_t>(width) + 1 : 256;
    const double step = exact ? 1 : width / 256;
    LevelHistogram bins{std::vector<std::uint64_t>(count), low + (exact ? 0 : step / 2), step,
                        exact};
    eachFinite([&](double sample) {
        ++bins.counts[std::min(static_cast<std::size_t>((sample - low) / step), count - 1)];
    });
    return bins;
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

Plane::Plane(device::Device& host, ImageView pixels, int channel, SpanMask gaps,
             std::optional<SpanMask> inside)
    : host_(&host), gaps_(std::move(gaps)), inside_(std::move(inside)) {
    Image own = pixels.format.channels > 1 ? channelAlone(pixels, channel) : Image();
    if (!isKernelType(pixels.format.type)) {
        own = Image::copyOf(own.empty() ? pixels : std::as_const(own).view(), SampleType::F32);
    }
    hold(own.empty() ? host.import(pixels) : ownedFrame(host, std::move(own)));
}

Plane::Plane(device::Device& host, device::Frame frame, SpanMask gaps)
    : host_(&host), gaps_(std::move(gaps)) {
    hold(std::move(frame));
}

void Plane::hold(device::Frame frame) {
    Image unneeded;
    frame_ = std::move(frame);
    pixels_ = host_->pixels(frame_, unneeded);
    searched_ = inside_ ? without(*inside_, gaps_) : gaps_.complement(size());
    histogram_.reset();
}

Plane Plane::filtered(const FilterChain& chain) const {
    const std::vector<FilterPlan> steps = filters::plan(chain, pixels_.format);
    Plane result = *this;
    for (const FilterPlan& step : steps) {
        result.gaps_ = widened(result.gaps_, step.reach, size());
    }
    result.hold(host_->filter(frame_, steps, Stage::Compute));
    return result;
}

Plane Plane::holding(Image samples) const {
    Plane result = *this;
    result.hold(ownedFrame(*host_, std::move(samples)));
    return result;
}

Plane Plane::inFloats(float factor) const {
    Plane floats = pixels_.format.type == SampleType::F32
                       ? *this
                       : holding(Image::copyOf(pixels_, SampleType::F32));
    if (factor == 1) {
        return floats;
    }
    Image scaled = Image::copyOf(floats.pixels_);
    for (float& sample : scaled.samples<float>()) {
        sample *= factor;
    }
    return holding(std::move(scaled));
}

const LevelHistogram& Plane::histogram() {
    if (histogram_) {
        return *histogram_;
    }
    if (isFloating(pixels_.format.type)) {
        return histogram_.emplace(histogramOfFloats(pixels_, searched_));
    }
    const bool all = !inside_ && gaps_.spans.empty();
    const device::Masks some =
        all ? device::Masks() : host_->rasterize(std::array{Region::ofPixels(searched_)}, size());
    return histogram_.emplace(
        histogramOfCounts(host_->countValues(frame_, all ? nullptr : &some, {})[0][0].values));
}

void Plane::threshold(std::span<const Span> within, double level, bool dark, SpanMask& into) const {
    // Fewer are done before another thread has woken.
    constexpr std::int64_t pixelsWorthSharing = 1 << 20;
    const auto shares =
        static_cast<std::size_t>(size().area() < pixelsWorthSharing ? 1 : host_->pool().threads());
    std::vector<std::vector<Span>> later(shares - 1);
    host_->pool().forEach(shares, [&](std::size_t share) {
        withSampleType(pixels_.format.type, [&]<typename Sample>(Sample) {
            const auto [low, high] = InsideRange<Sample>::of(level, dark);
            const std::size_t end = within.size() * (share + 1) / shares;
            for (std::size_t at = within.size() * share / shares; at < end; ++at) {
                const Span& span = within[at];
                cpu::appendRunsBetween(pixels_.format.type,
                                       pixels_.row<Sample>(span.y) + span.begin, span, low, high,
                                       share == 0 ? into.spans : later[share - 1]);
            }
        });
    });
    for (const std::vector<Span>& runs : later) {
        into.spans.insert(into.spans.end(), runs.begin(), runs.end());
    }
}

SpanMask Plane::threshold(double level, bool dark) const {
    SpanMask mask;
    threshold(searched_.spans, level, dark, mask);
    return mask;
}

void Plane::gather(const SpanMask& mask, std::vector<float>& into) const {
    into.clear();
    for (const Span& span : mask.spans) {
        const std::span<const float> samples = floatsOf(pixels_, span);
        into.insert(into.end(), samples.begin(), samples.end());
    }
}

} // namespace txs::finders
