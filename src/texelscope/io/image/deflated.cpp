#include "io/image/deflated.hpp"

#include <memory>
#include <new>

#include <libdeflate.h>

namespace txs::io {

std::string_view deflated(std::string_view bytes, Buffer& packed) {
    constexpr int fastestLevel = 1;
    thread_local std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflater(
        libdeflate_alloc_compressor(fastestLevel), libdeflate_free_compressor);
    if (!deflater) {
        throw std::bad_alloc();
    }
    packed = Buffer(libdeflate_zlib_compress_bound(deflater.get(), bytes.size()));
    return packed.view().substr(0,
                                libdeflate_zlib_compress(deflater.get(), bytes.data(), bytes.size(),
                                                         packed.data(), packed.size()));
}

} // namespace txs::io
