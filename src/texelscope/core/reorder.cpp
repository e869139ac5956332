#include "core/reorder.hpp"

#include <algorithm>

namespace txs {

void copyReordered(ImageView from, MutableImageView to, Reorder order) {
    if (!order.any()) {
        copyPixels(from, to);
        return;
    }
    const ImageFormat& format = from.format;
    withSampleBits(format.type, [&]<typename Sample>(Sample) {
        const auto channels = static_cast<std::size_t>(format.channels);
        const std::size_t samples = static_cast<std::size_t>(format.width) * channels;
        for (int y = 0; y < format.height; ++y) {
            Sample* row = to.row<Sample>(y);
            std::copy_n(from.row<Sample>(order.flipRows ? format.height - 1 - y : y), samples, row);
            for (std::size_t x = 0; order.swapRedAndBlue && channels >= 3 && x < samples;
                 x += channels) {
                std::swap(row[x], row[x + 2]);
            }
        }
    });
}

} // namespace txs
