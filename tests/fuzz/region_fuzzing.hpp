#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "io/regions/region_file.hpp"

namespace txs::fuzz {

/// Reads the bytes as a region file and uses the result. Only a FileError of one line may come out.
inline void useRegionFile(std::string bytes) {
    constexpr Size size{64, 48};
    try {
        const auto source = io::openRegionBytes(std::move(bytes), "fuzz", {.rescale = true});
        const std::vector<io::RegionTarget> images =
            source->isPerImage() ? source->images() : std::vector<io::RegionTarget>();
        // The whole file, and then two frames of a video.
        for (const std::size_t frame : {0U, 1U, 5U}) {
            const auto set = source->regionsFor(
                {images.empty() ? "1.png" : images[0].imagePath, size, frame, 2 * frame});
            for (const Region& region : set->regions) {
                rasterize(region, Rect::of(size));
            }
        }
    } catch (const FileError& error) {
        if (std::string_view(error.what()).find('\n') != std::string_view::npos) {
            std::abort();
        }
    }
}

} // namespace txs::fuzz
