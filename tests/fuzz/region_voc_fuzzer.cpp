// Pascal VOC's XML.

#include <cstdint>

#include "region_fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (bytes.find("<annotation>") != std::string_view::npos) {
        txs::fuzz::useRegionFile(std::string(bytes));
    }
    return 0;
}
