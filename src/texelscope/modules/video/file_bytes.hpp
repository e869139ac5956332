#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "io/bytes.hpp"
#include "io/video/codecs.hpp"

namespace txs::io::video {

/// Serves small reads of a video, mostly in rising order.
class FileBytes {
public:
    explicit FileBytes(const VideoInput& input) : input_(input) {}

    [[nodiscard]] std::uint64_t size() const { return input_.size; }

    /// Fewer where the file ends. Valid until the next call.
    std::string_view at(std::uint64_t offset, std::uint64_t count) {
        if (offset >= size()) {
            return {};
        }
        count = std::min(count, size() - offset);
        if (offset < start_ || offset + count > start_ + block_.size()) {
            constexpr std::uint64_t leastBytes = 16 << 10;
            block_.resize(std::min(std::max(count, leastBytes), size() - offset));
            start_ = offset;
            input_.read(offset, block_.size(), block_.data());
        }
        return std::string_view(block_).substr(offset - start_, count);
    }

    /// A number, or 0 where the file ends before it does.
    std::uint64_t big(std::uint64_t offset, std::size_t count) {
        return number(offset, count, std::endian::big);
    }
    std::uint64_t little(std::uint64_t offset, std::size_t count) {
        return number(offset, count, std::endian::little);
    }

private:
    std::uint64_t number(std::uint64_t offset, std::size_t count, std::endian order) {
        const std::string_view bytes = at(offset, count);
        return bytes.size() == count ? loadUnsigned(bytes.data(), count, order) : 0;
    }

    const VideoInput& input_;
    std::string block_;
    std::uint64_t start_ = 0;
};

} // namespace txs::io::video
