#include "support/images.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace txs::test {

Image filled(const ImageFormat& format, double value) {
    Image image(format);
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        const std::span<Sample> samples = image.samples<Sample>();
        std::fill_n(samples.data(), samples.size(), static_cast<Sample>(value));
    });
    return image;
}

Image randomImage(const ImageFormat& format, std::uint32_t seed) {
    Image image(format);
    std::mt19937 random(seed);
    withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        for (Sample& sample : image.samples<Sample>()) {
            if constexpr (isFloatSample<Sample>) {
                sample = static_cast<Sample>(static_cast<float>(random() >> 8) * 0x1p-24F);
            } else {
                sample = static_cast<Sample>(random());
            }
        }
    });
    return image;
}

testing::AssertionResult samePixels(ImageView actual, ImageView expected, double tolerance) {
    const ImageFormat& format = expected.format;
    if (actual.format != format) {
        return testing::AssertionFailure()
               << describe(actual.format) << " is not " << describe(format);
    }
    return withAnySampleType(format.type, [&]<typename Sample>(Sample) {
        for (int y = 0; y < format.height; ++y) {
            for (int i = 0; i < format.width * format.channels; ++i) {
                const double got = actual.row<Sample>(y)[i];
                const double want = expected.row<Sample>(y)[i];
                if (!(got == want || std::abs(got - want) <= tolerance ||
                      (std::isnan(got) && std::isnan(want)))) {
                    return testing::AssertionFailure()
                           << "(" << i / format.channels << ", " << y << ") channel "
                           << i % format.channels << " of " << describe(format) << " is " << got
                           << ", not " << want;
                }
            }
        }
        return testing::AssertionSuccess();
    });
}

} // namespace txs::test
