#pragma once

#include <optional>
#include <vector>

#include "engine/comparison/frame_pair.hpp"
#include "engine/picture/picture.hpp"
#include "io/image/image_writer.hpp"

namespace txs::engine {

ComparedSide comparedSide(const Picture& picture);

/// Compares two pictures that have `windows`, as a FramePair for each tile. They are comparable,
/// and outlive it.
class TiledPair {
public:
    TiledPair(const Picture& a, const Picture& b, bool normalize, std::optional<double> range);

    /// Of the difference.
    [[nodiscard]] const ImageFormat& format() const { return format_; }

    struct Findings {
        /// As FramePair::peak.
        std::optional<double> peak{};
        /// For each region, and each channel.
        std::vector<std::vector<ErrorFigures>> figures{};
    };
    /// Of the regions or, with null, of the whole frame as one. In the same pass it appends the
    /// difference to any writer. Otherwise it reads only the regions' tiles, unless the peak is in
    /// question.
    [[nodiscard]] Findings measure(device::Device& device, const std::vector<Region>* regions,
                                   io::ImageWriter* difference) const;

private:
    const Picture& a_;
    const Picture& b_;
    bool normalize_;
    std::optional<double> range_;
    ImageFormat format_;
    std::optional<double> peak_;
    bool peakInQuestion_ = false;
};

} // namespace txs::engine
