// The commonest resize, in one pass with no table.

#include "cpu/dispatch.hpp"
#include "cpu/resize_kernels.hpp"
#define HWY_TARGET_INCLUDE "cpu/halving_kernels.cpp"
#include <hwy/foreach_target.h>

#include "cpu/byte_blocks.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

/// Halves two rows, as far as whole vectors reach.
template <typename T> class PairMeans {
public:
    explicit PairMeans(std::size_t pixel)
        : pixel_(pixel), pairs_(std::max<std::size_t>(blockBytes / 2 / pixel, 1)) {
        std::fill_n(lefts_, blockBytes, std::uint8_t{0x80});
        std::fill_n(rights_, blockBytes, std::uint8_t{0x80});
        for (std::size_t byte = 0; !isFloat<T> && byte < std::min(pairs_ * pixel, blockBytes / 2);
             ++byte) {
            const std::size_t widened = byte / sizeof(T) * 2 * sizeof(T) + byte % sizeof(T);
            lefts_[widened] = static_cast<std::uint8_t>(byte + byte / pixel * pixel);
            rights_[widened] = static_cast<std::uint8_t>(lefts_[widened] + pixel);
            packed_[byte] = static_cast<std::uint8_t>(widened);
        }
    }

    /// Gives how many bytes of the output it has done.
    std::size_t operator()(const std::byte* top, std::size_t stride, std::byte* into,
                           std::size_t bytes) const {
        const std::size_t pixel = pixel_;
        const std::size_t step = pairs_ * pixel;
        std::size_t from[blocksInVector];
        std::size_t to[blocksInVector];
        for (std::size_t block = 0; block < blocksInVector; ++block) {
            to[block] = block * step;
            from[block] = 2 * block * step;
        }
        const auto lefts = hn::LoadDup128(Tag<std::uint8_t>(), lefts_);
        const auto rights = hn::LoadDup128(Tag<std::uint8_t>(), rights_);
        const auto packed = hn::LoadDup128(Tag<std::uint8_t>(), packed_);
        std::size_t done = 0;
        while (done + sizeof(Floats) <= bytes) {
            const std::byte* upper = top + 2 * done;
            prefetch(upper, 2 * stride);
            prefetch(upper, 3 * stride);
            if constexpr (isFloat<T>) {
                const auto column = [&](const auto& read) HWY_ATTR {
                    return as<float>(read(upper)) * all(0.25F) +
                           as<float>(read(upper + stride)) * all(0.25F);
                };
                if (pixel == sizeof(T)) {
                    const Floats first = column([](const std::byte* at) HWY_ATTR {
                        return load(reinterpret_cast<const float*>(at));
                    });
                    const Floats second = column([](const std::byte* at) HWY_ATTR {
                        return load(reinterpret_cast<const float*>(at) + lanes<float>);
                    });
                    store(hn::ConcatEven(Tag<float>(), second, first) +
                              hn::ConcatOdd(Tag<float>(), second, first),
                          reinterpret_cast<float*>(into + done));
                    done += sizeof(Floats);
                    continue;
                }
                const Floats left =
                    column([&](const std::byte* at) HWY_ATTR { return loadBlocks(at, from); });
                const Floats right = column([&](const std::byte* at)
                                                HWY_ATTR { return loadBlocks(at + pixel, from); });
                storeBlocks(as<std::uint8_t>(left + right), into + done, to);
            } else {
                using Wide = hwy::MakeWide<T>;
                const bool dense = 2 * step == blockBytes;
                const auto pairs = [&](const std::byte* at) HWY_ATTR {
                    const auto blocks = dense ? load(reinterpret_cast<const std::uint8_t*>(at))
                                              : loadBlocks(at, from);
                    return as<Wide>(hn::TableLookupBytesOr0(blocks, lefts)) +
                           as<Wide>(hn::TableLookupBytesOr0(blocks, rights));
                };
                const Vec<Wide> sum = pairs(upper) + pairs(upper + stride);
                const Vec<Wide> mean =
                    hn::ShiftRight<2>(sum + all<Wide>(1) + (hn::ShiftRight<2>(sum) & all<Wide>(1)));
                storeBlocks<blockBytes / 2>(hn::TableLookupBytes(as<std::uint8_t>(mean), packed),
                                            into + done, to);
            }
            done += blocksInVector * step;
        }
        return done;
    }

private:
    std::size_t pixel_;
    /// In one block.
    std::size_t pairs_;
    std::uint8_t lefts_[blockBytes];
    std::uint8_t rights_[blockBytes];
    std::uint8_t packed_[blockBytes] = {};
};

template <typename T>
void halve(std::span<const cpu::Patch> inputs, const Rect& area, MutableImageView output) {
    const ImageView input =
        inputs.front().at({2 * area.x, 2 * area.y, 2 * area.width, 2 * area.height});
    const PairMeans<T> means(output.format.pixelBytes());
    const std::size_t bytes = output.format.rowBytes();
    // The end of a row is done on a copy, which has room for whole vectors.
    constexpr std::size_t room = 2 * sizeof(Floats);
    alignas(float) std::byte ends[4 * room] = {};
    alignas(float) std::byte last[room];
    for (int y = 0; y < area.height; ++y) {
        const std::size_t done = means(input.row(2 * y), input.stride, output.row(y), bytes);
        if (const std::size_t rest = bytes - done; rest > 0) {
            std::memcpy(ends, input.row(2 * y) + 2 * done, 2 * rest);
            std::memcpy(ends + 2 * room, input.row(2 * y + 1) + 2 * done, 2 * rest);
            means(ends, 2 * room, last, rest + sizeof(Floats) - 1);
            std::memcpy(output.row(y) + done, last, rest);
        }
    }
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

AreaKernel halvingKernel(SampleType type) {
    return TXS_DISPATCH_FOR(type, halve);
}

} // namespace txs::cpu
#endif
