// Vectors as blocks of 16 bytes, within which every instruction set can shuffle bytes. Highway
// reads this once for each SIMD target, hence the guard.

#if defined(TXS_CPU_BYTE_BLOCKS) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_BYTE_BLOCKS
#undef TXS_CPU_BYTE_BLOCKS
#else
#define TXS_CPU_BYTE_BLOCKS
#endif

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

inline constexpr std::size_t blockBytes = 16;
inline constexpr std::size_t blocksInVector = lanes<std::uint8_t> / blockBytes;

using BlockTag = hn::Full128<std::uint8_t>;
using Block = hn::Vec<BlockTag>;

HWY_INLINE Block loadBlock(const void* from) {
    return hn::LoadU(BlockTag(), static_cast<const std::uint8_t*>(from));
}
HWY_INLINE void storeBlock(Block block, void* to) {
    hn::StoreU(block, BlockTag(), static_cast<std::uint8_t*>(to));
}

/// Each block from its own offset.
template <typename D = Tag<std::uint8_t>, typename Offset>
HWY_INLINE hn::Vec<D> loadBlocks(const std::byte* from, const Offset* offsets) {
    if constexpr (hn::MaxLanes(D()) == blockBytes) {
        return loadBlock(from + offsets[0]);
    } else {
        using Half = hn::Half<D>;
        return hn::Combine(D(), loadBlocks<Half>(from, offsets + hn::MaxLanes(Half()) / blockBytes),
                           loadBlocks<Half>(from, offsets));
    }
}

/// The first `Bytes` of each. In order, so a block may overwrite the end of the one before it.
template <std::size_t Bytes = blockBytes, typename D = Tag<std::uint8_t>, typename Offset>
HWY_INLINE void storeBlocks(hn::Vec<D> blocks, std::byte* to, const Offset* offsets) {
    if constexpr (hn::MaxLanes(D()) == Bytes) {
        hn::StoreU(blocks, D(), reinterpret_cast<std::uint8_t*>(to + offsets[0]));
    } else {
        using Half = hn::Half<D>;
        storeBlocks<Bytes, Half>(hn::LowerHalf(Half(), blocks), to, offsets);
        if constexpr (hn::MaxLanes(D()) > blockBytes) {
            storeBlocks<Bytes, Half>(hn::UpperHalf(Half(), blocks), to,
                                     offsets + hn::MaxLanes(Half()) / blockBytes);
        }
    }
}

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
