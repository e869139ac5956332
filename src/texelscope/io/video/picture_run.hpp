#pragma once

#include <memory>

#include "io/image/format.hpp"

namespace txs::io {

/// PNGs or JPEGs that follow one another, as in a pipe, are the frames of a stack. Anything else is
/// opened as `format` opens it.
std::unique_ptr<ImageFile> openPictureRun(const FileFormat& format, InputFile&& file,
                                          const ReadOptions& options);

} // namespace txs::io
