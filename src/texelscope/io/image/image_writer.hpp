#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "core/image.hpp"
#include "core/metadata.hpp"

namespace txs::io {

/// Writes frames one at a time. The file takes its name only in `finish`.
/// Every failure is a FileError.
class ImageWriter {
public:
    virtual ~ImageWriter() = default;
    virtual void append(ImageView frame) = 0;
    virtual void finish() = 0;
};

/// Picks the format by extension. Refuses, before writing anything, one that cannot hold the
/// samples, channels or frames, and names one that can. A TIFF keeps as much of `metadata` as
/// fits its channels and frames.
std::unique_ptr<ImageWriter> createImage(const std::string& path, const ImageFormat& format,
                                         std::size_t frames = 1, const Metadata& metadata = {});

void writeImage(const std::string& path, ImageView image, const Metadata& metadata = {});

/// Whether a file of that name keeps its metadata.
bool keepsMetadata(std::string_view path);

/// Throws FileError if the format could change a mask's zeros.
void checkMaskPath(const std::string& path);

/// The bytes of a PNG file, for formats that embed one.
std::string encodePng(ImageView image);

} // namespace txs::io
