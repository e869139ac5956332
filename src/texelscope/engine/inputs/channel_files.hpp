#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "io/image/image_file.hpp"

// --channel-files: one image from the files whose paths differ only in some words.

namespace txs::engine {

/// The files of this one's image, in the order of the words. None if its path has no word. Throws
/// FileError if one is missing, or the words fit in two ways.
std::vector<std::string> channelFilesOf(const std::string& path,
                                        const std::vector<std::string>& words);

FileError noChannelWord(const std::string& path, const std::vector<std::string>& words);

/// Those of the options' words as one image, whose channels are named by them. Throws FileError.
std::unique_ptr<io::ImageFile> openChannelFiles(const std::string& path,
                                                const io::ReadOptions& options);

} // namespace txs::engine
