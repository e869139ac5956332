#pragma once

#include "cuda/kernels/surfaces.hpp"

// What shaders/filter/common.glsl promises a filter's file, which becomes a struct that derives
// from this. Every place and index is clamped, since a fault would ruin the caller's context.

namespace txs::cuda::glsl {

/// A block's additions to the table. Each slot serves the first word that asks for it, so the few
/// words of a histogram see one addition from each block.
struct CountCache {
    static constexpr unsigned slots = 4096;
    static constexpr Word unclaimed = ~0U;

    Word owners[slots];
    Word amounts[slots];
};

/// A step's result, with the alpha of its samples.
inline vec4 withAlpha(const StepJob& step, vec4 value, vec4 samples) {
    const float alpha = (step.alphaFrom == 1 ? samples.y : samples.w) * step.alphaGain;
    return {value.x, step.alphaTo == 1 ? alpha : value.y, value.z,
            step.alphaTo == 3 ? alpha : value.w};
}

/// NaN becomes 0.
inline vec4 rounded(vec4 value, float white) {
    return min(max(value, 0.0F), white) + wholeShift - wholeShift;
}

struct Dialect {
    Dialect(const FilterJob& of, const StepJob& step, unsigned frame, bool grey)
        : CHANNELS(grey ? 1 : step.channels), COLOR_CHANNELS(grey ? 1 : step.colorChannels),
          FIRST_CHANNEL(of.firstChannel), OUTPUT_CHANNELS(grey ? 1 : step.outputChannels),
          FULL_SCALE(step.fullScale), OUTPUT_SCALE(step.outputScale),
          INTEGER_SAMPLES(step.fullScale != 1), job_(of), step_(step), frame_(frame), grey_(grey) {}

    int CHANNELS, COLOR_CHANNELS, FIRST_CHANNEL, OUTPUT_CHANNELS;
    float FULL_SCALE, OUTPUT_SCALE;
    bool INTEGER_SAMPLES;

    [[nodiscard]] vec4 source(ivec2 p) const {
        return read(1, {reflect(p.x, job_.sourceWidth), reflect(p.y, job_.sourceHeight)});
    }
    [[nodiscard]] vec4 sourceInside(ivec2 p) const { return read(1, p); }
    [[nodiscard]] vec4 original(ivec2 p) const { return read(0, p); }
    [[nodiscard]] vec4 earlier(int i, ivec2 p) const { return read(2 + i, p); }
    /// The host makes each picked channel a surface.
    [[nodiscard]] vec4 picked(ivec2 p) const {
        const auto channel = [&](int i) { return i < OUTPUT_CHANNELS ? earlier(i, p).x : 0.0F; };
        return {channel(0), channel(1), channel(2), channel(3)};
    }
    [[nodiscard]] vec4 secondInput(ivec2 p) const { return txsLoaded ? txsSecond : further(0, p); }
    [[nodiscard]] vec4 thirdInput(ivec2 p) const { return txsLoaded ? txsThird : further(1, p); }

    [[nodiscard]] ivec2 inputSize() const { return {job_.inputWidth, job_.inputHeight}; }
    [[nodiscard]] ivec2 resultSize() const { return {job_.resultWidth, job_.resultHeight}; }
    [[nodiscard]] ivec2 reflected(ivec2 p) const {
        return {reflect(p.x, job_.inputWidth), reflect(p.y, job_.inputHeight)};
    }

    [[nodiscard]] float parameter(int i) const {
        return job_.parameters[frame_ * job_.parameterStride +
                               least(step_.firstParameter + static_cast<unsigned>(i),
                                     step_.lastParameter)];
    }
    [[nodiscard]] int constant(int i) const { return step_.constants[i]; }
    [[nodiscard]] int reach() const { return job_.reach; }

    void emit(ivec2 p, vec4 value) const {
        if (holds(job_.target, p)) {
            storePixel(job_.target, frame_, p, txsFinished(value, p), grey_);
        }
    }

    [[nodiscard]] uint table(int i) const { return wordOf(i); }
    void setTable(int i, uint value) const { wordOf(i) = value; }
    void tableAdd(int i, uint amount) const {
        if (const auto word = static_cast<Word>(i); txsCache != nullptr) {
            const Word slot = (word + word / CountCache::slots * 1031) % CountCache::slots;
            if (claim(txsCache->owners[slot], CountCache::unclaimed, word)) {
                atomicIncrease(txsCache->amounts[slot], amount);
                return;
            }
        }
        atomicIncrease(wordOf(i), amount);
    }
    void tableRaise(int i, uint value) const {
        if (readShared(wordOf(i)) < value) {
            atomicRaise(wordOf(i), value);
        }
    }

    // For the kernels.
    /// The pass's result as it is stored, or as a step that has joined it reads it.
    [[nodiscard]] vec4 txsFinished(vec4 value, ivec2 p) const {
        if (!grey_ && step_.alphaTo != 0) {
            value = withAlpha(step_, value, original(p));
        }
        return step_.white > 0 ? rounded(value, step_.white) : value;
    }
    /// The further inputs have been read already.
    bool txsLoaded = false;
    vec4 txsSecond, txsThird;
    CountCache* txsCache = nullptr;

private:
    static int reflect(int at, int side) {
        if (static_cast<unsigned>(at) < static_cast<unsigned>(side)) {
            return at;
        }
        const int period = most(2 * (side - 1), 1);
        at = magnitude(at) % period;
        return least(at, period - at);
    }

    [[nodiscard]] vec4 read(int which, ivec2 p) const {
        return loadPixel(job_.reads[which], frame_, nearestIn(job_.reads[which], p), grey_);
    }
    [[nodiscard]] vec4 further(unsigned which, ivec2 p) const {
        const Surface& surface = job_.further[step_.firstFurther + which];
        return which < step_.furtherInputs
                   ? spreadOut(surface, loadPixel(surface, frame_, nearestIn(surface, p), grey_))
                   : vec4();
    }
    [[nodiscard]] Word& wordOf(int i) const {
        return job_.table[std::uint64_t{frame_} * job_.tableWords +
                          least(static_cast<unsigned>(i), job_.tableWords - 1)];
    }

    const FilterJob& job_;
    const StepJob& step_;
    unsigned frame_;
    bool grey_;
};

} // namespace txs::cuda::glsl
