#include "ffmpeg.hpp"

#include <algorithm>
#include <array>
#include <climits>

namespace txs::io::video {

bool isContainer(const AVFormatContext& container, const char* names) {
    return av_match_list(container.iformat->name, names, ',') > 0;
}

std::string describeStatus(int status) {
    std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
    av_strerror(status, text.data(), text.size());
    return text.data();
}

void require(int status, const char* task) {
    if (status == AVERROR(ENOMEM)) {
        throw std::bad_alloc();
    }
    if (status < 0) {
        throw Error(std::string("FFmpeg cannot ") + task + " (" + describeStatus(status) +
                    "); use another format");
    }
}

std::int64_t pixelAllowance(std::uint64_t maxPixels) {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(2 * maxPixels + (1 << 16), INT_MAX));
}

Owned<AVFrame> makeFrame(AVPixelFormat format, Size size) {
    Owned<AVFrame> frame = own(av_frame_alloc());
    frame->format = format;
    frame->width = size.width;
    frame->height = size.height;
    require(av_frame_get_buffer(frame.get(), 0), "hold such a frame");
    return frame;
}

Owned<AVFrame> viewOf(ImageView pixels, AVPixelFormat format) {
    Owned<AVFrame> frame = own(av_frame_alloc());
    frame->format = format;
    frame->width = pixels.format.width;
    frame->height = pixels.format.height;
    frame->data[0] = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(pixels.data));
    frame->linesize[0] = static_cast<int>(pixels.stride);
    return frame;
}

} // namespace txs::io::video
