#pragma once

#include <memory>

#include "io/video/codecs.hpp"

namespace txs::io::video {

std::unique_ptr<VideoSink> createSink(VideoOutput output);

} // namespace txs::io::video
