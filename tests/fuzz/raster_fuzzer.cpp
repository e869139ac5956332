// Format recognition, .npy, PNM, PFM, BMP, TGA, HDR, OpenEXR, GIF, WebP and JPEG.
#include <array>
#include <cstdint>

#include "read_image.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    txs::fuzz::readImage(input);
    if (input.starts_with("\x93NUMPY")) {
        constexpr std::array orders{"WH", "CHW", "HWN", "HNW", "NCHW", "CNWH", "TZHW", "TCZHW"};
        txs::fuzz::readImage(input, orders[data[size - 1] % orders.size()]);
    }
    return 0;
}
