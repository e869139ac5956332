// Vector helpers for rows of cpu/padded_rows.hpp. Highway reads this once for each SIMD target.

#if defined(TXS_CPU_ROW_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_ROW_VECTORS
#undef TXS_CPU_ROW_VECTORS
#else
#define TXS_CPU_ROW_VECTORS
#endif

#include "cpu/padded_rows.hpp"
#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

/// Calls `work(first)` for blocks of that many samples. The last overlaps the one before it.
template <std::size_t Block, typename Work>
HWY_INLINE void forEachBlock(std::size_t samples, const Work& work) {
    static_assert(Block <= cpu::leastSamples);
    const std::size_t last = std::max(samples, Block) - Block;
    for (std::size_t i = 0; i < samples; i += Block) {
        work(std::min(i, last));
    }
}

/// As many samples as a vector holds of the wider type.
template <typename Wide, typename T> HWY_INLINE Vec<Wide> loadWidened(const T* from) {
    return hn::PromoteTo(Tag<Wide>(), hn::LoadU(hn::Rebind<T, Tag<Wide>>(), from));
}

/// Clamps signed lanes to the narrower type.
template <typename T, typename V> HWY_INLINE void storeNarrowed(V values, T* to) {
    const hn::Rebind<T, hn::DFromV<V>> narrow;
    hn::StoreU(hn::DemoteTo(narrow, values), narrow, to);
}

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
