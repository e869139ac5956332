#include "io/image/animation.hpp"

#include <cstring>
#include <utility>

namespace txs::io {

ImageView Animation::rgbaCanvas(const void* pixels) const {
    const ImageFormat format{storedFormat().width, storedFormat().height, 4};
    return {format, static_cast<const std::byte*>(pixels), format.rowBytes()};
}

void Animation::decode(std::size_t frame, Image& into) {
    const std::scoped_lock lock(mutex_);
    if (drawn_ == 0 || frame < drawn_ - recent_.size()) {
        drawn_ = 0;
        recent_.clear();
        rewind();
    }
    while (drawn_ <= frame) {
        advance();
    }
    into.reset(storedFormat());
    copyPixels(recent_[recent_.size() - (drawn_ - frame)].view(), into.view());
}

void Animation::advance() {
    constexpr std::size_t keptBytes = std::size_t{64} << 20;
    constexpr std::size_t keptFrames = 1024;
    const ImageFormat& format = storedFormat();
    const std::size_t before = std::exchange(drawn_, 0);
    const ImageView canvas = drawNext();
    if (recent_.size() >= keptFrames || recent_.size() * format.bytes() >= keptBytes) {
        recent_.pop_front();
    }
    const auto samples = recent_.emplace_back(format).samples<std::uint8_t>();
    if (canvas.format == format) {
        std::memcpy(samples.data(), canvas.data, samples.size());
    } else {
        for (std::size_t pixel = 0; pixel < samples.size() / 3; ++pixel) {
            std::memcpy(&samples[3 * pixel], canvas.data + 4 * pixel, 3);
        }
    }
    drawn_ = before + 1;
}

} // namespace txs::io
