#include "byte_stream.hpp"

#include <algorithm>
#include <new>
#include <string>

namespace txs::io {
namespace {

constexpr std::size_t blockBytes = std::size_t{64} << 10;
constexpr std::string_view gzipSignature = "\x1F\x8B";

} // namespace

ByteStream::ByteStream(ArchiveBytes bytes) : bytes_(std::move(bytes)), stored_(blockBytes) {
    if (startsWith(gzipSignature)) {
        inflated_.resize(blockBytes);
        constexpr int gzipOnly = 16;
        if (inflateInit2(&gzip_.emplace(), MAX_WBITS + gzipOnly) != Z_OK) {
            throw std::bad_alloc();
        }
    }
}

ByteStream::~ByteStream() {
    if (gzip_) {
        inflateEnd(&*gzip_);
    }
}

bool ByteStream::startsWith(std::string_view signature) const {
    return holds(0, signature);
}

bool ByteStream::holds(std::uint64_t offset, std::string_view signature) const {
    std::string found(std::min<std::uint64_t>(signature.size(), size() - offset), '\0');
    bytes_.read(offset, found.size(), found.data());
    return found == signature;
}

void ByteStream::seek(std::uint64_t offset) {
    offset_ = std::min(offset, size());
}

std::span<std::uint8_t> ByteStream::nextStored() {
    const std::size_t count = std::min<std::uint64_t>(stored_.size(), size() - offset_);
    bytes_.read(offset_, count, stored_.data());
    offset_ += count;
    return {stored_.data(), count};
}

std::span<const std::uint8_t> ByteStream::next() {
    if (!gzip_) {
        return nextStored();
    }
    z_stream& gzip = *gzip_;
    gzip.next_out = inflated_.data();
    gzip.avail_out = blockBytes;
    while (gzip.avail_out == blockBytes && !ended_) {
        if (gzip.avail_in == 0) {
            const std::span<std::uint8_t> block = nextStored();
            gzip.next_in = block.data();
            gzip.avail_in = static_cast<uInt>(block.size());
        }
        const int status = inflate(&gzip, Z_NO_FLUSH);
        if (status == Z_STREAM_END) {
            // Tools that compress on several threads write one stream after another.
            ended_ = !holds(offset_ - gzip.avail_in, gzipSignature);
            inflateReset(&gzip);
        } else if (status == Z_BUF_ERROR) {
            ended_ = cut_ = true;
        } else if (status != Z_OK) {
            throw Error(std::string("the archive is damaged (gzip: ") +
                        (gzip.msg ? gzip.msg : "unknown error") +
                        "), so its earlier members may be too; copy it again");
        }
    }
    return {inflated_.data(), blockBytes - gzip.avail_out};
}

} // namespace txs::io
