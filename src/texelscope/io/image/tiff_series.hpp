#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/metadata.hpp"
#include "io/image/tiff_directory.hpp"

namespace txs::io {

struct TiffAxis {
    /// As tifffile names them: X, Y, Z and T; C and S for channels; any other for frames.
    char letter = 'I';
    std::uint64_t length = 1;
    /// In planes, or in samples where the series is scattered.
    std::uint64_t stride = 0;
};

/// Planes that form one array, and how its axes make frames and channels.
struct TiffSeries {
    /// Each page is a frame.
    explicit TiffSeries(TiffPages planes);

    /// Gives the planes these axes, the slowest first. With X and Y among them, they are the axes
    /// of all the stored samples in a row. The lengths multiply to no more than there are.
    void arrange(std::vector<TiffAxis> axes);

    [[nodiscard]] std::size_t frames() const;
    /// Planes in a frame, or samples in a pixel where the series is scattered.
    [[nodiscard]] std::size_t channels() const;
    /// Of a plane, or of the first sample where the series is scattered.
    [[nodiscard]] std::uint64_t position(std::size_t frame, std::size_t channel = 0) const;
    [[nodiscard]] const TiffDirectory& directoryOf(std::uint64_t plane) const {
        return pages[blockStep > 0 ? 0 : plane];
    }
    /// GDAL's nodata value is no index, and no level that is scaled on reading.
    [[nodiscard]] bool nodataIsSample() const;
    /// A frame's rows and columns are not those of a page.
    [[nodiscard]] bool scattered() const { return rows.letter == 'Y'; }

    TiffPages pages;
    /// Unless 0, `pages` holds only the first, and the pixels of the rest follow its own at this
    /// many bytes each.
    std::uint64_t blockStep = 0;
    /// The fastest first.
    std::vector<TiffAxis> frameAxes, channelAxes;
    TiffAxis rows, columns;
    /// A palette is only a way to display the stored values.
    bool storedPalette = false;
    bool neverAlpha = false;
    /// ImageJ's way to hold signed 16-bit values: 32768 is added to each.
    bool offsetSigned = false;
    Metadata metadata;
};

/// Of a page's pixels, if they are stored bare, so that they can be read with no directory. Else 0.
std::uint64_t barePlaneBytes(const TiffDirectory& page);

} // namespace txs::io
