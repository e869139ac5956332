// Bytes are counted for each column, in 16 groups of 16 levels, after Perreault and Hébert. Wider
// samples are sorted, a block at a time, into 256 levels of equal size. The counts then give the
// median's level and its place there, and a search of that level's few members gives the sample.

#include "filters/median_counts.hpp"

#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/tally.hpp"
#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "filters/median_counts.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

using Byte = std::uint8_t;
using SixteenBytes = hn::FixedTag<Byte, 16>;

/// For each of sixteen bins, how many samples lie in those below it.
struct Counts {
    using Part = hn::CappedTag<std::int16_t, 16>;
    static constexpr std::size_t width = hn::MaxLanes(Part());
    hn::Vec<Part> parts[16 / width];

    template <typename Change> HWY_INLINE void each(const Change& change) {
        change(parts[0], std::size_t{0});
        if constexpr (width < 16) {
            change(parts[1], width);
        }
    }
    static HWY_INLINE hn::Vec<Part> widened(const Byte* column) {
        return hn::PromoteTo(Part(), hn::LoadU(hn::Rebind<Byte, Part>(), column));
    }
    HWY_INLINE void slide(const Byte* entering, const Byte* leaving) {
        each([=](auto& part, std::size_t at)
                 HWY_ATTR { part = part + (widened(entering + at) - widened(leaving + at)); });
    }
    /// Of that many columns. Each `inByte` of them can be added as bytes.
    HWY_INLINE void sum(const Byte* columns, std::size_t count, std::size_t inByte) {
        each([](auto& part, std::size_t) HWY_ATTR { part = hn::Zero(Part()); });
        const auto at = [=](std::size_t x)
                            HWY_ATTR { return hn::Load(SixteenBytes(), columns + 16 * x); };
        for (std::size_t x = 0; x < count;) {
            auto bytes = hn::Zero(SixteenBytes());
            const std::size_t end = std::min(x + inByte, count);
            for (; x + 2 < end; x += 3) {
                bytes = bytes + (at(x) + at(x + 1) + at(x + 2));
            }
            for (; x < end; ++x) {
                bytes = bytes + at(x);
            }
            alignas(16) Byte sums[16];
            hn::Store(bytes, SixteenBytes(), sums);
            each([&](auto& part, std::size_t i) HWY_ATTR { part = part + widened(sums + i); });
        }
    }
    /// The bin of the sample with a rank, from 0. Ranks are kept as their complements. `ranks` gets
    /// the sample's rank within each bin, so reading that can wait until the store is done.
    HWY_INLINE unsigned find(std::int16_t notRank, std::int16_t* ranks) {
        std::size_t bytesBelow = 0;
        each([&](auto& part, std::size_t at) HWY_ATTR {
            // Counts may pass 2^15, but not their distance from the middle one.
            const auto excess = part + hn::Set(Part(), notRank);
            hn::Store(excess, Part(), ranks + at);
            const hn::Repartition<Byte, Part> bytes;
            bytesBelow += hn::CountTrue(
                bytes, hn::MaskFromVec(hn::BitCast(bytes, hn::BroadcastSignBit(excess))));
        });
        return static_cast<unsigned>(bytesBelow / 2 - 1);
    }
};

/// The counts of each column of a strip, over the rows of a window.
class Columns {
public:
    Columns(std::size_t outputs, std::size_t side)
        : outputs_(outputs), side_(side), counts_(17, 16 * (outputs + side)),
          ranks_(1, 32 * outputs) {
        std::memset(counts_.at(), 0, 17 * counts_.stride());
    }

    /// Each level is `step` bytes after the last. With a null `leaving`, a row is only added.
    void slide(const Byte* entering, const Byte* leaving, std::size_t step) const {
        alignas(64) static constexpr auto above = [] {
            std::array<Byte, 256> ones{};
            for (std::size_t i = 0; i < 256; ++i) {
                ones[i] = i % 16 > i / 16 ? 1 : 0;
            }
            return ones;
        }();
        const SixteenBytes tag;
        const auto from = [=](std::size_t high)
                              HWY_ATTR { return hn::Load(tag, above.data() + (high & 0xF0)); };
        const std::size_t sixteenth = counts_.stride() / 16;
        const std::size_t toGroups = 16 * counts_.stride();
        Byte* column = counts_.at<Byte>();
        const Byte* end = column + 16 * (outputs_ + side_ - 1);
        for (std::size_t i = 0; column < end; column += 16, i += step) {
            const std::size_t in = entering[i];
            const std::size_t out = leaving != nullptr ? leaving[i] : 0;
            auto group = hn::Load(tag, column + toGroups) + from(in);
            Byte* gains = column + (in & 0xF0) * sixteenth;
            hn::Store(hn::Load(tag, gains) + from(in << 4), tag, gains);
            if (leaving != nullptr) {
                group = group - from(out);
                Byte* loses = column + (out & 0xF0) * sixteenth;
                hn::Store(hn::Load(tag, loses) - from(out << 4), tag, loses);
            }
            hn::Store(group, tag, column + toGroups);
        }
    }

    /// After `medians`: which of the samples at its level a median is, from 0.
    [[nodiscard]] unsigned placeOf(int x, Byte level) const {
        return static_cast<unsigned>(~ranks_.at<std::int16_t>()[16 * x + level % 16]);
    }

    void medians(Byte* HWY_RESTRICT found, std::size_t step) const {
        auto* ranks = ranks_.at<std::int16_t>();
        const std::size_t side = side_;
        const std::size_t outputs = outputs_;
        const std::size_t inByte = 255 / side;
        const std::size_t stride = counts_.stride();
        const Byte* levels = counts_.at<Byte>(0);
        const Byte* groups = counts_.at<Byte>(16);
        Counts counts{};
        counts.sum(groups, side, inByte);
        const auto notMiddle = static_cast<std::int16_t>(~(side * side / 2));
        for (std::size_t x = 0; x < outputs; ++x) {
            found[x * step] = static_cast<Byte>(counts.find(notMiddle, ranks + 16 * x));
            counts.slide(groups + 16 * (x + side), groups + 16 * x);
        }
        // A narrow window is summed afresh, for less than a wrongly predicted branch costs.
        const unsigned never = side <= 9 ? 16 : 0;
        unsigned last = 16;
        for (std::size_t x = 0; x < outputs; ++x) {
            const unsigned group = found[x * step];
            const Byte* window = levels + group * stride + 16 * x;
            if (group == last) {
                counts.slide(window + 16 * (side - 1), window - 16);
            } else {
                counts.sum(window, side, inByte);
            }
            last = group | never;
            std::int16_t* own = ranks + 16 * x;
            found[x * step] = static_cast<Byte>(16 * group + counts.find(own[group], own));
        }
    }

private:
    std::size_t outputs_;
    std::size_t side_;
    /// A line for the levels of each group, and then one for the groups.
    cpu::Lines counts_;
    cpu::Lines ranks_;
};

void medianOfBytes(const cpu::Patch& input, const Rect& strip, MutableImageView output,
                   int radius) {
    const std::size_t side = 2 * static_cast<std::size_t>(radius) + 1;
    const auto channels = static_cast<std::size_t>(output.format.channels);
    const auto width = static_cast<std::size_t>(strip.width);
    const cpu::PaddedRows rows(input, strip, radius);
    const cpu::Lines lines(side + 1, rows.bytes());
    for (std::size_t channel = 0; channel < channels; ++channel) {
        const Columns columns(width, side);
        cpu::RowRing ring(side + 1);
        for (int y = -radius; y < strip.height + radius; ++y) {
            ring.push(rows.row(strip.y + y, lines.at(ring.slot())));
            const auto* const* window = reinterpret_cast<const Byte* const*>(ring.rows());
            columns.slide(window[side] + channel, y > radius ? window[0] + channel : nullptr,
                          channels);
            if (y >= radius) {
                columns.medians(output.row<Byte>(y - radius) + channel, channels);
            }
        }
    }
}

/// The place of a word's nth set bit, from 0.
HWY_INLINE unsigned nthBit(std::uint64_t bits, unsigned n) {
    static constexpr auto inByte = [] {
        std::array<std::array<Byte, 8>, 256> places{};
        for (unsigned byte = 0; byte < 256; ++byte) {
            for (unsigned left = byte, nth = 0; left != 0; left &= left - 1) {
                places[byte][nth++] = static_cast<Byte>(std::countr_zero(left));
            }
        }
        return places;
    }();
    constexpr std::uint64_t ones = 0x0101010101010101;
    std::uint64_t sums = bits - (bits >> 1 & 0x55 * ones);
    sums = (sums & 0x33 * ones) + (sums >> 2 & 0x33 * ones);
    sums = ((sums + (sums >> 4)) & 0x0F * ones) * ones;
    const auto shift = 8 * hwy::PopCount(((n * ones | 0x80 * ones) - sums) & 0x80 * ones);
    return static_cast<unsigned>(shift) +
           inByte[bits >> shift & 0xFF][n - (sums << 8 >> shift & 0xFF)];
}

/// A sample's key, above its row and its column in the block.
using Item = std::uint64_t;

/// By their keys, a byte at a time. Gives whichever array ends with them.
Item* sortItems(Item* items, Item* spare, std::size_t count, std::size_t keyBytes) {
    std::uint32_t starts[4][256] = {};
    for (std::size_t i = 0; i < count; ++i) {
        const Item item = items[i];
        ++starts[0][item >> 32 & 0xFF];
        ++starts[1][item >> 40 & 0xFF];
        if (keyBytes > 2) {
            ++starts[2][item >> 48 & 0xFF];
            ++starts[3][item >> 56];
        }
    }
    for (std::size_t digit = 0; digit < keyBytes; ++digit) {
        const std::size_t shift = 32 + 8 * digit;
        std::uint32_t* next = starts[digit];
        if (next[items[0] >> shift & 0xFF] < count) {
            std::exclusive_scan(next, next + 256, next, 0U);
            for (std::size_t i = 0; i < count; ++i) {
                const Item item = items[i];
                spare[next[item >> shift & 0xFF]++] = item;
            }
            std::swap(items, spare);
        }
    }
    return items;
}

/// One channel of a block with its margins, in order. A `Place` holds any of its coordinates.
template <typename Place> class RankedBlock {
public:
    RankedBlock(Size outputs, int radius)
        : outputs_(outputs), side_(2 * static_cast<std::size_t>(radius) + 1),
          width_(static_cast<std::size_t>(outputs.width) + side_ - 1),
          height_(static_cast<std::size_t>(outputs.height) + side_ - 1),
          members_(divideRoundingUp(width_ * height_, 256 * 64) * 64),
          items_(2, width_ * height_ * sizeof(Item)), places_(2, 256 * members_ * sizeof(Place)),
          levels_(height_, width_) {}

    [[nodiscard]] Item* unsorted() const { return items_.at<Item>(0); }

    void sort(std::size_t keyBytes) {
        const std::size_t count = width_ * height_;
        const Item* sorted = sorted_ = sortItems(unsorted(), items_.at<Item>(1), count, keyBytes);
        auto* xs = places_.at<Place>(0);
        auto* ys = places_.at<Place>(1);
        Byte* levels = levels_.at<Byte>();
        const std::size_t stride = levels_.stride();
        for (std::size_t rank = 0, level = 0; rank < count; ++level) {
            for (const std::size_t end = std::min(rank + members_, count); rank < end; ++rank) {
                const std::size_t x = sorted[rank] & 0xFFFF;
                const std::size_t y = sorted[rank] >> 16 & 0xFFFF;
                xs[rank] = static_cast<Place>(x);
                ys[rank] = static_cast<Place>(y);
                levels[y * stride + x] = static_cast<Byte>(level);
            }
        }
    }

    /// Calls `take(y, keys)` with each row's medians.
    void medians(const std::function<void(int, const std::uint32_t*)>& take) const {
        const auto outputs = static_cast<std::size_t>(outputs_.width);
        const Columns columns(outputs, side_);
        const cpu::Lines row(2, outputs * sizeof(std::uint32_t));
        for (std::size_t y = 0; y < height_; ++y) {
            columns.slide(levels_.at<Byte>(y), y >= side_ ? levels_.at<Byte>(y - side_) : nullptr,
                          1);
            if (y + 1 >= side_) {
                columns.medians(row.at<Byte>(0), 1);
                pick(y + 1 - side_, row.at<Byte>(0), columns, row.at<std::uint32_t>(1));
                take(static_cast<int>(y + 1 - side_), row.at<std::uint32_t>(1));
            }
        }
    }

private:
    void pick(std::size_t top, const Byte* levels, const Columns& columns,
              std::uint32_t* HWY_RESTRICT keys) const {
        const Place* xs = places_.at<Place>(0);
        const Place* ys = places_.at<Place>(1);
        const auto last = all(static_cast<Place>(side_ - 1));
        const auto y = all(static_cast<Place>(top));
        auto x = all(Place{0});
        for (int left = 0; left < outputs_.width; ++left, x = x + all(Place{1})) {
            unsigned nth = columns.placeOf(left, levels[left]);
            for (std::size_t first = levels[left] * members_;; first += 64) {
                std::uint64_t inWindow = 0;
                HWY_UNROLL(8)
                for (std::size_t i = 0; i < 64; i += lanes<Place>) {
                    const auto past = hn::SaturatedSub(load(xs + first + i) - x, last) |
                                      hn::SaturatedSub(load(ys + first + i) - y, last);
                    std::uint64_t bits = 0;
                    hn::StoreMaskBits(Tag<Place>(), past == all(Place{0}),
                                      reinterpret_cast<Byte*>(&bits));
                    inWindow |= bits << i;
                }
                const auto count = static_cast<unsigned>(hwy::PopCount(inWindow));
                if (nth < count) {
                    keys[left] =
                        static_cast<std::uint32_t>(sorted_[first + nthBit(inWindow, nth)] >> 32);
                    break;
                }
                nth -= count;
            }
        }
    }

    Size outputs_;
    std::size_t side_;
    std::size_t width_;
    std::size_t height_;
    /// Of each level.
    std::size_t members_;
    cpu::Lines items_;
    cpu::Lines places_;
    cpu::Lines levels_;
    const Item* sorted_ = nullptr;
};

template <typename T>
void listItems(const cpu::PaddedRows& rows, const Rect& padded, std::size_t channel,
               std::size_t channels, Item* items) {
    for (int y = 0; y < padded.height; ++y) {
        const T* row = reinterpret_cast<const T*>(rows.row(padded.y + y)) + channel;
        for (std::size_t x = 0; std::cmp_less(x, padded.width); ++x) {
            const T sample = row[x * channels];
            const Item key = std::isnan(sample) ? 0xFFFFFFFF : sortKey(sample);
            *items++ = key << 32 | static_cast<Item>(y) << 16 | x;
        }
    }
}

template <typename T>
void writeKeys(const std::uint32_t* keys, int count, std::size_t channels, T* row) {
    for (std::size_t x = 0; std::cmp_less(x, count); ++x) {
        row[x * channels] = fromSortKey<T>(static_cast<SampleBits<T>>(keys[x]));
    }
}

template <typename Place>
void medianOfBlock(const cpu::Patch& input, const Rect& block, MutableImageView output,
                   int radius) {
    const bool floats = output.format.type == SampleType::F32;
    const auto channels = static_cast<std::size_t>(output.format.channels);
    const cpu::PaddedRows rows(input, block, radius);
    RankedBlock<Place> ranked(block.size(), radius);
    for (std::size_t c = 0; c < channels; ++c) {
        (floats ? listItems<float> : listItems<std::uint16_t>)(rows, block.grown(radius), c,
                                                               channels, ranked.unsorted());
        ranked.sort(bytesPerSample(output.format.type));
        ranked.medians([&](int y, const std::uint32_t* keys) {
            floats ? writeKeys(keys, block.width, channels, output.row<float>(y) + c)
                   : writeKeys(keys, block.width, channels, output.row<std::uint16_t>(y) + c);
        });
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::filters {

cpu::AreaKernel medianByCounts(int radius) {
    return [radius](std::span<const cpu::Patch> inputs, const Rect& area, MutableImageView output) {
        if (output.format.type == SampleType::U8) {
            cpu::forEachStrip(area, output, std::max(512, 8 * radius),
                              [&](const Rect& strip, MutableImageView part) {
                                  TXS_DISPATCH(medianOfBytes)(inputs.front(), strip, part, radius);
                              });
            return;
        }
        // A larger block has less margin to sort, and more members of a level to search.
        const int side = radius <= 24 ? 128 : radius <= 72 ? 256 : 512;
        const auto run = side <= 256 ? TXS_DISPATCH(medianOfBlock<std::uint8_t>)
                                     : TXS_DISPATCH(medianOfBlock<std::uint16_t>);
        const auto evenly = [most = side - 2 * radius](int length) {
            return divideRoundingUp(length, divideRoundingUp(length, most));
        };
        const Size block{evenly(area.width), evenly(area.height)};
        for (int y = 0; y < area.height; y += block.height) {
            for (int x = 0; x < area.width; x += block.width) {
                const Rect part =
                    intersect({x, y, block.width, block.height}, Rect::of(area.size()));
                run(inputs.front(), part.moved(area.x, area.y), output.crop(part), radius);
            }
        }
    };
}

std::vector<ShaderPass> medianPasses(SampleType type, int radius) {
    // At worst, a run's loops turn this often for a window, and for a search of the counts.
    constexpr int mostTurns = 64000;
    constexpr int search = 260;
    const int side = 2 * radius + 1;
    const int window = (side + 1) * (side + 2) + search;
    std::vector<ShaderPass> passes;
    for (int shift = 8 * static_cast<int>(bytesPerSample(type)) - 8; shift >= 0; shift -= 8) {
        const bool first = passes.empty();
        const int longest =
            first ? (mostTurns - window) / (side + 4 + search) : mostTurns / (window + search);
        const int length = std::min(longest, std::max(32, 2 * side));
        passes.push_back({.file = "filter/median_counts.glsl",
                          .entry = "byteRun",
                          .constants = {shift, first ? 0 : 1},
                          .run = {1, length},
                          .taps = first ? 2 * side + window / length : window,
                          .type = SampleType::U32,
                          .area = [](const Rect& output) { return output; }});
    }
    return passes;
}

} // namespace txs::filters
#endif
