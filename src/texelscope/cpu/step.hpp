#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/image.hpp"

namespace txs::cpu {

/// Pixels that follow each other in memory, in each input and in the output. The output may be an
/// input, if they have one format.
struct Run {
    struct Other {
        const void* pixels = nullptr;
        const ImageFormat* format = nullptr;
    };

    const void* input = nullptr;
    void* output = nullptr;
    std::size_t pixels = 0;
    /// The input's.
    ImageFormat format{};
    std::span<const float> parameters{};
    const void* table = nullptr;
    /// The step's further inputs.
    std::array<Other, 2> others{};
    /// How many bytes ahead to ask for the input.
    std::size_t lead = 0;
    /// The output is too large to stay in the cache, so writing it need not read it first.
    bool bypassCache = false;
};

/// The samples of a further input that lie against those of `like` from `first` on. Grey is
/// repeated across the colours, and what lies against alpha is of no account.
void spreadAsFloats(const Run::Other& other, const ImageFormat& like, std::size_t first,
                    std::span<float> into);

using PointKernel = void (*)(const Run&);

/// A rectangle of a frame.
struct Patch {
    ImageView pixels{};
    Rect area{};
    Size frame{};

    static Patch of(ImageView whole) {
        return {whole, Rect::of(whole.format.size()), whole.format.size()};
    }
    /// The part is in the frame's positions.
    [[nodiscard]] ImageView at(const Rect& part) const {
        return pixels.crop(part.moved(-area.x, -area.y));
    }
};

/// Writes `area` of a step's result to `output`, which has the area's size. Each input holds what
/// FilterPlan::needs asks for. Any thread may call it, and it starts none.
using AreaKernel =
    std::function<void(std::span<const Patch> inputs, const Rect& area, MutableImageView output)>;

/// The CPU's side of a filter. It has one of the two kernels.
struct Step {
    /// For a result that depends on only the pixels at its own place.
    PointKernel point = nullptr;
    std::vector<float> parameters{};
    std::shared_ptr<const void> table{};
    /// If each sample depends on only its own value and channel: the rough cycles for 32 bytes. A
    /// row of such steps becomes one table, where that is cheaper.
    int sampleCycles = 0;
    AreaKernel area{};
};

} // namespace txs::cpu
