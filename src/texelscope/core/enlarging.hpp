#pragma once

// How logits are enlarged: linearly between the centres of their pixels, as by PyTorch's
// `interpolate` with align_corners=False. Every device must get the same bits, so this calls no
// library, and each operation rounds to a float.

namespace txs::enlarging {

/// The two samples that a new one lies between, along one axis.
struct Tap {
    int low = 0;
    int high = 0;
    /// The weight of `high`.
    float share = 0;
};

/// `scale` is `scaleOf(before, after)`.
constexpr Tap tapFor(int index, float scale, int before) {
    const float place = scale * (static_cast<float>(index) + 0.5F) - 0.5F;
    const int low = place > 0 ? static_cast<int>(place) : 0;
    if (place <= 0 || low >= before - 1) {
        return place <= 0 ? Tap{} : Tap{before - 1, before - 1, 0};
    }
    return {low, low + 1, place - static_cast<float>(low)};
}

constexpr float scaleOf(int before, int after) {
    return static_cast<float>(before) / static_cast<float>(after);
}

/// Never beyond the two, so a pixel between samples on one side of a level is on that side.
/// A pixel's value is the blend across of two blends down.
constexpr float blend(float low, float high, float share) {
    const float value = share == 0 ? low : (1 - share) * low + share * high;
    const float least = high < low ? high : low;
    const float most = high > low ? high : low;
    return value < least ? least : value > most ? most : value;
}

} // namespace txs::enlarging
