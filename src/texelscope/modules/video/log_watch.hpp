#pragma once

#include <cstdarg>
#include <cstdint>
#include <set>
#include <string>

#include "ffmpeg.hpp"

namespace txs::io::video {

/// What the libraries log about one context, since some damage is reported in no other way. Their
/// log is otherwise dropped, as a failure is one line of ours.
class LogWatch {
public:
    explicit LogWatch(const void* context);
    ~LogWatch();
    LogWatch(const LogWatch&) = delete;
    LogWatch& operator=(const LogWatch&) = delete;

    static void takeOverLog();

    /// The first error since the last call, or empty.
    std::string takeError();

    /// Notes which pictures the decoder paints over, by their `pts`. Call it before the decoder is
    /// opened. The flags of a picture would say so too, but get lost between threads.
    void watchConcealment(AVCodecContext& decoder);
    [[nodiscard]] bool anyConcealed(std::int64_t first, std::int64_t last) const;
    void forgetConcealed();

private:
    static void log(void* context, int level, const char* format, va_list arguments);

    const void* context_;
    std::string error_;
    std::set<std::int64_t> concealed_;
};

} // namespace txs::io::video
