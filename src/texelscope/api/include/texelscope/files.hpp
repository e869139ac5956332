#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>
#include <texelscope/views.hpp>

// Images and region files, read as the command reads them. A fault in a file throws FileError.
// In a library that was built with TEXELSCOPE_WITH_FILES off, every call throws Error.

namespace texelscope {

/// The command's options by their keywords, with values as they are typed: `--region-columns x,y`
/// is {"region_columns", "x,y"}, and a switch has an empty value. They override any field of the
/// same meaning. One that `namedOptions` lacks, or that does not suit the call, throws Error.
using NamedOptions = std::vector<std::pair<std::string, std::string>>;

/// Where an option can be named, besides BatchOptions, which takes them all.
enum class OptionScope : std::uint8_t { Read, RegionFile, Batch };

struct OptionInfo {
    std::string keyword{};
    std::string help{};
    OptionScope scope = OptionScope::Batch;
    bool takesValue = true;
    bool repeats = false;
};

TEXELSCOPE_API std::vector<OptionInfo> namedOptions();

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
    /// Only these frames of each stack.
    std::optional<FrameSlice> frames{};
    /// A frame is its absolute difference from the one before it.
    bool difference = false;
    /// Samples of this value are missing, in place of those of the file's own value.
    std::optional<double> nodata{};
    /// Count the samples that the file marks as missing.
    bool ignoreMissing = false;
    /// Such as "0.65um" or "0.5x0.25um", in place of the file's own.
    std::string pixelSize{};
    std::uint64_t maxPixels = std::uint64_t{1} << 30;
    /// The most to use. 0 means every core.
    int threads = 0;
    /// It is kept for as long as what was opened with it.
    Notify notice{};
    NamedOptions named{};
};

struct StackInfo {
    std::string path{};
    /// Of the first frame. Where samples are marked as missing, frames are floats, with NaN.
    ArrayShape shape{};
    /// False where frames differ in size or type.
    bool uniform = true;
    /// Frames run Z, then T. Both are 0 where the frames have no named axes.
    std::size_t depth = 0;
    std::size_t timePoints = 0;
    /// With no unit, the size of a pixel is not known.
    double pixelWidth = 1;
    double pixelHeight = 1;
    std::string unit{};
    /// Seconds from one time point to the next.
    std::optional<double> interval{};
    /// One for each channel, or none.
    std::vector<std::string> channelNames{};
    /// The width and height of each level of a pyramid, from full resolution down. The option
    /// "level" opens one.
    std::vector<std::pair<int, int>> levels{};
};

/// One packed frame. Its copies share the pixels, which `owner` keeps.
struct DecodedFrame {
    MutableView view{};
    std::shared_ptr<void> owner{};
};

/// An open image, stack or video, whose frames are decoded on demand. Its copies share the file.
/// Several threads may read at once.
class TEXELSCOPE_API Stack {
public:
    /// Recognises the format by content, and checks the header against the limits.
    static Stack open(const std::string& path, const ReadOptions& options = {});
    /// Likewise for a file's content, which is copied.
    static Stack decode(const void* bytes, std::size_t size, const ReadOptions& options = {});

    [[nodiscard]] const StackInfo& info() const;
    [[nodiscard]] DecodedFrame read(std::size_t frame) const;
    /// Part of a frame, which may itself be past `maxPixels`. Only the tiles under it are decoded.
    [[nodiscard]] DecodedFrame read(std::size_t frame, int x, int y, int width, int height) const;
    /// Consecutive frames of a uniform stack, packed. `bytes` is the room at `into`.
    void readInto(std::size_t first, std::size_t count, void* into, std::size_t bytes) const;

private:
    friend class InputReader;
    struct State;
    explicit Stack(std::shared_ptr<State> state) : state_(std::move(state)) {}
    std::shared_ptr<State> state_;
};

struct WriteOptions {
    /// Seconds from one frame to the next.
    std::optional<double> interval{};
    // A TIFF keeps these two.
    /// Such as "0.65um".
    std::string pixelSize{};
    std::vector<std::string> channelNames{};
    /// The most to use. 0 means every core.
    int threads = 0;
    Notify notice{};
};

/// Writes an image, a stack or a video, in the format that the extension names. The file takes its
/// name only in `finish`. Booleans become 0 and 255, but in a .npy file. One thread uses it.
class TEXELSCOPE_API StackWriter {
public:
    /// Throws FileError, before anything is written, if the format cannot hold such frames.
    StackWriter(const std::string& path, const ArrayShape& shape, const WriteOptions& options = {});

    /// The next frames, in ordinary memory and any layout.
    void append(const View& frames);
    /// Throws FileError unless all the frames have come.
    void finish();

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// Files, folders, tar or zip archives, and patterns such as "train-*.tar" or "{00..15}.tar".
struct Inputs {
    std::vector<std::string> paths{};
    /// Globs. With any to include, only the files that match are inputs, videos and archives too.
    std::vector<std::string> include{};
    std::vector<std::string> exclude{};
    /// Only the inputs whose position, once folders and archives are expanded, is `shard` modulo
    /// `shards`.
    std::size_t shard = 0;
    std::size_t shards = 1;
    /// For a run that the caller splits up: whether another part has this file. An OME set of
    /// several files is then read once in all. Any thread may call it.
    std::function<bool(const std::string& path)> takenElsewhere{};
};

/// Their paths with folders expanded, in order. An archive stays one path, and is not read. What
/// cannot be read is listed too, and fails when it is opened. It takes no shard.
TEXELSCOPE_API std::vector<std::string> listInputs(const Inputs& inputs,
                                                   const ReadOptions& options = {});

/// Opens inputs in order, reading each archive through once.
class TEXELSCOPE_API InputReader {
public:
    explicit InputReader(const Inputs& inputs, const ReadOptions& options = {});

    /// Nothing after the last. After a FileError, the next call goes on with the next input.
    std::optional<Stack> next();

private:
    struct State;
    std::shared_ptr<State> state_;
};

struct RegionOptions {
    /// In place of the format's own.
    std::optional<FillRule> rule{};
    /// Scale regions that were saved for another image size, rather than refuse them.
    bool rescale = false;
    /// Vertices are fractions of the image's width and height.
    bool fractions = false;
    /// An image may take the regions of its name in another folder.
    bool ignoreFolders = false;
    /// The file is a mask image, and so one region.
    bool mask = false;
    /// In a batch, each ImageJ ROI keeps to its own plane.
    bool positions = false;
    Notify notice{};
    /// Such as "shapes" and "region_columns".
    NamedOptions named{};
};

/// The image that regions are wanted for. Any field may be unknown, and so empty or 0.
struct RegionTarget {
    std::string image{};
    int width = 0;
    int height = 0;
    /// One of so many frames, for a label stack.
    std::size_t frame = 0;
    std::size_t frames = 0;
    /// In a COCO file, in place of `image`.
    std::string imageId{};
};

/// A region file of any format, a project, or a folder of per-image files. Its copies share it.
/// Several threads may ask at once.
class TEXELSCOPE_API RegionFile {
public:
    static RegionFile open(const std::string& path, const RegionOptions& options = {});

    [[nodiscard]] RegionSet regionsFor(const RegionTarget& target = {}) const;
    /// For a file that covers many images: each of them, in the file's order.
    [[nodiscard]] std::vector<RegionTarget> images() const;

private:
    struct State;
    explicit RegionFile(std::shared_ptr<State> state) : state_(std::move(state)) {}
    std::shared_ptr<State> state_;
};

/// `format` is as for `--to`, such as "coco" or "yolo". If it is empty, the extension decides.
/// `notice` is told of each thing that the format cannot hold. Vertices are kept or, with
/// `keepPixels`, traced anew where the format's rule would give other pixels.
TEXELSCOPE_API void writeRegions(const std::string& path, const RegionSet& regions,
                                 const std::string& format = {}, const Notify& notice = {},
                                 bool keepPixels = false);

} // namespace texelscope
