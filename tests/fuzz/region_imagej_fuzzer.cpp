// ImageJ's ROIs, alone and in zip archives.

#include <cstdint>

#include "region_fuzzing.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view bytes(reinterpret_cast<const char*>(data), size);
    if (bytes.starts_with("Iout") || bytes.starts_with("PK")) {
        txs::fuzz::useRegionFile(std::string(bytes));
    }
    return 0;
}
