#include "io/image/encoder.hpp"

namespace txs::io {

void ByteSink::put(std::string_view bytes) {
    constexpr std::size_t worthWriting = std::size_t{128} << 10;
    if (pending_.size() + bytes.size() > worthWriting) {
        flush();
    }
    if (bytes.size() > worthWriting) {
        drain_(bytes);
    } else {
        pending_ += bytes;
    }
}

void ByteSink::putRows(ImageView image) {
    if (image.contiguous()) {
        put(image.data, image.format.bytes());
        return;
    }
    for (int y = 0; y < image.format.height; ++y) {
        put(image.row(y), image.format.rowBytes());
    }
}

void ByteSink::flush() {
    drain_(pending_);
    pending_.clear();
}

} // namespace txs::io
