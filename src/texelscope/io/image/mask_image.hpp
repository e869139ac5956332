#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/span_mask.hpp"
#include "io/image/image_file.hpp"

/// What a picture of a mask or of labels means. docs/region-files.md has the rules.
namespace txs::io {

/// The pixels that a frame holds, as a mask.
SpanMask readMaskFrame(ImageFile& file, std::size_t frame);

struct Label {
    /// The whole number, in full, or a colour as "#rrggbb".
    std::string name;
    std::optional<std::uint32_t> color;
    SpanMask pixels;
};

/// In rising order, without the background. `charge` is called for each run of pixels. Throws
/// Error.
std::vector<Label> readLabelFrame(ImageFile& file, std::size_t frame,
                                  const std::function<void()>& charge);

} // namespace txs::io
