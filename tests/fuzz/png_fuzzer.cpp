// Checksums stop nearly every mutation at the door. So each input is also read as a draft, whose
// IDAT chunks are not yet compressed and whose checksums are filled in here.
#include <cstdint>

#include <libdeflate.h>

#include "io/bytes.hpp"
#include "read_image.hpp"

namespace {

using txs::io::appendUnsigned;

std::string storedZlibStream(std::string_view data) {
    std::string stream = "\x78\x01\x01";
    appendUnsigned(stream, data.size(), 2, std::endian::little);
    appendUnsigned(stream, ~data.size(), 2, std::endian::little);
    stream += data;
    appendUnsigned(stream, libdeflate_adler32(1, data.data(), data.size()), 4, std::endian::big);
    return stream;
}

std::string finishedPng(std::string_view draft) {
    std::string png = "\x89PNG\r\n\x1A\n";
    for (std::size_t at = png.size(); at + 8 <= draft.size();) {
        const std::size_t length = txs::io::loadUnsigned(&draft[at], 4, std::endian::big);
        const std::string_view data = draft.substr(at + 8, length);
        std::string chunk(draft.substr(at + 4, 4));
        chunk += chunk == "IDAT" ? storedZlibStream(data) : std::string(data);
        appendUnsigned(png, chunk.size() - 4, 4, std::endian::big);
        png += chunk;
        appendUnsigned(png, libdeflate_crc32(0, chunk.data(), chunk.size()), 4, std::endian::big);
        at += 12 + length;
    }
    return png;
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view input(reinterpret_cast<const char*>(data), size);
    if (input.starts_with("\x89PNG")) {
        txs::fuzz::readImage(input);
    }
    txs::fuzz::readImage(finishedPng(input));
    return 0;
}
