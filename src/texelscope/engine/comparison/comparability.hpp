#pragma once

#include <string>
#include <vector>

#include "core/image.hpp"
#include "core/metadata.hpp"

// What two files' headers tell of comparing them.

namespace txs::io {
struct ImageInfo;
} // namespace txs::io

namespace txs::engine {

/// Why frames of these formats cannot be compared, with what to do, or empty. It reads as the cause
/// in a message about A.
std::string whyIncomparable(const ImageFormat& a, const ImageFormat& b, const std::string& nameOfB,
                            bool normalize);

/// What may make the figures of two files mislead. Each reads as the cause in a notice about A.
std::vector<std::string> caveatsOf(const io::ImageInfo& a, const io::ImageInfo& b);

/// For each of A's channels, B's of that name. Empty unless B has the same names in another order.
std::vector<std::size_t> channelsByName(const Metadata& a, const Metadata& b);

} // namespace txs::engine
