#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/image.hpp"
#include "core/limits.hpp"
#include "core/metadata.hpp"
#include "core/missing.hpp"

namespace txs::io {

/// Which samples are missing.
struct Nodata {
    /// Heed the file's own value and mask pages.
    bool fromFile = true;
    /// In place of the file's value.
    std::optional<Number> value{};
};

/// As Python's `start:stop:step`. The step is not 0.
struct FrameSlice {
    std::optional<std::int64_t> start{};
    std::optional<std::int64_t> stop{};
    std::int64_t step = 1;
};

struct ReadOptions {
    /// Apply the EXIF orientation.
    bool orient = true;
    /// Letters that name the axes of a .npy array, such as "NHW". Empty means guess.
    std::string axes{};
    std::uint64_t maxPixels = limits::defaultMaxPixels;
    /// Gets one line that names the file, once for each cause. Called from any thread.
    std::function<void(const std::string&)> warn{};
    Nodata nodata{};
    /// In place of the file's own, for the upright image. With no unit, the size is unknown.
    std::optional<PixelSize> pixelSize{};
    /// Whether a batch reads that file too. Where several inputs share an OME series, the one with
    /// its first plane then reads it, and the others pass it over.
    std::function<bool(const std::string&)> isInput{};
    /// The file has a folder, in which the rest of its set may be looked for.
    bool onDisk = true;
    /// The most that decode one video. 0 means every core.
    int threads = 0;
    /// The file then has only these: see `ImageFile::originOf`.
    std::optional<FrameSlice> frames{};
    /// A frame is its absolute difference from the one before it in the whole stack.
    bool difference = false;
    /// The engine joins the files whose names differ in these words, as one input's channels.
    std::vector<std::string> channelFiles{};
    /// Of a pyramid, from 0 for full resolution. The file's frames are then that level's.
    std::size_t level = 0;
    /// The caller keeps to `readWindow`, so `maxPixels` bounds a window and a block, not a frame.
    bool inWindows = false;
};

/// The box that a georeferenced image covers, in its map's units.
struct MapExtent {
    double left = 0;
    double bottom = 0;
    double right = 0;
    double top = 0;
};

struct ImageInfo {
    /// Of frame 0, as it is read: upright, and with any palette expanded.
    ImageFormat format{};
    /// 0 only where `ReadOptions::isInput` leaves them all to other inputs, or `frames` takes none.
    std::size_t frames = 1;
    /// False where pages differ in size or type.
    bool uniform = true;
    /// The usual extension of the format found in the content, such as ".png".
    std::string_view extension{};
    /// Its u8 samples were stored as booleans.
    bool boolean = false;
    /// Its compression has changed the samples.
    bool lossy = false;
    /// The file breaks off. Its last frame stands for those that are lost, and fails to be read.
    bool cutShort = false;
    /// Some samples may be missing: see `ImageFile::findMissing`.
    bool marksMissing = false;
    /// 0xRRGGBB at index 0, where a palette is expanded.
    std::optional<std::uint32_t> firstPaletteColor{};
    std::optional<MapExtent> mapExtent{};
    /// What holds for the file as a whole.
    Metadata metadata{};
    /// Where there are several, each with its own axes and scale. Otherwise empty.
    std::vector<Series> series{};

    /// The sizes of frame 0 in a pyramid, from full resolution down. Otherwise empty.
    std::vector<Size> levels{};

    /// Where a frame stands in its own series, or else in the file.
    struct SeriesPlace {
        const Metadata& metadata;
        std::size_t frame;
        std::size_t frames;
    };
    [[nodiscard]] SeriesPlace seriesOf(std::size_t frame) const;
};

/// How a frame is stored.
struct FrameGrid {
    ImageFormat format{};
    /// The least that is decoded at once: a tile, a strip, a chunk, one pixel or the whole frame.
    Size block{};
};

/// How often a frame is going to be read.
using ExpectedReads = std::function<int(std::size_t frame)>;

/// An open image or stack whose frames are read on demand. Every failure is a FileError.
/// Threads may read from one ImageFile at the same time.
class ImageFile {
public:
    virtual ~ImageFile() = default;
    [[nodiscard]] virtual const ImageInfo& info() const = 0;
    /// Reuses the allocation of `into`.
    virtual void read(std::size_t frame, Image& into) = 0;
    /// Consecutive frames of a uniform file, packed into `count * info().format.bytes()` bytes.
    virtual void readFrames(std::size_t first, std::size_t count, std::byte* into);
    /// Of an integer frame, given the `pixels` that `read` made of it. A frame of floats has none,
    /// as its missing samples are read as NaN.
    virtual MissingSamples findMissing(std::size_t frame, ImageView pixels) = 0;
    /// Part of a frame, with the missing samples of that part. It decodes only the blocks that it
    /// touches, and a cache keeps those that a neighbouring window will need too.
    virtual MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into);
    [[nodiscard]] virtual FrameGrid gridOf(std::size_t frame) const;
    /// A hint, before any read. With it, a video keeps no frame longer than it is needed.
    virtual void expect(const ExpectedReads& /*reads*/) {}

    /// Where a frame stands in the stack as it is stored, which is what tables and regions go by.
    struct Origin {
        const ImageFile& file;
        std::size_t frame;
    };
    [[nodiscard]] virtual Origin originOf(std::size_t frame) const { return {*this, frame}; }
};

/// Recognises the format by content, and checks the header against the limits.
std::unique_ptr<ImageFile> openImage(const std::string& path, const ReadOptions& options = {});

class InputFile;
std::unique_ptr<ImageFile> openImage(InputFile&& file, const ReadOptions& options);

/// The same for a file held in memory, which is copied. `name` is for messages.
std::unique_ptr<ImageFile> openImageBytes(std::string_view bytes, const std::string& name,
                                          const ReadOptions& options = {});

/// Throws UsageError unless `axes` is empty or could name the axes of some array.
void checkAxes(std::string_view axes);

/// Frame 0.
Image readImage(const std::string& path, const ReadOptions& options = {});

/// Frame 0 of a file held in memory. `name` is for messages.
Image decodeImage(std::string_view bytes, const std::string& name, const ReadOptions& options = {});

/// Whether a file that starts so is in one of the formats.
bool looksLikeImage(std::string_view head);

/// In any letter case. It decides which files of a folder are inputs.
bool hasImageExtension(std::string_view path);

/// A headerless `.dat` or `.raw` mask, which needs its size from elsewhere.
bool isRawMaskPath(std::string_view path);
Image readRawMask(const std::string& path, Size size);

} // namespace txs::io
