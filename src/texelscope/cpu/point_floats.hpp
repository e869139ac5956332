// For pointwise kernels that compute in floats, and may change the sample type. Highway reads this
// once for each SIMD target, hence the guard.

#if defined(TXS_CPU_POINT_FLOATS) == defined(HWY_TARGET_TOGGLE)
#ifdef TXS_CPU_POINT_FLOATS
#undef TXS_CPU_POINT_FLOATS
#else
#define TXS_CPU_POINT_FLOATS
#endif

#include "cpu/vectors.hpp"

HWY_BEFORE_NAMESPACE();
namespace txs::HWY_NAMESPACE {

/// What `storeFloats` may be given. For an integer type, NaN becomes 0.
template <typename T> HWY_INLINE Floats clampedFor(Floats value) {
    if constexpr (isFloat<T>) {
        return value;
    } else {
        return hn::Min(hn::IfThenElseZero(value > all(0.0F), value), all<float>(white<T>));
    }
}

/// A partial vector is rare, so one copy of these serves every kernel.
template <typename T> HWY_NOINLINE void widenFirst(const T* from, std::size_t count, float* into) {
    std::fill(std::copy_n(from, count, into), into + lanes<float>, 0.0F);
}
template <typename T> HWY_NOINLINE void narrowFirst(const float* from, std::size_t count, T* into) {
    T samples[lanes<float>];
    storeFloats(load(from), samples);
    std::copy_n(samples, count, into);
}

/// Writes `change(samples, fetch)` for each vector of the run, in order. `fetch(others)` loads the
/// same lanes of other samples that lie as the input's do. Alpha keeps its share of full scale.
template <typename In, typename Out, typename Change>
HWY_FLATTEN void mapFloats(const cpu::Run& run, Change change) {
    const In* input = static_cast<const In*>(run.input);
    Out* output = static_cast<Out*>(run.output);
    const std::size_t count = run.pixels * static_cast<std::size_t>(run.format.channels);
    const bool hasAlpha = run.format.hasAlpha();
    const Mask<float> alpha = alphaLanes<float>(run.format);
    const bool stream = isFloat<Out> && streamsOutput(run);
    const auto result = [&](const auto& fetch) HWY_ATTR {
        const Floats samples = fetch(input);
        Floats changed = change(samples, fetch);
        if (hasAlpha) {
            changed = hn::IfThenElse(alpha, samples * all(float{white<Out>} / white<In>), changed);
        }
        return clampedFor<Out>(changed);
    };
    const std::size_t lead = run.lead;
    std::size_t i = 0;
    for (; i + lanes<float> <= count; i += lanes<float>) {
        prefetch(input + i, lead);
        const Floats value =
            result([i](const auto* from) HWY_ATTR { return loadFloats(from + i); });
        if constexpr (isFloat<Out>) {
            store(value, output + i, stream);
        } else {
            storeFloats(value, output + i);
        }
    }
    if (const std::size_t left = count - i; left > 0) {
        float last[lanes<float>];
        store(result([&](const auto* from) HWY_ATTR {
                  widenFirst(from + i, left, last);
                  return load(last);
              }),
              last);
        narrowFirst(last, left, output + i);
    }
}

/// Whether a further input's samples lie as the input's do.
inline bool liesAlike(const cpu::Run& run, const cpu::Run::Other& other) {
    return other.format->channels == run.format.channels &&
           other.format->hasAlpha() == run.format.hasAlpha();
}

/// Calls `work(part, floats)` for parts of the run, with each further input as floats that lie as
/// the part's samples do.
template <typename In, typename Out, typename Work>
HWY_INLINE void withOthersAsFloats(const cpu::Run& run, const Work& work) {
    constexpr std::size_t mostSamples = 1536;
    const auto channels = static_cast<std::size_t>(run.format.channels);
    const std::size_t pixelsInPart = std::max<std::size_t>(mostSamples / channels / 16, 1) * 16;
    thread_local std::vector<float> spread;
    spread.resize(run.others.size() * pixelsInPart * channels);
    cpu::Run part = run;
    for (std::size_t done = 0; done < run.pixels; done += pixelsInPart) {
        const std::size_t first = done * channels;
        part.input = static_cast<const In*>(run.input) + first;
        part.output = static_cast<Out*>(run.output) + first;
        part.pixels = std::min(pixelsInPart, run.pixels - done);
        std::array<const float*, 2> floats{};
        for (std::size_t index = 0; index < part.others.size(); ++index) {
            const cpu::Run::Other& other = run.others[index];
            if (other.pixels == nullptr) {
                break;
            }
            if (other.format->type == SampleType::F32 && liesAlike(run, other)) {
                floats[index] = static_cast<const float*>(other.pixels) + first;
            } else {
                float* into = spread.data() + index * pixelsInPart * channels;
                cpu::spreadAsFloats(other, run.format, first, {into, part.pixels * channels});
                floats[index] = into;
            }
        }
        work(part, floats);
    }
}

/// Writes `combine(samples, others)`, of the input and its first further one.
template <typename In, typename Out, typename Combine>
HWY_INLINE void combineFloats(const cpu::Run& run, Combine combine) {
    withOthersAsFloats<In, Out>(run, [=](const cpu::Run& part, const auto& floats) HWY_ATTR {
        mapFloats<In, Out>(part, [=, others = floats[0]](Floats samples, const auto& fetch)
                                     HWY_ATTR { return combine(samples, fetch(others)); });
    });
}

} // namespace txs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
