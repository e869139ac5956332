#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include <texelscope/types.hpp>

// Every call takes a View or a MutableView. The rest of this file is ways of making one.

namespace texelscope {

enum class Memory {
    /// A Cuda asks the driver, and takes an address on its card for what it is.
    Host,
    /// Device or managed memory.
    Cuda,
    Texture
};

/// Frames of one size. A frame has at most 2^30 pixels.
struct ArrayShape {
    std::size_t frames = 1;
    int height = 0;
    int width = 0;
    /// Grey, grey and alpha, RGB or RGBA. More than four are always data.
    int channels = 1;
    SampleType type = SampleType::U8;
    /// As in a hyperstack: no channel is a colour or alpha.
    bool dataChannels = false;
    /// Its U8 samples are 0 and 1, for false and true, so a threshold's level is between those.
    bool boolean = false;
};

/// Bytes from one sample to the next along each axis. Any may be negative, and 0 repeats a sample.
struct Strides {
    std::ptrdiff_t frame = 0;
    std::ptrdiff_t row = 0;
    std::ptrdiff_t pixel = 0;
    std::ptrdiff_t channel = 0;
};

/// Those of a packed (N, H, W, C) array.
TEXELSCOPE_API Strides packedStrides(const ArrayShape& shape);

enum class Layout {
    /// A pixel's channels lie together, as in a cv::Mat or an (H, W, C) tensor.
    Interleaved,
    /// Each channel has a plane, as in a (C, H, W) tensor.
    Planar
};

/// Frames by their format and pitch, as OpenCV and CUDA give them. `data` and the strides are
/// multiples of the size of a sample. A stride is in bytes, and 0 means that there is no gap.
template <typename Data, Memory where> struct Pitched {
    Format format{};
    Data* data = nullptr;
    /// From one stored row to the next.
    std::size_t stride = 0;
    Layout layout = Layout::Interleaved;
    std::size_t frames = 1;
    std::size_t frameStride = 0;
    /// For Planar only.
    std::size_t planeStride = 0;

    template <typename Read, typename = std::enable_if_t<std::is_same_v<Read, const void>>>
    operator Pitched<Read, where>() const {
        return {format, data, stride, layout, frames, frameStride, planeStride};
    }
};

using ImageView = Pitched<const void, Memory::Host>;
using MutableImageView = Pitched<void, Memory::Host>;
using CudaView = Pitched<const void, Memory::Cuda>;
using MutableCudaView = Pitched<void, Memory::Cuda>;

/// Level 0 of a GL_TEXTURE_2D. The size and sample type are read from GL:
///
///     8 or 16 bits, normalised (sRGB too) or unsigned integer   U8 or U16, as stored
///     any other float, integer or normalised colour format      F32, as a shader reads it
///
/// The texture may have more components than `channels` names, and the rest are left alone. Its
/// own sampling parameters and swizzle are ignored. One that is written to must be renderable.
struct Texture {
    unsigned int name = 0;
    Channels channels = Channels::Rgba;
    RowOrder rows = RowOrder::TopFirst;
};

/// All of a view but its address.
struct TEXELSCOPE_API Arrangement {
    ArrayShape shape{};
    /// A texture has only `row`, which is negative if its bottom row is first.
    Strides strides{};
    Memory memory = Memory::Host;
    /// Its first and third channels are blue and red.
    bool blueFirst = false;
    /// The number of its first frame in its stack or stream, for shaders and moving regions.
    std::size_t firstFrame = 0;
    /// GL's name, for Memory::Texture.
    unsigned int texture = 0;

protected:
    /// Gives the bytes from `data` to the first sample. Throws Error if they describe no frames.
    std::ptrdiff_t take(const ImageView& frames);
    void take(const Texture& source);
};

/// The caller's frames, in any layout and any memory. It owns nothing, and the bytes between its
/// samples are never written. No two samples of a view that is written to share an address.
///
/// Interleaved, reversed and planar channels are measured and filled where they lie, with rows in
/// either order and with any gaps between rows, planes and frames. Anything else, and a planar
/// frame that a filter reads, goes through a copy.
template <typename Data> struct BasicView : Arrangement {
    /// The first sample: that of the top row, and of the first frame and channel.
    Data* data = nullptr;

    BasicView() = default;
    BasicView(const ArrayShape& frames, Data* first, const Strides& steps,
              Memory where = Memory::Host)
        : Arrangement{frames, steps, where}, data(first) {}

    /// As the members of a Pitched.
    BasicView(const Format& format, Data* start, std::size_t stride = 0,
              Layout layout = Layout::Interleaved, std::size_t frames = 1,
              std::size_t frameStride = 0, std::size_t planeStride = 0) {
        data =
            moved(start, take({format, start, stride, layout, frames, frameStride, planeStride}));
    }
    template <typename Given, Memory where,
              typename = std::enable_if_t<std::is_convertible_v<Given*, Data*>>>
    BasicView(const Pitched<Given, where>& given)
        : BasicView(given.format, given.data, given.stride, given.layout, given.frames,
                    given.frameStride, given.planeStride) {
        memory = where;
    }

    BasicView(const Texture& given) { take(given); }
    /// As the members of a Texture.
    BasicView(unsigned int name, Channels channels = Channels::Rgba,
              RowOrder rows = RowOrder::TopFirst)
        : BasicView(Texture{name, channels, rows}) {}

    template <typename Given, typename = std::enable_if_t<std::is_convertible_v<Given*, Data*>>>
    BasicView(const BasicView<Given>& given) : Arrangement(given), data(given.data) {}

    /// Some of its frames.
    [[nodiscard]] BasicView slice(std::size_t first, std::size_t count) const {
        BasicView part = *this;
        part.shape.frames = count;
        part.firstFrame += first;
        part.data = moved(data, static_cast<std::ptrdiff_t>(first) * strides.frame);
        return part;
    }

private:
    static Data* moved(Data* from, std::ptrdiff_t bytes) {
        using Byte = std::conditional_t<std::is_const_v<Data>, const char, char>;
        return from != nullptr ? static_cast<Byte*>(from) + bytes : nullptr;
    }
};

using View = BasicView<const void>;
using MutableView = BasicView<void>;
using ArrayView = View;

/// Packed frames that it owns. Its views are valid until it is assigned to or destroyed.
/// A copy has pixels of its own if they are in ordinary memory, and otherwise shares them.
class TEXELSCOPE_API Image {
public:
    /// All zeros, in ordinary memory. Throws Error unless the size is positive.
    explicit Image(const Format& format);
    /// In a device's memory, which `owner` keeps. With none, zeros in ordinary memory, which take
    /// only the shape and the order of channels and rows from `frames`.
    Image(const MutableView& frames, std::shared_ptr<const void> owner);

    [[nodiscard]] View view() const { return placed(); }
    [[nodiscard]] MutableView view() { return placed(); }
    /// Of one frame. Throws Error if it has more than four channels.
    [[nodiscard]] Format format() const;
    /// The caller may sample it and draw to it, but not delete it. Throws Error if it is no
    /// texture.
    [[nodiscard]] Texture texture() const;

private:
    [[nodiscard]] MutableView placed() const;

    MutableView view_;
    std::vector<unsigned char> bytes_;
    std::shared_ptr<const void> owner_;
};

using OwnedTexture = Image;

} // namespace texelscope
