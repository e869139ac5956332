#include "engine/comparison/frame_pair.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "engine/comparison/comparability.hpp"

namespace txs::engine {
namespace {

/// That in which the samples are compared.
ImageFormat commonFormat(const ImageFormat& a, const ImageFormat& b, bool normalize) {
    ImageFormat format = a;
    format.dataChannels = a.dataChannels || b.dataChannels;
    if (a.channels != b.channels) {
        format.channels =
            std::max(a.colorChannels(), b.colorChannels()) + (a.hasAlpha() || b.hasAlpha() ? 1 : 0);
        format.dataChannels = false;
    }
    if (normalize || isFloating(a.type)) {
        format.type = std::max(device::floatsFor(a.type), device::floatsFor(b.type));
    }
    return format;
}

SampleType unsignedTwin(SampleType type) {
    using enum SampleType;
    return type == I8 ? U8 : type == I16 ? U16 : type == I32 ? U32 : type == I64 ? U64 : type;
}

bool lacksSamples(const ComparedSide& side) {
    return side.missing != nullptr && !side.missing->empty();
}

template <typename Visitor> decltype(auto) withFloats(SampleType type, Visitor&& visit) {
    return type == SampleType::F32 ? visit(float{}) : visit(double{});
}

bool passesFullScale(ImageView floats) {
    return withFloats(floats.format.type, [&]<typename Real>(Real) {
        const int length = floats.format.width * floats.format.channels;
        int past = 0;
        for (int y = 0; y < floats.format.height && past == 0; ++y) {
            const Real* row = floats.row<Real>(y);
            for (int i = 0; i < length; ++i) {
                const Real size = std::abs(row[i]);
                past |= static_cast<int>(size > 1) & static_cast<int>(size < INFINITY);
            }
        }
        return past > 0;
    });
}

/// `to` has at least the channels of `from`, and its sample type.
void spreadChannels(ImageView from, MutableImageView to) {
    const int colors = from.format.colorChannels();
    withAnySampleType(to.format.type, [&]<typename Sample>(Sample) {
        const auto opaque = toSample<Sample>(opaqueAlpha(to.format.type));
        for (int y = 0; y < to.format.height; ++y) {
            const Sample* in = from.row<Sample>(y);
            Sample* out = to.row<Sample>(y);
            for (int x = 0; x < to.format.width; ++x, in += from.format.channels) {
                for (int channel = 0; channel < to.format.colorChannels(); ++channel) {
                    *out++ = in[std::min(channel, colors - 1)];
                }
                if (to.format.hasAlpha()) {
                    *out++ = from.format.hasAlpha() ? in[colors] : opaque;
                }
            }
        }
    });
}

/// The side in the `common` format, divided by `scale`. As floats, it has NaN for what is missing.
/// Empty if it is so already.
Image conformed(const ComparedSide& side, const ImageFormat& common, double scale) {
    Image made;
    ImageView from = side.pixels;
    if (from.format.channels != common.channels) {
        made.reset(common.retyped(from.format.type));
        spreadChannels(from, made.view());
        from = made.view();
    }
    if (from.format.type == common.type) {
        return made;
    }
    made = Image::copyOf(from, common.type);
    withFloats(common.type, [&]<typename Real>(Real) {
        for (Real& sample : made.samples<Real>()) {
            sample /= static_cast<Real>(scale);
        }
    });
    if (lacksSamples(side)) {
        const ImageFormat& own = side.pixels.format;
        MissingSamples missing;
        for (int channel = 0; channel < common.channels; ++channel) {
            const bool alpha = channel >= common.colorChannels();
            const int source = own.channels == common.channels ? channel
                               : alpha                         ? own.colorChannels()
                                       : std::min(channel, own.colorChannels() - 1);
            missing.channels.push_back(
                source < own.channels ? side.missing->channels[static_cast<std::size_t>(source)]
                                      : SpanMask());
        }
        missing.paint(made.view(), NAN);
    }
    return made;
}

/// Calls `visit` with the number of each sample that either side lacks, and whether both do.
template <typename Visitor>
void forEachGap(const std::array<ImageView, 2>& marked, const Visitor& visit) {
    withFloats(marked[0].format.type, [&]<typename Real>(Real) {
        const Real* a = marked[0].row<Real>(0);
        const Real* b = marked[1].row<Real>(0);
        for (std::size_t at = 0; at < marked[0].format.bytes() / sizeof(Real); ++at) {
            if (std::isnan(a[at]) || std::isnan(b[at])) {
                visit(at, std::isnan(a[at]) && std::isnan(b[at]));
            }
        }
    });
}

template <typename In> auto gapOf(In a, In b) {
    if constexpr (std::is_integral_v<In>) {
        using Out = std::make_unsigned_t<In>;
        return static_cast<Out>(static_cast<Out>(std::max(a, b)) -
                                static_cast<Out>(std::min(a, b)));
    } else {
        return a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::abs(a - b);
    }
}

/// Of `count` neighbouring channels. Returns the largest that is finite.
template <typename In>
float mapErrorsOfRow(const In* a, const In* b, std::span<float> out, int channels, int count) {
    float largest = 0;
    for (float& worst : out) {
        worst = 0;
        for (int channel = 0; channel < count; ++channel) {
            const auto gap = static_cast<float>(gapOf(a[channel], b[channel]));
            worst = gap > worst || std::isnan(gap) ? gap : worst;
        }
        largest = worst > largest && std::isfinite(worst) ? worst : largest;
        a += channels;
        b += channels;
    }
    return largest;
}

Image inOrder(ImageView from, const std::vector<std::size_t>& order) {
    Image result(from.format);
    withSampleBits(from.format.type, [&]<typename Bits>(Bits) {
        Bits* out = result.samples<Bits>().data();
        for (int y = 0; y < from.format.height; ++y) {
            const Bits* pixel = from.row<Bits>(y);
            for (int x = 0; x < from.format.width; ++x, pixel += order.size()) {
                out = std::ranges::transform(order, out, [&](std::size_t at) {
                          return pixel[at];
                      }).out;
            }
        }
    });
    return result;
}

/// As floats, calibrated if it has a calibration, and with NaN for what is missing.
Image valuesOf(const ComparedSide& side) {
    const std::optional<Calibration>& calibration = side.metadata->calibration;
    const SampleType type = side.pixels.format.type;
    Image values = calibration && calibration->suits(type)
                       ? calibration->applied(side.pixels)
                       : Image::copyOf(side.pixels, device::floatsFor(type));
    if (lacksSamples(side)) {
        side.missing->paint(values.view(), NAN);
    }
    return values;
}

} // namespace

std::optional<double> ErrorFigures::largest() const {
    return totals.count > 0 ? std::optional(totals.largest) : std::nullopt;
}

std::optional<double> ErrorFigures::mse() const {
    return totals.count > 0 ? std::optional(totals.squares / static_cast<double>(totals.count))
                            : std::nullopt;
}

std::optional<double> ErrorFigures::psnr() const {
    const std::optional<double> error = mse();
    return error && peak ? std::optional(10 * std::log10(*peak * *peak / *error)) : std::nullopt;
}

std::optional<double> ErrorFigures::ssim() const {
    return totals.windows > 0 && peak
               ? std::optional(totals.ssimSum / static_cast<double>(totals.windows))
               : std::nullopt;
}

ErrorFigures pooled(std::span<const ErrorFigures> channels) {
    ErrorFigures all;
    for (const ErrorFigures& channel : channels) {
        all.totals.add(channel.totals);
        all.peak = channel.peak;
    }
    return all;
}

FramePair::FramePair(ComparedSide a, ComparedSide b, bool normalize, std::optional<double> range)
    : peak_(range) {
    MissingSamples reordered;
    if (a.metadata != nullptr && b.metadata != nullptr) {
        const std::vector<std::size_t> order = channelsByName(*a.metadata, *b.metadata);
        if (std::ssize(order) == b.pixels.format.channels) {
            b.pixels = made_.emplace_back(inOrder(b.pixels, order)).view();
            for (std::size_t at = 0; lacksSamples(b) && at < order.size(); ++at) {
                reordered.channels.push_back(b.missing->channels[order[at]]);
            }
            b.missing = &reordered;
        }
        if (a.metadata->calibration != b.metadata->calibration) {
            for (ComparedSide* side : {&a, &b}) {
                *side = {made_.emplace_back(valuesOf(*side)).view()};
            }
        }
    }
    const ImageFormat common = format_ = commonFormat(a.pixels.format, b.pixels.format, normalize);
    const std::size_t first = made_.size();
    format_.type = unsignedTwin(common.type);
    const bool gaps = !isFloating(common.type) && (lacksSamples(a) || lacksSamples(b));
    bool scaleKnown = true;
    for (const std::size_t at : {0U, 1U}) {
        const ComparedSide& side = at == 0 ? a : b;
        const SampleType own = side.pixels.format.type;
        Image made = conformed(side, common, normalize ? fullScale(own) : 1);
        if (gaps && made.empty()) {
            made = Image::copyOf(side.pixels);
        }
        marked_[at] = exact_[at] = made.empty() ? side.pixels : made.view();
        made_.push_back(std::move(made));
        if (!range && isFloating(own) && !side.highDynamicRange) {
            peakDependsOnSamples_ = true;
            scaleKnown = scaleKnown && !passesFullScale(exact_[at]);
        }
    }
    if (!range && scaleKnown) {
        peak_ = fullScale(common.type);
    }
    if (!gaps) {
        return;
    }
    const ImageFormat floats = common.retyped(device::floatsFor(common.type));
    marked_ = {made_.emplace_back(conformed(a, floats, 1)).view(),
               made_.emplace_back(conformed(b, floats, 1)).view()};
    withSampleBits(common.type, [&]<typename Bits>(Bits) {
        forEachGap(marked_, [&](std::size_t at, bool /*both*/) {
            made_[first].samples<Bits>()[at] = made_[first + 1].samples<Bits>()[at] = 0;
        });
    });
}

std::vector<ErrorFigures> FramePair::measure(device::Device& device, const Region* inside,
                                             const std::function<bool()>& cancelled) const {
    device::Device& able = device.able({.comparisons = true});
    device::ComparisonQuery query{.peak = peak_.value_or(1), .cancelled = cancelled};
    if (inside != nullptr) {
        query.mask = able.rasterize({inside, 1}, format_.size()).each().front();
    }
    const auto compare = [&](const std::array<ImageView, 2>& sides) {
        return able.compare(able.import(sides[0]), able.import(sides[1]), query);
    };
    std::vector<ErrorFigures> figures;
    for (const device::ErrorTotals& totals : compare(marked_)) {
        figures.push_back({totals, peak_});
    }
    // No float holds a 64-bit integer.
    if (marked_[0].data != exact_[0].data && bytesPerSample(format_.type) == 8) {
        auto figure = figures.begin();
        for (const device::ErrorTotals& exact : compare(exact_)) {
            device::ErrorTotals& totals = (figure++)->totals;
            std::tie(totals.differing, totals.largest, totals.worst, totals.squares) =
                std::tie(exact.differing, exact.largest, exact.worst, exact.squares);
        }
    }
    return figures;
}

Image FramePair::difference(ThreadPool& pool) const {
    constexpr int bandRows = 64;
    Image result(format_);
    const MutableImageView out = result.view();
    const auto bands = static_cast<std::size_t>(format_.height - 1) / bandRows + 1;
    const int samples = format_.width * format_.channels;
    withAnySampleType(exact_[0].format.type, [&]<typename In>(In) {
        if constexpr (std::is_arithmetic_v<In>) {
            using Out = decltype(gapOf(In{}, In{}));
            const auto peak = toSample<Out>(opaqueAlpha(format_.type));
            pool.forEach(bands, [&](std::size_t band) {
                const int top = static_cast<int>(band) * bandRows;
                for (int y = top; y < top + std::min(bandRows, format_.height - top); ++y) {
                    const In* a = exact_[0].row<In>(y);
                    std::transform(a, a + samples, exact_[1].row<In>(y), out.row<Out>(y),
                                   [](In one, In other) { return gapOf(one, other); });
                }
            });
            const std::span<Out> all = result.samples<Out>();
            if (marked_[0].data != exact_[0].data) {
                forEachGap(marked_, [&](std::size_t at, bool both) { all[at] = both ? 0 : peak; });
            }
            const auto channels = static_cast<std::size_t>(format_.channels);
            for (std::size_t at = channels - 1; format_.hasAlpha() && at < all.size();
                 at += channels) {
                all[at] = static_cast<Out>(peak - all[at]);
            }
        }
    });
    return result;
}

ErrorMap FramePair::errorMap(ThreadPool& pool, int channel) const {
    const bool one = channel >= 0 && channel < format_.channels;
    const int first = one ? channel : 0;
    const auto width = static_cast<std::size_t>(format_.width);
    Image map({format_.width, format_.height, 1, SampleType::F32});
    const MutableImageView out = map.view();
    std::vector<float> largest(static_cast<std::size_t>(format_.height));
    withAnySampleType(marked_[0].format.type, [&]<typename In>(In) {
        if constexpr (std::is_arithmetic_v<In>) {
            pool.forEach(largest.size(), [&](std::size_t row) {
                const auto y = static_cast<int>(row);
                largest[row] = mapErrorsOfRow(
                    marked_[0].row<In>(y) + first, marked_[1].row<In>(y) + first,
                    {out.row<float>(y), width}, format_.channels, one ? 1 : format_.channels);
            });
        }
    });
    return {std::move(map), std::ranges::max(largest)};
}

} // namespace txs::engine
