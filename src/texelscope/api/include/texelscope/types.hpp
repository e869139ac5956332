#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#if defined(__GNUC__)
#define TEXELSCOPE_API __attribute__((visibility("default")))
#else
#define TEXELSCOPE_API
#endif

// Plain values: they own what they hold, unless they are views, and any thread may copy them.
// Later releases may add fields at the end of a struct, and values to an enum, so do not
// take a struct apart with structured bindings.

namespace texelscope {

/// `what()` is one line that gives the cause.
class TEXELSCOPE_API Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A file cannot be read or written. `what()` starts with its path.
class TEXELSCOPE_API FileError : public Error {
public:
    using Error::Error;
};

/// A GPU cannot start, or cannot do this work. The CPU might.
class TEXELSCOPE_API DeviceError : public Error {
public:
    using Error::Error;
};

/// The caller asked for the work to stop.
class TEXELSCOPE_API Cancelled : public Error {
public:
    using Error::Error;
};

/// Gets one line, such as a notice: something was guessed, ignored or dropped in a way that could
/// change a figure. Unless a declaration says otherwise, several threads may call it at once.
using Notify = std::function<void(const std::string& line)>;

/// Every device works on the first three. The CPU measures and fills the rest as they are stored.
enum class SampleType { U8, U16, F32, I8, I16, U32, I32, U64, I64, F16, BF16, F64 };

constexpr bool isFloating(SampleType type) {
    return type == SampleType::F32 || type >= SampleType::F16;
}

/// The channels of a pixel, as they lie in memory or in a texture's r, g, b and a. OpenCV's are
/// Bgr. Fill values and statistics follow this order. Filters see true red, green and blue.
enum class Channels { Grey, GreyAlpha, Rgb, Bgr, Rgba, Bgra };

/// Which row of the picture is stored first. OpenCV and image files use TopFirst. A texture that
/// OpenGL has rendered to is usually BottomFirst. Regions always count y from the top.
enum class RowOrder { TopFirst, BottomFirst };

struct Format {
    int width = 0;
    int height = 0;
    Channels channels = Channels::Grey;
    SampleType type = SampleType::U8;
    RowOrder rows = RowOrder::TopFirst;
};

/// Pixel (x, y) covers [x, x+1) by [y, y+1), and row 0 is the top of the picture.
/// A coordinate must be finite and under 262,144 in magnitude.
struct Point {
    double x = 0;
    double y = 0;
};

/// A closed outline: the last vertex joins the first.
using Ring = std::vector<Point>;

struct Movement {
    /// By rows. It takes (x, y, 1) to the new frame, as for the filter "warp".
    std::array<double, 9> matrix{1, 0, 0, 0, 1, 0, 0, 0, 1};
    /// The convex part of the new frame that shows the old one, unless all of it does.
    std::optional<Ring> shown{};
};

enum class FillRule {
    /// The pixels of cv::fillPoly, outline included.
    OpenCv,
    /// The pixels whose centres are inside, as in ImageJ.
    Center,
    /// The pixels of pycocotools, in which each polygon of an annotation is a part of its own.
    Coco
};

/// The union of its parts. The rings of one part are filled even-odd, which gives holes.
struct Region {
    std::vector<std::vector<Ring>> parts{};
    FillRule rule = FillRule::OpenCv;

    static Region polygon(Ring ring, FillRule rule = FillRule::OpenCv) {
        Region region{{}, rule};
        region.parts.emplace_back().push_back(std::move(ring));
        return region;
    }
};

/// Inside any of a mask's regions, or outside all of them.
enum class Side { Inside, Outside };

/// In sample units, so 0 to 255 for GL_RGBA8: one for all colour channels, one for each, or one for
/// each and alpha. Alpha that has none becomes opaque. A vector of 64-bit integers stays exact.
struct FillValues {
    FillValues(std::initializer_list<double> given) : each(given.begin(), given.end()) {}
    template <typename Number>
    FillValues(const std::vector<Number>& given) : each(given.begin(), given.end()) {}

    std::vector<long double> each;
};

/// Filters in the order in which they run, each written as for `texelscope filter -f`, such as
/// "gaussian:sigma=2". The file of a "shader" step is read at each call.
using FilterChain = std::vector<std::string>;

/// Of one channel. NaN samples are left out. With no samples, `mean` is NaN.
struct ChannelSum {
    std::uint64_t count = 0;
    /// Of integers, modulo 2^64: so exact up to 32 bits, once a signed type's is cast to int64.
    /// 0 for floats. `figures` has every digit of any sum.
    std::uint64_t integerSum = 0;
    double sum = 0;
    double mean = 0;
};

/// With no samples, these are NaN too.
struct ChannelStatistics : ChannelSum {
    double min = 0;
    double max = 0;
    /// Divides by `count`, as cv::meanStdDev does.
    double stddev = 0;
};

/// One entry for each channel of each frame.
using Sums = std::vector<ChannelSum>;
using Statistics = std::vector<ChannelStatistics>;

/// A kind of figure that `figures` can give, as `texelscope columns` lists them.
struct ColumnInfo {
    /// "pN" stands for any percentile, such as "p99.5".
    std::string name{};
    std::string help{};
};

/// All but those that describe a file: "unit", "z", "t" and "time".
TEXELSCOPE_API std::vector<ColumnInfo> columns();
/// Those four, which only `measureFiles` gives.
TEXELSCOPE_API std::vector<ColumnInfo> fileColumns();

/// Which figures to find. Only the work that they need is done.
struct FigureRequest {
    /// Such as "median", "p99.5" and "area".
    std::vector<std::string> columns{};
    /// "stddev" divides by count - ddof.
    int ddof = 0;
    /// Areas, centroids and axes are in the unit of these two.
    double pixelWidth = 1;
    double pixelHeight = 1;
};

/// One row for each channel of each region. A whole frame is one region, and a batch has the
/// regions of each frame in turn.
struct TEXELSCOPE_API Figures {
    std::vector<std::string> columns{};
    std::size_t regions = 0;
    std::size_t channels = 0;
    /// By region, then channel, then column. NaN where there is no figure, as for the mean of no
    /// samples.
    std::vector<double> values{};
    /// A whole number past 2^53 is its value plus its remainder. Empty if no type could have one.
    std::vector<std::int64_t> remainders{};
    /// Of the samples that were measured.
    SampleType type = SampleType::U8;
    /// With `Labels`, the label of each of a frame's regions.
    std::vector<std::int64_t> labels{};

    [[nodiscard]] double at(std::size_t region, std::size_t channel, std::size_t column) const {
        return values.at((region * channels + channel) * columns.size() + column);
    }
    /// Writes one column, packed, in its `columnType`. False if a sum does not fit that.
    bool copyColumn(std::size_t column, void* into) const;
};

/// I64 for counts and for sums of integers, the samples' own type for the extremes of 64-bit
/// integers, and otherwise F64.
TEXELSCOPE_API SampleType columnType(const std::string& column, SampleType samples);

/// Where a duration came from: a timer query, wall time between fences, or plain wall time.
enum class Clock { Gpu, Fence, Cpu };

struct StageTiming {
    /// Starts with compile, upload, filter, mask, fill, reduce or download. The rest may change.
    std::string name{};
    Clock clock = Clock::Cpu;
    /// In seconds, from an origin that is fixed for the process.
    double start = 0;
    double seconds = 0;
};

} // namespace texelscope
