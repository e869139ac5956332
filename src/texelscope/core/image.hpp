#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/geometry.hpp"
#include "core/sample_type.hpp"

namespace txs {

/// The shape of one frame. Channels are interleaved: grey, grey + alpha, RGB or RGBA.
struct ImageFormat {
    int width = 0;
    int height = 0;
    int channels = 1;
    SampleType type = SampleType::U8;
    /// Hyperstack and OME channels: none is alpha, and there may be more than four.
    bool dataChannels = false;

    [[nodiscard]] Size size() const { return {width, height}; }
    [[nodiscard]] bool hasAlpha() const {
        return !dataChannels && (channels == 2 || channels == 4);
    }
    [[nodiscard]] int colorChannels() const { return channels - (hasAlpha() ? 1 : 0); }
    [[nodiscard]] std::size_t pixelBytes() const {
        return static_cast<std::size_t>(channels) * bytesPerSample(type);
    }
    [[nodiscard]] std::size_t rowBytes() const {
        return static_cast<std::size_t>(width) * pixelBytes();
    }
    [[nodiscard]] std::size_t bytes() const {
        return static_cast<std::size_t>(height) * rowBytes();
    }
    [[nodiscard]] ImageFormat resized(Size to) const {
        return {to.width, to.height, channels, type, dataChannels};
    }
    [[nodiscard]] ImageFormat retyped(SampleType to) const {
        return {width, height, channels, to, dataChannels};
    }
    bool operator==(const ImageFormat&) const = default;
};

/// Such as "640x480 RGB u8".
std::string describe(const ImageFormat& format);

/// Pixels that someone else owns. Nothing past a row's last sample may be touched.
template <typename Byte> struct BasicImageView {
    ImageFormat format;
    Byte* data = nullptr;
    /// Bytes from one row to the next.
    std::size_t stride = 0;

    template <typename Sample = std::byte> [[nodiscard]] auto* row(int y) const {
        using Result = std::conditional_t<std::is_const_v<Byte>, const Sample, Sample>;
        return reinterpret_cast<Result*>(data + static_cast<std::size_t>(y) * stride);
    }
    [[nodiscard]] bool contiguous() const { return stride == format.rowBytes(); }
    [[nodiscard]] BasicImageView crop(const Rect& area) const {
        return {format.resized(area.size()),
                row(area.y) + static_cast<std::size_t>(area.x) * format.pixelBytes(), stride};
    }
    operator BasicImageView<const std::byte>() const { return {format, data, stride}; }
};

using ImageView = BasicImageView<const std::byte>;
using MutableImageView = BasicImageView<std::byte>;

/// Both views have one format.
void copyPixels(ImageView from, MutableImageView to);

/// Likewise, but their sample types may differ. Values stay, as far as `toSample` lets them.
void convertSamples(ImageView from, MutableImageView to);

/// One frame in CPU memory, with packed rows. Move-only, so that a copy is always visible.
class Image {
public:
    Image() = default;
    /// The samples start undefined.
    explicit Image(const ImageFormat& format) { reset(format); }
    static Image zeros(const ImageFormat& format);
    static Image copyOf(ImageView source);
    /// As `convertSamples`.
    static Image copyOf(ImageView source, SampleType type);

    /// Keeps the allocation when it is large enough. The samples become undefined.
    void reset(const ImageFormat& format);

    [[nodiscard]] const ImageFormat& format() const { return format_; }
    [[nodiscard]] bool empty() const { return !storage_; }
    [[nodiscard]] ImageView view() const { return {format_, storage_.get(), format_.rowBytes()}; }
    [[nodiscard]] MutableImageView view() { return {format_, storage_.get(), format_.rowBytes()}; }

    template <typename Sample = std::byte> [[nodiscard]] std::span<Sample> samples() {
        return {reinterpret_cast<Sample*>(storage_.get()), format_.bytes() / sizeof(Sample)};
    }
    template <typename Sample = std::byte> [[nodiscard]] std::span<const Sample> samples() const {
        return {reinterpret_cast<const Sample*>(storage_.get()), format_.bytes() / sizeof(Sample)};
    }

private:
    struct Release {
        void operator()(std::byte* memory) const;
    };

    ImageFormat format_;
    std::unique_ptr<std::byte, Release> storage_;
    std::size_t capacity_ = 0;
};

/// One stored value of any sample type. For single look-ups, not for loops.
double sampleAt(ImageView image, int x, int y, int channel);
/// The same with every digit of a 64-bit integer.
Number exactSampleAt(ImageView image, int x, int y, int channel);

} // namespace txs
