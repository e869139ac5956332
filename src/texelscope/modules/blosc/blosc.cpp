#include <blosc.h>

#include "io/image/zarr/codecs.hpp"

namespace {

std::size_t decodedSize(std::string_view coded) {
    std::size_t bytes = 0;
    return blosc_cbuffer_validate(coded.data(), coded.size(), &bytes) == 0 ? bytes : 0;
}

bool decode(std::string_view coded, void* into, std::size_t bytes) {
    // With a context of its own it takes no lock, and starts no thread.
    const int made = blosc_decompress_ctx(coded.data(), into, bytes, 1);
    return made > 0 && static_cast<std::size_t>(made) == bytes;
}

} // namespace

extern "C" [[gnu::visibility("default")]] const void* texelscopeModule() {
    static const txs::io::BloscModule module{decodedSize, decode};
    return &module;
}
