#include "ffmpeg.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstdio>
#include <utility>
#include <vector>

namespace txs::io::video {
namespace {

struct Listeners {
    std::mutex mutex;
    std::vector<Complaint*> all;
};

Listeners& listeners() {
    static Listeners known;
    return known;
}

} // namespace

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

Complaint::Complaint(const void* context) : context_(context) {
    const std::lock_guard lock(listeners().mutex);
    listeners().all.push_back(this);
}

Complaint::~Complaint() {
    const std::lock_guard lock(listeners().mutex);
    std::erase(listeners().all, this);
}

std::string Complaint::take() {
    const std::lock_guard lock(listeners().mutex);
    return std::exchange(text_, {});
}

void Complaint::takeOverLog() {
    av_log_set_callback(log);
}

void Complaint::log(void* context, int level, const char* format, va_list arguments) {
    if (level > AV_LOG_ERROR) {
        return;
    }
    std::array<char, 120> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    auto* const end =
        std::find_if(line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c > '~'; });
    const std::lock_guard lock(listeners().mutex);
    for (Complaint* complaint : listeners().all) {
        if (complaint->context_ == context && complaint->text_.empty()) {
            complaint->text_.assign(line.begin(), end);
        }
    }
}

} // namespace txs::io::video
