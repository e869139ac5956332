#include "io/regions/label_studio/brush.hpp"

#include <algorithm>
#include <array>

namespace txs::io::region_io {
namespace {

[[noreturn]] void failBrush() {
    throw Error("its brush mask is damaged, or not of its image's size; export the file again");
}

/// From the high bit of each byte down.
class BrushBits {
public:
    explicit BrushBits(JsonValue bytes) : bytes_(bytes) {}

    std::int64_t take(std::int64_t count) {
        for (; held_ < count; held_ += 8) {
            if (next_ == bytes_.size()) {
                failBrush();
            }
            bits_ = bits_ << 8 | (static_cast<std::uint64_t>(bytes_[next_++].integer()) & 0xFF);
        }
        held_ -= count;
        return static_cast<std::int64_t>(bits_ >> held_ & ((std::uint64_t{1} << count) - 1));
    }

private:
    JsonValue bytes_;
    std::size_t next_ = 0;
    std::uint64_t bits_ = 0;
    std::int64_t held_ = 0;
};

} // namespace

// A header gives the number of samples, their width in bits, and four widths for a run's length.
// Each run then says whether it repeats one sample or lists them all, and which width its length
// has.
SpanMask brushPixels(JsonValue bytes, Size size, ImageDrafts& limits) {
    checkVertex({1.0 * size.width, 1.0 * size.height});
    BrushBits bits(bytes);
    const std::int64_t samples = bits.take(32);
    const std::int64_t sampleBits = bits.take(5) + 1;
    std::array<std::int64_t, 4> lengthBits{};
    std::ranges::generate(lengthBits, [&] { return bits.take(4) + 1; });
    if (samples != 4 * size.area()) {
        failBrush();
    }
    SpanMask mask;
    // Pixel n has its alpha in sample 4n + 3.
    const auto cover = [&](std::int64_t from, std::int64_t to) {
        for (std::int64_t at = from / 4; at < to / 4;) {
            const auto y = static_cast<int>(at / size.width);
            const auto x = static_cast<int>(at % size.width);
            const auto end = static_cast<int>(std::min<std::int64_t>(x + to / 4 - at, size.width));
            if (mask.spans.empty() || mask.spans.back().y != y || mask.spans.back().end != x) {
                limits.charge(2);
                mask.spans.push_back({y, x, end});
            }
            mask.spans.back().end = end;
            at += end - x;
        }
    };
    for (std::int64_t at = 0; at < samples;) {
        const bool repeats = bits.take(1) != 0;
        const std::int64_t length =
            bits.take(lengthBits.at(static_cast<std::size_t>(bits.take(2))));
        for (const std::int64_t end = std::min(at + length + 1, samples); at < end;) {
            const std::int64_t next = repeats ? end : at + 1;
            if (bits.take(sampleBits) != 0) {
                cover(at, next);
            }
            at = next;
        }
    }
    return mask;
}

} // namespace txs::io::region_io
