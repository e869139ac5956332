#include "core/missing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace txs {
namespace {

template <typename Sample>
void appendEqualRuns(ImageView image, int y, Sample value, std::vector<SpanMask>& channels) {
    const Sample* row = image.row<Sample>(y);
    const int step = image.format.channels;
    const int width = image.format.width;
    const auto equal = [value](Sample sample) {
        if constexpr (isFloatSample<Sample>) {
            return std::isnan(value) ? std::isnan(sample) : sample == value;
        } else {
            return sample == value;
        }
    };
    // Most rows have none, and a count with no branch in it is vectorised.
    if (std::count_if(row, row + width * step, equal) == 0) {
        return;
    }
    channels.resize(static_cast<std::size_t>(step));
    for (SpanMask& channel : channels) {
        for (int x = 0; x < width; ++x) {
            const int begin = x;
            while (x < width && equal(row[x * step])) {
                ++x;
            }
            if (x > begin) {
                channel.spans.push_back({y, begin, x});
            }
        }
        ++row;
    }
}

} // namespace

MissingSamples MissingSamples::equalTo(ImageView image, Number value) {
    MissingSamples found;
    if (holdsValue(image.format.type, value)) {
        withAnySampleType(image.format.type, [&]<typename Sample>(Sample) {
            for (int y = 0; y < image.format.height; ++y) {
                appendEqualRuns(image, y, toSample<Sample>(value), found.channels);
            }
        });
    }
    return found;
}

void MissingSamples::add(const MissingSamples& other, std::size_t channelCount) {
    if (other.empty()) {
        return;
    }
    channels.resize(channelCount);
    for (std::size_t c = 0; c < channelCount; ++c) {
        channels[c] = unite(std::array{channels[c], other.channels[c % other.channels.size()]});
    }
}

MissingSamples MissingSamples::cropped(const Rect& area) const {
    MissingSamples inside;
    bool any = false;
    for (const SpanMask& channel : channels) {
        any |= !inside.channels.emplace_back(channel.clipped(area).moved(-area.x, -area.y))
                    .spans.empty();
    }
    return any ? inside : MissingSamples{};
}

void MissingSamples::paint(MutableImageView image, Number value) const {
    withAnySampleType(image.format.type, [&]<typename Sample>(Sample) {
        const auto ink = toSample<Sample>(value);
        for (std::size_t c = 0; c < channels.size(); ++c) {
            for (const Span& span : channels[c].spans) {
                Sample* row = image.row<Sample>(span.y) + c;
                for (int x = span.begin; x < span.end; ++x) {
                    row[x * image.format.channels] = ink;
                }
            }
        }
    });
}

Image MissingSamples::asFloats(ImageView image) const {
    Image floats = Image::copyOf(image, SampleType::F32);
    paint(floats.view(), NAN);
    return floats;
}

} // namespace txs
