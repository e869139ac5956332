#pragma once

#include <memory>
#include <string>

#include "io/image/image_file.hpp"

namespace txs::io {

/// The file, with the options' `frames` and `difference` applied. `name` is for messages.
std::unique_ptr<ImageFile> withChosenFrames(std::unique_ptr<ImageFile> file,
                                            const std::string& name, const ReadOptions& options);

} // namespace txs::io
