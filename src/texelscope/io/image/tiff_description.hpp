#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tiff.h>

#include "core/image.hpp"
#include "core/metadata.hpp"

namespace txs::io {

/// A tag to be written, with its values in little-endian order.
struct TiffEntry {
    std::uint16_t number;
    TIFFDataType type;
    std::size_t count;
    std::string values;

    /// For SHORT, LONG and LONG8.
    static TiffEntry wholes(std::uint16_t number, TIFFDataType type,
                            const std::vector<std::uint64_t>& values);
    static TiffEntry doubles(std::uint16_t number, const std::vector<double>& values);
    /// The fraction that is closest to 1 / `value`.
    static TiffEntry reciprocal(std::uint16_t number, double value);
    static TiffEntry text(std::uint16_t number, const std::string& text);
};

/// The tags of the first page, through which ImageJ finds the axes, channels and scale. Data
/// channels are a page each. None if there is nothing to say.
std::vector<TiffEntry> imageJEntries(const ImageFormat& format, std::size_t frames,
                                     const Metadata& metadata);

} // namespace txs::io
