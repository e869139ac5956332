#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "io/image/image_writer.hpp"

namespace txs::io {

/// ".mkv" or ".mp4", in any letter case.
bool writesVideo(std::string_view path);

/// `createImage` calls it.
std::unique_ptr<ImageWriter> createVideo(const std::string& path, const ImageFormat& format,
                                         std::size_t frames, const Metadata& metadata,
                                         const FrameSource& from);

} // namespace txs::io
