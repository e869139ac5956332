#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/file.hpp"
#include "io/image/image_file.hpp"

namespace txs::io {

/// Gives the file at a path within a store, or nothing if there is none.
using ZarrStore = std::function<std::optional<InputFile>(const std::string& key)>;

/// Whether the folder is a Zarr array or an OME-Zarr image. Any other group, such as a plate, is a
/// folder of those.
bool isZarrImage(const std::string& folder);

/// A group that is no image stands for its member "0", as bioformats2raw's do. Nothing if the
/// folder has neither. Throws BadImage.
std::unique_ptr<ImageFile> openZarr(const std::string& folder, const ReadOptions& options);
std::unique_ptr<ImageFile> openZarr(const std::string& name, const ZarrStore& store,
                                    const ReadOptions& options);

} // namespace txs::io
