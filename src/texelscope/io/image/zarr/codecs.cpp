#include "io/image/zarr/codecs.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include <fmt/core.h>
#include <zstd.h>

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/deflated.hpp"
#include "io/module.hpp"

namespace txs::io {
namespace {

constexpr std::size_t crcBytes = 4;

std::uint32_t crc32c(std::string_view bytes) {
    static constexpr auto table = [] {
        std::array<std::uint32_t, 256> entries{};
        for (std::uint32_t byte = 0; byte < entries.size(); ++byte) {
            entries[byte] = byte;
            for (int bit = 0; bit < 8; ++bit) {
                entries[byte] = entries[byte] >> 1U ^ (entries[byte] & 1U) * 0x82f63b78U;
            }
        }
        return entries;
    }();
    std::uint32_t crc = ~0U;
    for (const char byte : bytes) {
        crc = crc >> 8U ^ table[(crc ^ static_cast<std::uint8_t>(byte)) & 255U];
    }
    return ~crc;
}

void requireDecoded(bool decoded) {
    if (!decoded) {
        failDamaged("it does not decode to the size of a chunk");
    }
}

Buffer withoutChecksum(std::string_view coded) {
    requireDecoded(coded.size() >= crcBytes);
    const std::string_view content = coded.substr(0, coded.size() - crcBytes);
    if (crc32c(content) !=
        loadUnsigned(coded.data() + content.size(), crcBytes, std::endian::little)) {
        failDamaged("its checksum is wrong");
    }
    return Buffer::copyOf(content);
}

Buffer unpackBlosc(std::string_view coded, std::size_t bytes) try {
    static const auto* const blosc =
        static_cast<const BloscModule*>(loadModule("blosc", "Blosc's library"));
    requireDecoded(blosc->decodedSize(coded) == bytes);
    requirePlausible(bytes, coded.size());
    Buffer plain(bytes);
    requireDecoded(blosc->decode(coded, plain.data(), bytes));
    return plain;
} catch (const Error& error) {
    throw BadImage(error.what());
}

Buffer unpackZstd(std::string_view coded, std::size_t bytes) {
    requirePlausible(bytes, coded.size());
    thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(
        ZSTD_createDCtx(), ZSTD_freeDCtx);
    if (!context) {
        throw std::bad_alloc();
    }
    Buffer plain(bytes);
    requireDecoded(ZSTD_decompressDCtx(context.get(), plain.data(), bytes, coded.data(),
                                       coded.size()) == bytes);
    return plain;
}

Buffer unpackDeflate(std::string_view coded, std::size_t bytes, bool gzip) {
    requirePlausible(bytes, coded.size(), bestDeflateRatio);
    Buffer plain(bytes);
    requireDecoded(inflateInto(coded, plain.data(), bytes, gzip) == bytes);
    return plain;
}

} // namespace

ZarrCodec zarrCodecNamed(std::string_view name) {
    // In the order of ZarrCodec.
    constexpr std::array<std::string_view, 5> names{"blosc", "zstd", "gzip", "zlib", "crc32c"};
    constexpr std::string_view wrapper = "numcodecs.";
    const auto* found =
        std::ranges::find(names, name.substr(name.starts_with(wrapper) ? wrapper.size() : 0));
    if (found == names.end()) {
        throw BadImage(
            fmt::format("the Zarr codec '{}' is not supported; save it with Blosc, zstd or gzip",
                        printableExcerpt(name)));
    }
    return static_cast<ZarrCodec>(found - names.begin());
}

Buffer decodeZarrBytes(Buffer coded, std::span<const ZarrCodec> codecs, std::size_t bytes) {
    for (; !codecs.empty(); codecs = codecs.first(codecs.size() - 1)) {
        // Only checksums lie within the one compressor.
        const std::size_t size = bytes + crcBytes * (codecs.size() - 1);
        const ZarrCodec codec = codecs.back();
        coded = codec == ZarrCodec::Crc32c  ? withoutChecksum(coded.view())
                : codec == ZarrCodec::Blosc ? unpackBlosc(coded.view(), size)
                : codec == ZarrCodec::Zstd
                    ? unpackZstd(coded.view(), size)
                    : unpackDeflate(coded.view(), size, codec == ZarrCodec::Gzip);
    }
    requireDecoded(coded.size() == bytes);
    return coded;
}

} // namespace txs::io
