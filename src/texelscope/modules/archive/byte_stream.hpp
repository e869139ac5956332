#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <zlib.h>

#include "io/archive/unpacker.hpp"

namespace txs::io {

/// An archive's bytes, block by block. It undoes gzip, since libarchive's own filter checks no
/// checksum, and a flipped bit would become a wrong figure.
class ByteStream {
public:
    explicit ByteStream(ArchiveBytes bytes);
    ~ByteStream();
    ByteStream(const ByteStream&) = delete;
    ByteStream& operator=(const ByteStream&) = delete;

    [[nodiscard]] bool startsWith(std::string_view signature) const;
    /// Valid until the next call. Empty at the end.
    std::span<const std::uint8_t> next();
    /// If not, it can seek.
    [[nodiscard]] bool gzipped() const { return gzip_.has_value(); }
    /// The gzip stream stopped before its end.
    [[nodiscard]] bool cut() const { return cut_; }

    [[nodiscard]] const ArchiveBytes& stored() const { return bytes_; }
    [[nodiscard]] std::uint64_t size() const { return bytes_.size; }
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    /// No further than the end.
    void seek(std::uint64_t offset);

private:
    std::span<std::uint8_t> nextStored();
    [[nodiscard]] bool holds(std::uint64_t offset, std::string_view signature) const;

    ArchiveBytes bytes_;
    std::uint64_t offset_ = 0;
    std::vector<std::uint8_t> stored_;
    std::vector<std::uint8_t> inflated_;
    std::optional<z_stream> gzip_;
    bool ended_ = false;
    bool cut_ = false;
};

} // namespace txs::io
