#pragma once

#include <string>

#include "engine/picture/picture.hpp"
#include "io/image/image_writer.hpp"

// How what is known of an input goes with its frames into an image file.

namespace txs::engine {

/// What the file at `output` is to say of itself. A notice tells of what it cannot hold.
Metadata metadataToSave(const std::string& input, const io::ImageInfo& info,
                        const std::string& output, Notices& notices);

/// For writing all of this file's frames.
io::FrameSource frameSourceOf(const io::ImageFile& file, const io::ReadOptions& options);

/// A result's pixels, with the missing ones marked as far as the file at `output` allows. If any
/// are, the view is of `scratch`, where they may lie already.
ImageView withMissingMarked(const Picture& from, const std::string& output, Image& scratch,
                            Notices& notices);

} // namespace txs::engine
