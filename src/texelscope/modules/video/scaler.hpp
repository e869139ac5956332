#pragma once

#include <tuple>

#include "ffmpeg.hpp"

namespace txs::io::video {

/// Converts between pixel formats and sizes, with the settings of the ffmpeg command.
/// One thread at a time uses it.
class Scaler {
public:
    void convert(const AVFrame& from, AVFrame& to);

private:
    using Settings = std::tuple<int, int, int, AVColorSpace, AVColorRange>;

    Owned<SwsContext> context_;
    Settings from_{};
    Settings to_{};
};

} // namespace txs::io::video
