#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/image.hpp"

// What the OpenEXR module offers.

namespace txs::io {

/// The library's own words for what is wrong with a file.
class BadExr : public Error {
public:
    using Error::Error;
};

struct ExrChannel {
    std::string name{};
    /// It holds unsigned integers, and not halves or floats.
    bool whole = false;
    bool subsampled = false;
};

struct ExrPart {
    std::string name{};
    bool deep = false;
    bool lossy = false;
    /// The pixels that are stored, and those that make the picture.
    Rect data{};
    Rect display{};
    /// 0 by 0 for scanlines.
    Size tile{};
    /// By name, which is how a file keeps them.
    std::vector<ExrChannel> channels{};
    /// The order that they had when texelscope wrote them, if it did.
    std::vector<std::string> order{};
    /// The x and y of red, green, blue and white, as eight floats. Empty if it states none.
    std::string chromaticities{};
};

/// A part's channel, and which channel of an image it goes to.
struct ExrSlot {
    ExrChannel channel{};
    int index = 0;
};

/// It reads only the headers until asked for pixels, and serves one thread. Throws BadExr.
class ExrReader {
public:
    virtual ~ExrReader() = default;
    [[nodiscard]] virtual std::vector<ExrPart> parts() const = 0;
    /// `into` has samples of 32 bits, and the data window's size. Integers keep their bits.
    virtual void read(std::size_t part, std::span<const ExrSlot> slots, MutableImageView into) = 0;
    /// The first part's luminance and chroma, as RGB or RGBA.
    virtual void readColors(MutableImageView into) = 0;
};

struct ExrModule {
    /// Exactly `count` bytes. What it throws comes out of the reader.
    using Read = std::function<void(std::uint64_t offset, std::size_t count, void* into)>;
    std::unique_ptr<ExrReader> (*open)(Read read);
    /// A whole file, from samples as `read` gives them, and a part's `channels` in their order and
    /// its `chromaticities`. Floats are stored as halves if that changes none in their channel.
    std::string (*encode)(ImageView image, const ExrPart& part);
};

} // namespace txs::io
