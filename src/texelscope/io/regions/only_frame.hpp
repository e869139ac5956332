#pragma once

#include <string>

#include "core/error.hpp"
#include "io/image/image_file.hpp"

namespace txs::io::region_io {

/// Regions serve every frame, so a stack of masks would be measured wrongly by its first.
inline void requireOneFrame(const ImageFile& file) {
    if (file.info().frames != 1) {
        throw Error("it has " + std::to_string(file.info().frames) +
                    " frames, and a mask or label image has one; save the frame that you want");
    }
}

} // namespace txs::io::region_io
