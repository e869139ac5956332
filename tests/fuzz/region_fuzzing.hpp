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
        const std::vector<io::RegionTarget> images = source->images();
        const auto set = source->regionsFor({images.empty() ? "1.png" : images[0].imagePath, size});
        for (const Region& region : set->regions) {
            rasterize(region, Rect::of(size));
        }
    } catch (const FileError& error) {
        if (std::string_view(error.what()).find('\n') != std::string_view::npos) {
            std::abort();
        }
    }
}

} // namespace txs::fuzz
