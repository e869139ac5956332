#include "log_watch.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

namespace txs::io::video {
namespace {

struct Watches {
    /// It guards their members too.
    std::mutex mutex;
    std::vector<LogWatch*> all;
};

Watches& watches() {
    static Watches known;
    return known;
}

/// What this thread began to decode last. Each thread has a copy of the decoder's context.
struct PictureInHand {
    const void* context = nullptr;
    const void* watch = nullptr;
    std::int64_t pts = 0;
};
thread_local PictureInHand pictureInHand;

int beginPicture(AVCodecContext* decoder, AVFrame* picture, int flags) {
    pictureInHand = {decoder, decoder->opaque, picture->pts};
    return avcodec_default_get_buffer2(decoder, picture, flags);
}

bool tellsOfConcealment(std::string_view format) {
    return format.starts_with("concealing ") || format.starts_with("error while decoding MB");
}

} // namespace

LogWatch::LogWatch(const void* context) : context_(context) {
    const std::lock_guard lock(watches().mutex);
    watches().all.push_back(this);
}

LogWatch::~LogWatch() {
    const std::lock_guard lock(watches().mutex);
    std::erase(watches().all, this);
}

void LogWatch::takeOverLog() {
    av_log_set_callback(log);
}

std::string LogWatch::takeError() {
    const std::lock_guard lock(watches().mutex);
    return std::exchange(error_, {});
}

void LogWatch::watchConcealment(AVCodecContext& decoder) {
    decoder.opaque = this;
    decoder.get_buffer2 = beginPicture;
#if LIBAVCODEC_VERSION_MAJOR < 60
    AV_NOWARN_DEPRECATED(decoder.thread_safe_callbacks = 1;)
#endif
}

bool LogWatch::anyConcealed(std::int64_t first, std::int64_t last) const {
    const std::lock_guard lock(watches().mutex);
    const auto found = concealed_.lower_bound(first);
    return found != concealed_.end() && *found <= last;
}

void LogWatch::forgetConcealed() {
    const std::lock_guard lock(watches().mutex);
    concealed_.clear();
}

void LogWatch::log(void* context, int level, const char* format, va_list arguments) {
    const bool concealed =
        level <= AV_LOG_INFO && context == pictureInHand.context && tellsOfConcealment(format);
    if (level > AV_LOG_ERROR && !concealed) {
        return;
    }
    std::array<char, 120> line{};
    std::vsnprintf(line.data(), line.size(), format, arguments);
    auto* const end =
        std::find_if(line.begin(), line.end(), [](unsigned char c) { return c < ' ' || c > '~'; });
    const std::lock_guard lock(watches().mutex);
    for (LogWatch* watch : watches().all) {
        if (concealed && watch == pictureInHand.watch) {
            watch->concealed_.insert(pictureInHand.pts);
        }
        if (level <= AV_LOG_ERROR && watch->context_ == context && watch->error_.empty()) {
            watch->error_.assign(line.begin(), end);
        }
    }
}

} // namespace txs::io::video
