#pragma once

#include "cuda/kernels/block.hpp"
#include "cuda/kernels/filter_jobs.hpp"
#include "cuda/kernels/glsl.hpp"

// Loads and stores of a filter's pixels, as floats. `grey` is a constant of each kernel: all its
// surfaces have one channel, so the arithmetic on the other three compiles to nothing.

namespace txs::cuda::glsl {

/// With 2^23 added, a whole float's low bits are its value. That is four times as fast as a card's
/// conversion unit.
inline constexpr float wholeShift = 8388608.0F;

inline float fromWhole(Word value) {
    return uintBitsToFloat(value | 0x4B000000U) - wholeShift;
}
/// The high bits are of no account.
inline Word toWhole(float value) {
    return floatBitsToUint(value + wholeShift);
}

template <typename Sample> float loadSample(Byte* address) {
    if constexpr (sizeof(Sample) == sizeof(float)) {
        return alignedAt<float>(address);
    } else {
        return fromWhole(alignedAt<Sample>(address));
    }
}

template <typename Sample> void storeSample(Byte* address, float value) {
    if constexpr (sizeof(Sample) == sizeof(float)) {
        alignedAt<float>(address) = value;
    } else {
        alignedAt<Sample>(address) = static_cast<Sample>(toWhole(value));
    }
}

template <typename Visit> void withSample(const Surface& surface, const Visit& visit) {
    if (surface.sampleShift == 0) {
        visit(Byte{});
    } else if (surface.sampleShift == 1) {
        visit(std::uint16_t{});
    } else {
        visit(float{});
    }
}

inline Byte* addressIn(const Surface& surface, unsigned frame, ivec2 p) {
    return surface.origin + (frame * surface.frameStride + p.y * surface.rowStride +
                             std::int64_t{p.x} * surface.pixelBytes);
}

inline ivec2 nearestIn(const Surface& surface, ivec2 p) {
    return clamp(p, ivec2(surface.left, surface.top), ivec2(surface.lastX, surface.lastY));
}

inline bool holds(const Surface& surface, ivec2 p) {
    return p.x >= surface.left && p.x <= surface.lastX && p.y >= surface.top &&
           p.y <= surface.lastY;
}

/// Between the stored order of the channels and the true one.
inline vec4 reordered(const Surface& surface, vec4 value) {
    return surface.blueFirst != 0 ? vec4(value.z, value.y, value.x, value.w) : value;
}

inline vec4 loadPixel(const Surface& surface, unsigned frame, ivec2 p, bool grey) {
    Byte* address = addressIn(surface, frame, p);
    if (!grey && surface.wide != 0) {
        const Vector words = alignedAt<Vector>(address);
        return uintBitsToFloat(uvec4(words[0], words[1], words[2], words[3]));
    }
    vec4 value;
    withSample(surface, [&]<typename Sample>(Sample) {
        const auto channel = [&](unsigned index) {
            return !grey && index < surface.channels
                       ? loadSample<Sample>(address + index * surface.channelStride)
                       : 0.0F;
        };
        value = vec4(loadSample<Sample>(address), channel(1), channel(2), channel(3));
    });
    return grey ? value : reordered(surface, value);
}

inline void storePixel(const Surface& surface, unsigned frame, ivec2 p, vec4 value, bool grey) {
    Byte* address = addressIn(surface, frame, p);
    if (!grey && surface.wide != 0) {
        const uvec4 words = floatBitsToUint(value);
        alignedAt<Vector>(address) = Vector{words.x, words.y, words.z, words.w};
        return;
    }
    const vec4 stored = grey ? value : reordered(surface, value);
    withSample(surface, [&]<typename Sample>(Sample) {
        const auto channel = [&](unsigned index, float sample) {
            if (!grey && index < surface.channels) {
                storeSample<Sample>(address + index * surface.channelStride, sample);
            }
        };
        storeSample<Sample>(address, stored.x);
        channel(1, stored.y), channel(2, stored.z), channel(3, stored.w);
    });
}

inline vec4 spreadOut(const Surface& surface, vec4 value) {
    return surface.spread != 0 ? vec4(value.x) : value;
}

// Four samples in a row, by one access.

using WordPair = Word __attribute__((vector_size(8)));

template <typename Sample> vec4 loadFour(Byte* address) {
    const auto floats = [](uvec4 whole) {
        return eachLane([](Word a) { return fromWhole(a); }, whole);
    };
    if constexpr (sizeof(Sample) == 1) {
        return floats(uvec4(alignedAt<Word>(address)) >> uvec4(0, 8, 16, 24) & 255U);
    } else if constexpr (sizeof(Sample) == 2) {
        const WordPair words = alignedAt<WordPair>(address);
        return floats(uvec4(words[0] & 65535, words[0] >> 16, words[1] & 65535, words[1] >> 16));
    } else {
        const Vector words = alignedAt<Vector>(address);
        return uintBitsToFloat(uvec4(words[0], words[1], words[2], words[3]));
    }
}

template <typename Sample> void storeFour(Byte* address, vec4 samples) {
    const uvec4 whole = eachLane([](float a) { return toWhole(a); }, samples);
    if constexpr (sizeof(Sample) == 1) {
        alignedAt<Word>(address) =
            pickBytes(pickBytes(whole.x, whole.y, 0x40), pickBytes(whole.z, whole.w, 0x40), 0x5410);
    } else if constexpr (sizeof(Sample) == 2) {
        alignedAt<WordPair>(address) =
            WordPair{pickBytes(whole.x, whole.y, 0x5410), pickBytes(whole.z, whole.w, 0x5410)};
    } else {
        const uvec4 words = floatBitsToUint(samples);
        alignedAt<Vector>(address) = Vector{words.x, words.y, words.z, words.w};
    }
}

/// Four pixels in a row, from a multiple of four.
struct Quad {
    vec4 a, b, c, d;

    template <typename Change> [[nodiscard]] Quad map(const Change& change) const {
        return {change(a), change(b), change(c), change(d)};
    }
    [[nodiscard]] Quad transposed() const {
        return {
            {a.x, b.x, c.x, d.x}, {a.y, b.y, c.y, d.y}, {a.z, b.z, c.z, d.z}, {a.w, b.w, c.w, d.w}};
    }
};

inline bool isPlanar(const Surface& surface) {
    return surface.pixelBytes == 1 << surface.sampleShift;
}

/// The fours that hold a quad: its planes, or else its interleaved samples in turn.
inline std::int64_t strideOfFours(const Surface& surface) {
    return isPlanar(surface) ? surface.channelStride : 4 << surface.sampleShift;
}

inline Quad pixelsOf(const Surface& surface, const Quad& fours) {
    const auto& [a, b, c, d] = fours;
    return isPlanar(surface)       ? fours.transposed()
           : surface.channels == 3 ? Quad{{a.x, a.y, a.z, 0},
                                          {a.w, b.x, b.y, 0},
                                          {b.z, b.w, c.x, 0},
                                          {c.y, c.z, c.w, 0}}
           : surface.channels == 2
               ? Quad{{a.x, a.y, 0, 0}, {a.z, a.w, 0, 0}, {b.x, b.y, 0, 0}, {b.z, b.w, 0, 0}}
               : fours;
}

inline Quad foursOf(const Surface& surface, const Quad& pixels) {
    const auto& [a, b, c, d] = pixels;
    return isPlanar(surface) ? pixels.transposed()
           : surface.channels == 3
               ? Quad{{a.x, a.y, a.z, b.x}, {b.y, b.z, c.x, c.y}, {c.z, d.x, d.y, d.z}, {}}
           : surface.channels == 2 ? Quad{{a.x, a.y, b.x, b.y}, {c.x, c.y, d.x, d.y}, {}, {}}
                                   : pixels;
}

/// The `Count` quads of a thread, which lie under each other, `step` rows apart. Only the pixels in
/// `area` are touched.
template <int Count, bool Grey> struct Quads {
    using Array = Quad[static_cast<unsigned>(Count)];

    unsigned frame;
    ivec2 first;
    int step;
    /// Those pixels, by their bits: four for each quad.
    Word inside;

    Quads(unsigned inFrame, ivec2 corner, int rowStep, const Surface& area)
        : frame(inFrame), first(corner), step(rowStep), inside(0) {
        const Word across =
            15U << most(area.left - first.x, 0) & 15U >> most(first.x + 3 - area.lastX, 0);
        TXS_UNROLLED
        for (int quad = 0; quad < Count; ++quad) {
            inside |= first.y + quad * step <= area.lastY ? across << 4 * quad : 0;
        }
    }

    [[nodiscard]] ivec2 place(int quad, int pixel) const {
        return first + ivec2(pixel, quad * step);
    }
    [[nodiscard]] bool areWhole(const Surface& surface) const {
        return surface.quads != 0 && inside == (1U << 4 * Count) - 1;
    }

    void load(const Surface& surface, Array& into) const {
        if (!areWhole(surface)) {
            eachPixel(into, [&](vec4& pixel, ivec2 p, bool wanted) {
                pixel = wanted ? loadPixel(surface, frame, p, Grey) : vec4();
            });
            return;
        }
        eachFour(surface,
                 [&]<typename Sample>(Sample, int quad, Byte* address, std::int64_t stride) {
                     const auto four = [&](unsigned index) {
                         return !Grey && index < surface.channels
                                    ? loadFour<Sample>(address + index * stride)
                                    : vec4();
                     };
                     into[quad] = {loadFour<Sample>(address), four(1), four(2), four(3)};
                 });
        TXS_UNROLLED
        for (Quad& quad : into) {
            quad = Grey ? quad.transposed() : inTrueOrder(surface, pixelsOf(surface, quad));
        }
    }

    void store(const Surface& surface, Array& from) const {
        if (!areWhole(surface)) {
            eachPixel(from, [&](const vec4& pixel, ivec2 p, bool wanted) {
                if (wanted) {
                    storePixel(surface, frame, p, pixel, Grey);
                }
            });
            return;
        }
        TXS_UNROLLED
        for (Quad& quad : from) {
            quad = Grey ? quad.transposed() : foursOf(surface, inTrueOrder(surface, quad));
        }
        eachFour(surface,
                 [&]<typename Sample>(Sample, int quad, Byte* address, std::int64_t stride) {
                     const auto four = [&](unsigned index, vec4 samples) {
                         if (!Grey && index < surface.channels) {
                             storeFour<Sample>(address + index * stride, samples);
                         }
                     };
                     storeFour<Sample>(address, from[quad].a);
                     four(1, from[quad].b), four(2, from[quad].c), four(3, from[quad].d);
                 });
    }

private:
    static Quad inTrueOrder(const Surface& surface, const Quad& quad) {
        return surface.blueFirst == 0 ? quad
                                      : quad.map([](vec4 p) { return vec4(p.z, p.y, p.x, p.w); });
    }

    template <typename Visit> void eachPixel(Array& quads, const Visit& visit) const {
        TXS_UNROLLED
        for (int quad = 0; quad < Count; ++quad) {
            const auto one = [&](vec4& pixel, int index) {
                visit(pixel, place(quad, index), (inside >> (4 * quad + index) & 1) != 0);
            };
            one(quads[quad].a, 0), one(quads[quad].b, 1), one(quads[quad].c, 2),
                one(quads[quad].d, 3);
        }
    }

    template <typename Visit> void eachFour(const Surface& surface, const Visit& visit) const {
        Byte* address = addressIn(surface, frame, first);
        withSample(surface, [&](auto sample) {
            TXS_UNROLLED
            for (int quad = 0; quad < Count; ++quad) {
                visit(sample, quad, address + quad * (step * surface.rowStride),
                      strideOfFours(surface));
            }
        });
    }
};

} // namespace txs::cuda::glsl
