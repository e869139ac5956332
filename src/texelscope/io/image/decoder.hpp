#pragma once

#include <bit>
#include <mutex>
#include <set>
#include <stdexcept>

#include "io/file.hpp"
#include "io/image/block_cache.hpp"
#include "io/image/image_file.hpp"

namespace txs::io {

/// What is wrong with an image, thrown by code that does not know the file's name.
class BadImage : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

[[noreturn]] void failTruncated();
/// `detail` is such as "the palette is missing".
[[noreturn]] void failDamaged(std::string_view detail);
/// `feature` is such as "12-bit JPEG".
[[noreturn]] void failUnsupported(std::string_view feature);
/// In a catch block: turns a BadImage or a lack of memory into a FileError.
[[noreturn]] void rethrowNaming(const std::string& file);

/// Text from a file, cut short and without control characters, for a one-line message.
std::string printableExcerpt(std::string_view text);

/// A number in a header. Throws where the file ends before it.
std::uint64_t headerField(std::string_view bytes, std::uint64_t offset, std::size_t size,
                          std::endian order = std::endian::little);

inline constexpr std::uint64_t mostChannels = 4096;
/// Of a pyramid. More would be under a pixel across.
inline constexpr std::size_t mostLevels = 32;

/// Refuses an empty frame, and one past the limits.
ImageFormat checkedFormat(std::uint64_t width, std::uint64_t height, std::uint64_t channels,
                          SampleType type, std::uint64_t maxPixels);

/// The most pixels that a frame may claim, in a format that can be read in windows.
std::uint64_t frameLimit(const ReadOptions& options);

/// Makes the pixel size and the georeference of full resolution those of a level.
void scaleToLevel(Metadata& metadata, Size full, Size level);
/// Throws BadImage unless there is that level. `count` includes full resolution.
void requireLevel(std::size_t level, std::size_t count);

/// Refuses a header whose pixels need at least `needed` bytes of a file that has only `present`.
void requireBytes(std::uint64_t needed, std::uint64_t present);

inline constexpr std::uint64_t bestDeflateRatio = 1032;
inline constexpr std::uint64_t bestLzwRatio = 2731;

/// Refuses over 16 MiB of pixels that a file of `present` bytes could not hold at `bestRatio`. The
/// default is for codecs with no known best, and is twice what Zstandard makes of zeros.
void requirePlausible(std::uint64_t decodedBytes, std::uint64_t present,
                      std::uint64_t bestRatio = 65536);

/// The first three bytes at `entry` as 0xRRGGBB.
inline std::uint32_t paletteColor(std::string_view entry, std::endian order) {
    return static_cast<std::uint32_t>(headerField(entry, 0, 3, order));
}

/// How a file says which samples of a frame are missing.
struct MissingMarks {
    std::optional<Number> value{};
    /// An image as it is stored, of one channel or of all, that is `value` where they are missing.
    struct Plane {
        Image image;
        Number value;
    };
    std::vector<Plane> planes{};
};

/// What every format shares: messages, warnings, orientation, missing samples and frame numbers.
class Decoder : public ImageFile {
public:
    [[nodiscard]] const ImageInfo& info() const final { return info_; }
    void read(std::size_t frame, Image& into) final;
    void readFrames(std::size_t first, std::size_t count, std::byte* into) final;
    MissingSamples findMissing(std::size_t frame, ImageView pixels) final;
    MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into) final;
    [[nodiscard]] FrameGrid gridOf(std::size_t frame) const final;

protected:
    Decoder(InputFile&& file, const ReadOptions& options);

    /// One frame as it is stored, before any turning.
    virtual void decode(std::size_t frame, Image& into) = 0;
    /// For a format that can do better than one `decode` and one copy a frame.
    virtual void decodeFrames(std::size_t first, std::size_t count, std::byte* into);

    // These two are for a format with blocks. Positions are the stored frame's.
    [[nodiscard]] virtual FrameGrid storedGrid(std::size_t /*frame*/) const {
        return {stored_, stored_.size()};
    }
    /// One block, or a rectangle of them, cut at the frame's edges.
    virtual void decodeBlocks(std::size_t frame, const Rect& /*area*/, Image& into) {
        decode(frame, into);
    }

    /// For a format in which frames can differ.
    [[nodiscard]] virtual int storedOrientation(std::size_t /*frame*/) const {
        return orientation_;
    }

    /// For a format that sets `marksMissing`. Its planes are of that area of the stored frame.
    virtual MissingMarks missingMarks(std::size_t /*frame*/, const Rect& /*area*/) { return {}; }

    /// Ends every constructor. `stored` is before the EXIF `orientation` is applied.
    void publish(const ImageInfo& stored, int orientation = 1);
    [[nodiscard]] const ImageFormat& storedFormat() const { return stored_; }
    [[nodiscard]] InputFile& file() { return file_; }
    void warnOnce(std::string_view cause);

private:
    void checkRange(std::size_t first, std::size_t count) const;
    [[nodiscard]] int orientationOf(std::size_t frame) const {
        return orient_ ? storedOrientation(frame) : 1;
    }
    /// `pixels` are upright, and came from that area of the stored frame.
    MissingSamples locateMissing(std::size_t frame, ImageView pixels, const Rect& area);
    [[nodiscard]] Rect wholeStored(std::size_t frame, ImageView pixels) const;
    void requireInMemory(Size size) const;

    InputFile file_;
    ImageInfo info_;
    ImageFormat stored_;
    std::uint64_t maxPixels_;
    std::size_t level_;
    bool inWindows_;
    BlockReader blocks_;
    bool orient_;
    int orientation_ = 1;
    std::function<void(const std::string&)> warn_;
    Nodata nodata_;
    std::optional<PixelSize> pixelSize_;
    std::set<std::string, std::less<>> warned_;
    std::mutex warnedMutex_;
};

} // namespace txs::io
