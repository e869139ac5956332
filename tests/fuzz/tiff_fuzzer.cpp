// TIFF directories, each dialect's description and tags, and EXIF, which is a TIFF directory too.
#include <cstdint>

#include "io/image/orientation.hpp"
#include "read_image.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    const int orientation = txs::io::exifOrientation(input);
    txs::fuzz::require(orientation >= 1 && orientation <= 8);
    if (input.starts_with("II") || input.starts_with("MM")) {
        txs::fuzz::readImage(input);
    }
    return 0;
}
