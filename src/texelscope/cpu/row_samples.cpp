#include "cpu/row_samples.hpp"

#include "cpu/dispatch.hpp"
#define HWY_TARGET_INCLUDE "cpu/row_samples.cpp"
#include <hwy/foreach_target.h>

#include "cpu/row_vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {
namespace {

template <typename T> void toFloats(const std::byte* row, float* floats, std::size_t samples) {
    forEachBlock<lanes<float>>(samples, [=](std::size_t i) HWY_ATTR {
        store(loadFloats(reinterpret_cast<const T*>(row) + i), floats + i);
    });
}

template <typename T> void fromFloats(const float* floats, std::byte* row, std::size_t samples) {
    forEachBlock<lanes<float>>(samples, [=](std::size_t i) HWY_ATTR {
        Floats value = load(floats + i);
        if constexpr (!isFloat<T>) {
            value = hn::Min(hn::IfThenElseZero(value > all(0.0F), value), all<float>(white<T>));
        }
        storeFloats(value, reinterpret_cast<T*>(row) + i);
    });
}

HWY_INLINE Vec<std::int32_t> flipBelowZero(Vec<std::int32_t> bits) {
    return bits ^ (hn::BroadcastSignBit(bits) & all(0x7FFFFFFF));
}

void toKeys(const std::byte* row, std::byte* keys, std::size_t samples, std::int32_t nanKey) {
    forEachBlock<lanes<float>>(samples, [=](std::size_t i) HWY_ATTR {
        const Floats value = load(reinterpret_cast<const float*>(row) + i);
        store(hn::IfThenElse(hn::RebindMask(Tag<std::int32_t>(), hn::IsNaN(value)), all(nanKey),
                             flipBelowZero(as<std::int32_t>(value))),
              reinterpret_cast<std::int32_t*>(keys) + i);
    });
}

void fromKeys(const std::byte* keys, std::byte* row, std::size_t samples) {
    forEachBlock<lanes<float>>(samples, [=](std::size_t i) HWY_ATTR {
        store(flipBelowZero(load(reinterpret_cast<const std::int32_t*>(keys) + i)),
              reinterpret_cast<std::int32_t*>(row) + i);
    });
}

} // namespace
} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace txs::cpu {

void rowToFloats(SampleType type, const std::byte* row, float* floats, std::size_t samples) {
    TXS_DISPATCH_FOR(type, toFloats)(row, floats, samples);
}

void rowFromFloats(SampleType type, const float* floats, std::byte* row, std::size_t samples) {
    TXS_DISPATCH_FOR(type, fromFloats)(floats, row, samples);
}

void floatsToKeys(const std::byte* row, std::byte* keys, std::size_t samples, std::int32_t nanKey) {
    TXS_DISPATCH(toKeys)(row, keys, samples, nanKey);
}

void floatsFromKeys(const std::byte* keys, std::byte* row, std::size_t samples) {
    TXS_DISPATCH(fromKeys)(keys, row, samples);
}

} // namespace txs::cpu
#endif
