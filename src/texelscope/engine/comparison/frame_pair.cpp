#include "engine/comparison/frame_pair.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "io/image/format.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

ImageFormat commonFormat(const ImageFormat& a, const ImageFormat& b, bool normalize) {
    ImageFormat format = a;
    format.dataChannels = a.dataChannels || b.dataChannels;
    if (a.channels != b.channels) {
        format.channels =
            std::max(a.colorChannels(), b.colorChannels()) + (a.hasAlpha() || b.hasAlpha() ? 1 : 0);
        format.dataChannels = false;
    }
    format.type = normalize ? SampleType::F32 : a.type;
    return format;
}

bool lacksSamples(const ComparedSide& side) {
    return side.missing != nullptr && !side.missing->empty();
}

/// `to` has at least the channels of `from`, and its sample type.
void spreadChannels(ImageView from, MutableImageView to, double opaque) {
    const int colors = from.format.colorChannels();
    withSampleType(to.format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < to.format.height; ++y) {
            const Sample* in = from.row<Sample>(y);
            Sample* out = to.row<Sample>(y);
            for (int x = 0; x < to.format.width; ++x, in += from.format.channels) {
                for (int channel = 0; channel < to.format.colorChannels(); ++channel) {
                    *out++ = in[std::min(channel, colors - 1)];
                }
                if (to.format.hasAlpha()) {
                    *out++ = from.format.hasAlpha() ? in[colors] : static_cast<Sample>(opaque);
                }
            }
        }
    });
}

/// The side with the channels of `common`, in f32 if `floats`. Empty if it is so already.
Image conformed(const ComparedSide& side, const ImageFormat& common, bool floats) {
    Image made;
    const SampleType own = side.pixels.format.type;
    if (floats && (own != SampleType::F32 || lacksSamples(side))) {
        made = (lacksSamples(side) ? *side.missing : MissingSamples{}).asFloats(side.pixels);
    }
    if (own != common.type) {
        const auto scale = static_cast<float>(fullScale(own));
        for (float& sample : made.samples<float>()) {
            sample /= scale;
        }
    }
    if (side.pixels.format.channels == common.channels) {
        return made;
    }
    const ImageView from = made.empty() ? side.pixels : made.view();
    Image spread({common.width, common.height, common.channels, from.format.type});
    spreadChannels(from, spread.view(), fullScale(common.type));
    return spread;
}

template <typename Out, typename In> Out gapOf(In a, In b, double peak) {
    if constexpr (std::is_integral_v<In>) {
        return static_cast<Out>(std::max(a, b) - std::min(a, b));
    } else {
        const float gap = a == b || (std::isnan(a) && std::isnan(b)) ? 0 : std::abs(a - b);
        return static_cast<Out>(std::is_integral_v<Out> && std::isnan(gap) ? peak : gap);
    }
}

template <typename Out, typename In>
void subtractRow(const In* a, const In* b, Out* out, const ImageFormat& format) {
    const double peak = fullScale(format.type);
    const int samples = format.width * format.channels;
    for (int i = 0; i < samples; ++i) {
        out[i] = gapOf<Out>(a[i], b[i], peak);
    }
    for (int i = format.channels - 1; format.hasAlpha() && i < samples; i += format.channels) {
        out[i] = static_cast<Out>(static_cast<Out>(peak) - out[i]);
    }
}

/// Of `count` neighbouring channels. Returns the largest that is finite.
template <typename In>
float mapErrorsOfRow(const In* a, const In* b, std::span<float> out, int channels, int count) {
    float largest = 0;
    for (float& worst : out) {
        worst = 0;
        for (int channel = 0; channel < count; ++channel) {
            const float gap = gapOf<float>(a[channel], b[channel], 1);
            worst = gap > worst || std::isnan(gap) ? gap : worst;
        }
        largest = worst > largest && std::isfinite(worst) ? worst : largest;
        a += channels;
        b += channels;
    }
    return largest;
}

std::string channelNamesOf(const io::ImageInfo& info) {
    std::string all;
    for (const ChannelLabel& channel : info.metadata.channels) {
        all += channel.name.empty() ? "" : (all.empty() ? "" : " ") + channel.name;
    }
    return all;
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
    return error ? std::optional(10 * std::log10(peak * peak / *error)) : std::nullopt;
}

std::optional<double> ErrorFigures::ssim() const {
    return totals.windows > 0 ? std::optional(totals.ssimSum / static_cast<double>(totals.windows))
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

std::string whyIncomparable(const ImageFormat& a, const ImageFormat& b, const std::string& nameOfB,
                            bool normalize) {
    const auto isData = [](const ImageFormat& of) { return of.dataChannels && of.channels > 1; };
    const char* advice = nullptr;
    if (a.size() != b.size()) {
        advice = "compare images of one size";
    } else if (a.channels != b.channels && (isData(a) || isData(b))) {
        advice = "compare images with the same channels";
    } else if (a.type != b.type && !normalize) {
        advice = "give --normalize to compare shares of full scale";
    } else {
        return {};
    }
    return fmt::format("it is {}, but {} is {}; {}", describe(a), nameOfB, describe(b), advice);
}

std::vector<std::string> caveatsOf(const io::ImageInfo& a, const io::ImageInfo& b) {
    std::vector<std::string> caveats;
    const std::string namesOfA = channelNamesOf(a);
    const std::string namesOfB = channelNamesOf(b);
    if (!namesOfA.empty() && !namesOfB.empty() && namesOfA != namesOfB) {
        caveats.push_back(fmt::format("its channels are {} and its partner's are {}; they are "
                                      "compared in those orders",
                                      io::excerpt(namesOfA), io::excerpt(namesOfB)));
    }
    if (a.metadata.depth > 1 && b.metadata.depth > 1 && a.metadata.depth != b.metadata.depth) {
        caveats.emplace_back(
            "its partner has another number of Z slices; frames are compared in order");
    }
    const auto encoded = [](const io::ImageInfo& of) { return of.format.type != SampleType::F32; };
    if ((io::holdsLinearLight(a) && encoded(b)) || (io::holdsLinearLight(b) && encoded(a))) {
        caveats.emplace_back(
            "one side holds linear light, and the other is probably sRGB; no gamma "
            "is applied, so even equal pictures would differ");
    }
    if (a.displayInverted != b.displayInverted) {
        caveats.emplace_back(
            "either it or its partner is min-is-white; the stored values are compared");
    }
    return caveats;
}

FramePair::FramePair(const ComparedSide& a, const ComparedSide& b, bool normalize)
    : format_(commonFormat(a.pixels.format, b.pixels.format, normalize)) {
    const bool floats = normalize || lacksSamples(a) || lacksSamples(b);
    madeA_ = conformed(a, format_, floats);
    madeB_ = conformed(b, format_, floats);
    a_ = madeA_.empty() ? a.pixels : madeA_.view();
    b_ = madeB_.empty() ? b.pixels : madeB_.view();
}

std::vector<ErrorFigures> FramePair::measure(ThreadPool& pool, const SpanMask* inside,
                                             const std::function<bool()>& cancelled) const {
    const double peak = fullScale(format_.type);
    std::vector<ErrorFigures> figures;
    for (const cpu::ErrorTotals& totals :
         cpu::compareImages({a_, b_, peak, inside}, pool, cancelled)) {
        figures.push_back({totals, peak});
    }
    return figures;
}

Image FramePair::difference(ThreadPool& pool) const {
    constexpr int bandRows = 64;
    Image result(format_);
    const MutableImageView out = result.view();
    const auto bands = static_cast<std::size_t>(format_.height - 1) / bandRows + 1;
    withSampleType(format_.type, [&]<typename Out>(Out) {
        pool.forEach(bands, [&](std::size_t band) {
            const int top = static_cast<int>(band) * bandRows;
            for (int y = top; y < top + std::min(bandRows, format_.height - top); ++y) {
                if (a_.format.type == format_.type) {
                    subtractRow(a_.row<Out>(y), b_.row<Out>(y), out.row<Out>(y), format_);
                    continue;
                }
                subtractRow(a_.row<float>(y), b_.row<float>(y), out.row<Out>(y), format_);
            }
        });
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
    withSampleType(a_.format.type, [&]<typename In>(In) {
        pool.forEach(largest.size(), [&](std::size_t row) {
            const auto y = static_cast<int>(row);
            largest[row] = mapErrorsOfRow(a_.row<In>(y) + first, b_.row<In>(y) + first,
                                          {out.row<float>(y), width}, format_.channels,
                                          one ? 1 : format_.channels);
        });
    });
    return {std::move(map), std::ranges::max(largest)};
}

} // namespace txs::engine
