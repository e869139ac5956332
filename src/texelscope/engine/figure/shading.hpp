#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/image.hpp"
#include "core/metadata.hpp"

// How samples become colours, on the viewer's canvas and in a figure. Colours are 0xRRGGBB.

namespace txs::io {
struct ImageInfo;
} // namespace txs::io

namespace txs::engine {

/// The values that get the first and the last colour.
struct Window {
    double low = 0;
    double high = 1;
    bool operator==(const Window&) const = default;
};

using ColorTable = std::array<std::uint32_t, 256>;

/// The light that one channel adds to a picture.
struct Shading {
    int channel = 0;
    Window window{};
    ColorTable colors{};
    /// The samples are linear light, so their place in the window is encoded as sRGB.
    bool srgb = false;
};

// Both are from 0 to 1.
double encodeSrgb(double linear);
double decodeSrgb(double encoded);

/// From black to that colour.
ColorTable rampTo(std::uint32_t color);

/// The file's, or else one that tells the channel from its neighbours.
std::uint32_t startingColor(const ImageFormat& format, std::span<const ChannelLabel> labels,
                            int channel);

/// Whether the channels start with a window and a colour each, and not as one grey or RGB picture.
bool startsAsComposite(const ImageFormat& format, std::span<const ChannelLabel> labels);

/// The first channel of a picture in linear light, which a render has and a depth map has not. It
/// starts as sRGB, with 1 as white, and any other channels start hidden.
std::optional<int> linearPictureAt(const io::ImageInfo& info);

/// For each channel, without its darkest and brightest thousandth.
std::vector<Window> autoWindows(ImageView image);

/// A name such as "magenta", or RRGGBB in hexadecimal with or without a #.
std::optional<std::uint32_t> parseColor(std::string_view text);

/// The sum of the shadings, as RGB u8. NaN adds nothing. With `alpha`, the last channel fades the
/// picture to white.
Image composite(ImageView image, std::span<const Shading> shadings, bool alpha);

} // namespace txs::engine
