// Vector helpers for the kernels. Highway reads this once for each SIMD target, hence the guard.

#if defined(TXS_CPU_VECTORS) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_VECTORS
#undef TXS_CPU_VECTORS
#else
#define TXS_CPU_VECTORS
#endif

#include <algorithm>
#include <cstring>
#include <limits>
#include <vector>

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include "cpu/prefetch.hpp"
#include "cpu/step.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using cpu::prefetch;
using cpu::streamLead;

template <typename T> using Tag = hn::ScalableTag<T>;
template <typename T> using Vec = hn::Vec<Tag<T>>;
template <typename T> using Mask = hn::Mask<Tag<T>>;
using Floats = Vec<float>;

template <typename T> inline constexpr std::size_t lanes = HWY_LANES(T);
template <typename T> inline constexpr bool isFloat = std::is_same_v<T, float>;
template <typename T> inline constexpr T white = isFloat<T> ? T{1} : std::numeric_limits<T>::max();

template <typename T> HWY_INLINE Vec<T> all(T value) {
    return hn::Set(Tag<T>(), value);
}
template <typename T> HWY_INLINE Vec<T> load(const T* from) {
    return hn::LoadU(Tag<T>(), from);
}
template <typename T> HWY_INLINE void store(Vec<T> value, T* to) {
    hn::StoreU(value, Tag<T>(), to);
}
/// With `stream`, past the cache. That needs an aligned address, and a fence afterwards.
template <typename T> HWY_INLINE void store(Vec<T> value, T* to, bool stream) {
    stream ? hn::Stream(value, Tag<T>(), to) : store(value, to);
}
HWY_INLINE bool streamsOutput(const cpu::Run& run) {
    return run.bypassCache && reinterpret_cast<std::uintptr_t>(run.output) % sizeof(Floats) == 0;
}
/// The same bits, as lanes of another type.
template <typename T, typename V> HWY_INLINE Vec<T> as(V value) {
    return hn::BitCast(Tag<T>(), value);
}

/// Touches only `count` samples. The other lanes are zero.
template <typename T> HWY_INLINE Vec<T> loadFirst(const T* from, std::size_t count) {
    T buffer[lanes<T>] = {};
    std::memcpy(buffer, from, count * sizeof(T));
    return load(buffer);
}
template <typename T> HWY_INLINE void storeFirst(Vec<T> value, T* to, std::size_t count) {
    T buffer[lanes<T>];
    store(value, buffer);
    std::memcpy(to, buffer, count * sizeof(T));
}

/// Adding this to a float under 2^22 rounds it half to even, into the low bits.
inline constexpr float roundingBias = 0x1.8p23F;

HWY_INLINE Vec<std::int32_t> nearest(Floats value) {
    return as<std::int32_t>(value + all(roundingBias)) - as<std::int32_t>(all(roundingBias));
}

/// The next lanes<float> samples, in order.
template <typename T> HWY_INLINE Floats loadFloats(const T* from) {
    if constexpr (isFloat<T>) {
        return load(from);
    } else {
        const auto samples = hn::LoadU(hn::Rebind<T, Tag<float>>(), from);
        return hn::ConvertTo(Tag<float>(), hn::PromoteTo(Tag<std::int32_t>(), samples));
    }
}

/// Rounds and clamps, unless T is float. The values are under 128 times full scale, and 2^22.
template <typename T> HWY_INLINE void storeFloats(Floats value, T* to) {
    if constexpr (isFloat<T>) {
        store(value, to);
    } else {
        const hn::Rebind<T, Tag<float>> narrow;
        hn::StoreU(hn::DemoteTo(narrow, nearest(value)), narrow, to);
    }
}

/// How many samples share 32 bits. Where their order does not matter, taking one slot of every
/// word at a time widens them with no shuffle.
template <typename T> inline constexpr int slots = 4 / sizeof(T);

template <typename T, int Slot> HWY_INLINE Vec<std::int32_t> takeSlot(Vec<T> samples) {
    const auto shifted = hn::ShiftRight<Slot * 8 * int{sizeof(T)}>(as<std::uint32_t>(samples));
    return as<std::int32_t>(Slot + 1 == slots<T> ? shifted
                                                 : shifted & all<std::uint32_t>(white<T>));
}

/// Packs what `compute(std::integral_constant<int, slot>)` gives for each slot, which fits T.
template <typename T, int Slot = 0, typename Compute>
HWY_INLINE Vec<T> joinSlots(const Compute& compute) {
    const auto placed = as<T>(hn::ShiftLeft<Slot * 8 * int{sizeof(T)}>(
        as<std::uint32_t>(compute(std::integral_constant<int, Slot>()))));
    if constexpr (Slot + 1 == slots<T>) {
        return placed;
    } else {
        return placed | joinSlots<T, Slot + 1>(compute);
    }
}

/// The alpha lanes of a vector that starts at a pixel. The format has alpha.
template <typename T> HWY_INLINE Mask<T> alphaLanes(const ImageFormat& format) {
    using Bits = hwy::MakeUnsigned<T>;
    const auto last = all(static_cast<Bits>(format.channels - 1));
    return hn::RebindMask(Tag<T>(), (hn::Iota(Tag<Bits>(), 0) & last) == last);
}

/// Writes `change(vector, fetch)` for each vector of the run, in order. `fetch(samples)` loads the
/// same lanes of other samples that lie as the input's do. Alpha passes through.
template <typename T, typename Change>
HWY_FLATTEN void mapFetching(const cpu::Run& run, Change change) {
    const T* input = static_cast<const T*>(run.input);
    T* output = static_cast<T*>(run.output);
    const std::size_t count = run.pixels * static_cast<std::size_t>(run.format.channels);
    const bool hasAlpha = run.format.hasAlpha();
    const Mask<T> alpha = alphaLanes<T>(run.format);
    const bool stream = streamsOutput(run);
    const auto result = [&](const auto& fetch) HWY_ATTR {
        const Vec<T> samples = fetch(input);
        const Vec<T> changed = change(samples, fetch);
        return hasAlpha ? hn::IfThenElse(alpha, samples, changed) : changed;
    };
    const std::size_t lead = run.lead;
    std::size_t i = 0;
    for (; i + lanes<T> <= count; i += lanes<T>) {
        prefetch(input + i, lead);
        store(result([i](const T* from) HWY_ATTR { return load(from + i); }), output + i, stream);
    }
    if (const std::size_t left = count - i; left > 0) {
        storeFirst(result([=](const T* from) HWY_ATTR { return loadFirst(from + i, left); }),
                   output + i, left);
    }
}

/// Writes `change(vector)` likewise.
template <typename T, typename Change>
HWY_INLINE void mapVectors(const cpu::Run& run, Change change) {
    mapFetching<T>(run, [change](Vec<T> samples, const auto&) HWY_ATTR { return change(samples); });
}

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
