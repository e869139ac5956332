#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "core/image.hpp"
#include "core/metadata.hpp"
#include "core/missing.hpp"

namespace txs::io {

/// Writes frames one at a time. The file takes its name only in `finish`.
/// Every failure is a FileError.
class ImageWriter {
public:
    virtual ~ImageWriter() = default;
    /// Only a file that is `masked` keeps `missing`.
    void append(ImageView frame, const MissingSamples& missing = {});
    void finish();

protected:
    ImageWriter(std::string path, const ImageFormat& format, std::size_t frames)
        : path_(std::move(path)), format_(format), frames_(frames) {}

    virtual void put(ImageView frame, const MissingSamples& missing) = 0;
    virtual void commit() = 0;
    /// Refuses a frame that does not belong, and counts one once it is written.
    void writeNext(const ImageFormat& format, const std::function<void()>& write);

    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] std::size_t frames() const { return frames_; }
    [[nodiscard]] std::size_t written() const { return written_; }

private:
    std::string path_;
    ImageFormat format_;
    std::size_t frames_;
    std::size_t written_ = 0;
};

class ImageFile;

/// Where frames come from, for a video, which keeps the sound of another.
struct FrameSource {
    /// It outlives the writer.
    const ImageFile* file = nullptr;
    /// Of that file, the first and the last that are written.
    std::size_t firstFrame = 0;
    std::size_t lastFrame = 0;
    /// Gets one line that names the output, once for each thing that it cannot hold.
    std::function<void(const std::string&)> notice{};
    /// The most that encode it. 0 means every core.
    int threads = 0;
    /// The samples number regions, so a pyramid's smaller levels must not mix them.
    bool labels = false;
    /// A mask page marks each frame's missing pixels. It is for a file that `canBeOmeTiff`.
    bool masked = false;
    /// A larger frame is never whole, so it can only be written as a pyramid.
    std::uint64_t mostPixels = UINT64_MAX;
};

/// Picks the format by extension. Refuses, before writing anything, one that cannot hold the
/// samples, channels or frames, and names one that can. A TIFF keeps as much of `metadata` as
/// fits its channels and frames, and a video keeps the times.
std::unique_ptr<ImageWriter> createImage(const std::string& path, const ImageFormat& format,
                                         std::size_t frames = 1, const Metadata& metadata = {},
                                         const FrameSource& from = {});

void writeImage(const std::string& path, ImageView image, const Metadata& metadata = {},
                const FrameSource& from = {});

/// Whether a file of that name keeps its metadata.
bool keepsMetadata(std::string_view path);

/// Whether it can be a TIFF pyramid. Only ImageJ's dialect holds a calibration.
bool canBeOmeTiff(std::string_view path, SampleType type, const Metadata& metadata);
/// Whether a file of that name changes the samples that it is given.
bool isLossyPath(std::string_view path);

/// Throws FileError if the format could change a mask's zeros.
void checkMaskPath(const std::string& path);

/// The bytes of a PNG file, for formats that embed one.
std::string encodePng(ImageView image);

} // namespace txs::io
