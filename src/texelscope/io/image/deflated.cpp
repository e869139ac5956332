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

std::optional<std::size_t> inflateInto(std::string_view packed, void* into, std::size_t room,
                                       bool gzip) {
    thread_local std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)>
        inflater(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) {
        throw std::bad_alloc();
    }
    const auto unpack = gzip ? libdeflate_gzip_decompress : libdeflate_zlib_decompress;
    std::size_t size = 0;
    const auto status = unpack(inflater.get(), packed.data(), packed.size(), into, room, &size);
    return status == LIBDEFLATE_SUCCESS ? std::optional(size) : std::nullopt;
}

} // namespace txs::io
