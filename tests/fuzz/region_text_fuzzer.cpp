// Tables of vertices or boxes, MOT rows and YOLO labels, in any encoding.

#include <cstdint>

#include "region_fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (bytes.substr(0, 4).find_first_of("{[IP\x89") == std::string_view::npos) {
        txs::fuzz::useRegionFile(std::string(bytes));
    }
    return 0;
}
