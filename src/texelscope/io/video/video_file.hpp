#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/image/image_file.hpp"

namespace txs::io {

class VideoSource;
struct VideoModule;

/// Such as ".mp4" or ".mkv", in any letter case.
bool hasVideoExtension(std::string_view path);
/// Such a file starts as one JPEG does, so only its name tells.
bool isMotionJpegPath(std::string_view path);
/// Whether a file that starts so is in one of the containers. It loads no module.
bool looksLikeVideo(std::string_view head);

/// `openImage` calls it. Reading frames in order is quickest, and any other is still exact.
std::unique_ptr<ImageFile> openVideo(InputFile&& file, const ReadOptions& options);

/// Null unless the file is a video.
const VideoSource* videoSourceOf(const ImageFile& file);
/// Loads it on first use. Throws Error, saying what to install.
const VideoModule& videoModule();

} // namespace txs::io
