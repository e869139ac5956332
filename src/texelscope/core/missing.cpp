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
        if constexpr (std::is_floating_point_v<Sample>) {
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

bool holdsValue(SampleType type, double value) {
    return type == SampleType::F32 ||
           (value >= 0 && value <= fullScale(type) && value == std::floor(value));
}

MissingSamples MissingSamples::equalTo(ImageView image, double value) {
    MissingSamples found;
    if (holdsValue(image.format.type, value)) {
        withSampleType(image.format.type, [&]<typename Sample>(Sample) {
            for (int y = 0; y < image.format.height; ++y) {
                appendEqualRuns(image, y, static_cast<Sample>(value), found.channels);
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

void MissingSamples::paint(MutableImageView image, double value) const {
    withSampleType(image.format.type, [&]<typename Sample>(Sample) {
        for (std::size_t c = 0; c < channels.size(); ++c) {
            for (const Span& span : channels[c].spans) {
                Sample* row = image.row<Sample>(span.y) + c;
                for (int x = span.begin; x < span.end; ++x) {
                    row[x * image.format.channels] = static_cast<Sample>(value);
                }
            }
        }
    });
}

Image MissingSamples::asFloats(ImageView image) const {
    ImageFormat format = image.format;
    format.type = SampleType::F32;
    Image floats(format);
    withSampleType(image.format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < format.height; ++y) {
            std::copy_n(image.row<Sample>(y), format.width * format.channels,
                        floats.view().row<float>(y));
        }
    });
    paint(floats.view(), NAN);
    return floats;
}

} // namespace txs
