#pragma once

#include <cstddef>
#include <optional>

#include "io/image/image_file.hpp"

namespace txs::document {

/// A frame's place on the named axes of its series.
struct Axes {
    /// The series' first frame.
    std::size_t first = 0;
    std::size_t depth = 1;
    std::size_t timePoints = 1;
    std::size_t z = 0;
    std::size_t t = 0;

    /// Nothing if the frames have no named axes.
    static std::optional<Axes> of(const io::ImageInfo& info, std::size_t frame) {
        const io::ImageInfo::SeriesPlace series = info.seriesOf(frame);
        const std::size_t slices = series.metadata.depth;
        if (slices == 0 || series.frame >= series.frames) {
            return std::nullopt;
        }
        return Axes{frame - series.frame, slices, series.frames / slices, series.frame % slices,
                    series.frame / slices};
    }

    [[nodiscard]] std::size_t frame() const { return first + t * depth + z; }
    /// Whether there are two axes to move along.
    [[nodiscard]] bool both() const { return depth > 1 && timePoints > 1; }
};

} // namespace txs::document
