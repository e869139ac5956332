#pragma once

#include <climits>
#include <span>
#include <string_view>
#include <vector>

#include "io/image/decoder.hpp"
#include "io/image/encoder.hpp"

namespace txs::io {

/// One way of writing a format, which an output's extension picks.
struct Encoding {
    /// With spaces between, and the usual one first. Empty means the format's own.
    std::string_view extensions{};
    EncodeFrame* encode = nullptr;
    /// Such as "u8 u16".
    std::string_view sampleTypes{};
    /// The channel counts, as digits. Empty means any.
    std::string_view channels{};
    bool stacks = false;
    int longestSide = INT_MAX;
    /// Axes, scale, times and channel names.
    bool keepsMetadata = false;
    bool lossy = false;

    [[nodiscard]] bool holds(const ImageFormat& format, std::size_t frames) const;
};

/// What TIFF and NumPy hold: all but bf16.
inline constexpr std::string_view everyStoredType = "u8 i8 u16 i16 u32 i32 u64 i64 f16 f32 f64";

/// All that the rest of the program knows of a file format.
struct FileFormat {
    /// For messages.
    std::string_view name{};
    /// Those that make a folder's file an input.
    std::string_view extensions{};
    /// How every such file starts.
    std::string_view signature{};
    /// Where that is not enough. It is given the start of the file.
    bool (*recognises)(std::string_view head) = nullptr;
    std::unique_ptr<ImageFile> (*open)(InputFile&& file, const ReadOptions& options) = nullptr;
    std::vector<Encoding> encodings{};
    /// Its samples are linear light, which a viewer encodes for the screen.
    bool linear = false;
};

/// In the order in which content is tried.
std::span<const FileFormat> fileFormats();

/// Null if no format is written under that name.
const Encoding* encodingFor(std::string_view path);

bool holdsLinearLight(const ImageInfo& info);

} // namespace txs::io
