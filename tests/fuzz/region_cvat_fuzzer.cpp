// CVAT's XML, for images and for video.

#include <cstdint>

#include "region_fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (bytes.starts_with('<')) {
        txs::fuzz::useRegionFile(std::string(bytes));
    }
    return 0;
}
