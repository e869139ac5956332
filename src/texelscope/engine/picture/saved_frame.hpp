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

/// Whether the file at `output` marks missing samples of that type with mask pages, as no value
/// stands for them.
bool needsMaskPages(const io::ImageInfo& info, SampleType type, const std::string& output);

/// Whether a sample that is not missing has the input's nodata value, and mask pages can stand in
/// for that value in the file at `output`.
bool usesNodataValue(ImageView result, const MissingSamples& missing, const io::ImageInfo& info,
                     const std::string& output);

/// The pixels that were made of `source`, with the missing ones marked as far as a value can in the
/// file at `output`. If any are, the view is of `scratch`, where they may lie already. The caller
/// asks `usesNodataValue` of a `filtered` result.
ImageView withMissingMarked(ImageView result, const MissingSamples& missing, const Picture& source,
                            bool filtered, const std::string& output, Image& scratch,
                            Notices& notices);

} // namespace txs::engine
