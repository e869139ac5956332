#pragma once

#include "cuda/kernels/totals.hpp"

// What one thread counts. It loads groups of whole pixels that are also whole vectors, so that each
// sample's channel is known when the kernel compiles.

namespace txs::cuda {

/// Of one channel.
template <typename Sample, bool Full> struct Counter {
    using Number = std::uint64_t;

    std::uint64_t sum = 0;
    std::uint64_t squares = 0;
    unsigned count = 0;
    unsigned min = ~0U;
    unsigned max = 0;

    void add(Sample sample) {
        ++count;
        sum += sample;
        if constexpr (Full) {
            squares += std::uint64_t{sample} * sample;
            min = least<unsigned>(min, sample);
            max = most<unsigned>(max, sample);
        }
    }

    /// `wordAt(pixel)` has that pixel's sample in its lowest bits.
    template <unsigned Pixels, typename WordAt> void addGroup(Word inside, const WordAt& wordAt) {
        Word groupSum = 0;
        Word byteSquares = 0;
        TXS_UNROLLED
        for (unsigned pixel = 0; pixel < Pixels; ++pixel) {
            const bool counts = (inside >> pixel & 1) != 0;
            const Word sample = counts ? static_cast<Sample>(wordAt(pixel)) : 0;
            groupSum += sample;
            if constexpr (Full) {
                if constexpr (sizeof(Sample) == 1) {
                    byteSquares += sample * sample;
                } else {
                    squares += std::uint64_t{sample} * sample;
                }
                min = counts ? least(min, sample) : min;
                max = most(max, sample);
            }
        }
        count += static_cast<unsigned>(__builtin_popcount(inside));
        sum += groupSum;
        squares += byteSquares;
    }

    [[nodiscard]] IntegerTotals totals() const {
        return Full && count == 0 ? noTotals<Number>()
                                  : IntegerTotals{count, sum, squares, static_cast<float>(min),
                                                  static_cast<float>(max)};
    }
};

template <bool Full> struct Counter<float, Full> {
    using Number = double;

    double sum = 0;
    /// Of the distances from the first sample. Plain squares would cancel when the mean is large.
    double distances = 0;
    double squares = 0;
    float first = 0;
    unsigned count = 0;
    float min = __builtin_inff();
    float max = -__builtin_inff();

    void add(float sample) {
        if (__builtin_isnan(sample)) {
            return;
        }
        if constexpr (Full) {
            first = count == 0 ? sample : first;
            const double distance = double{sample} - first;
            distances += distance;
            squares += distance * distance;
            min = least(min, sample);
            max = most(max, sample);
        }
        ++count;
        sum += sample;
    }

    template <unsigned Pixels, typename WordAt> void addGroup(Word inside, const WordAt& wordAt) {
        TXS_UNROLLED
        for (unsigned pixel = 0; pixel < Pixels; ++pixel) {
            if ((inside >> pixel & 1) != 0) {
                add(__builtin_bit_cast(float, wordAt(pixel)));
            }
        }
    }

    [[nodiscard]] FloatTotals totals() const {
        return {count, sum, Full && count > 0 ? squares - distances * distances / count : 0, min,
                max};
    }
};

/// Some rows of one plane, and a thread's place among those that share them.
struct Rows {
    Byte* corner;
    std::int64_t stride;
    unsigned width, height, channels;
    unsigned thread, threads;
};

template <typename Sample, bool Full> struct ChannelCounters {
    Counter<Sample, Full> channels[4];

    /// `bitsFrom(x, y)` tells which of the next 32 pixels count. For a sum, all of them must.
    template <typename Bits> void add(const Rows& rows, const Bits& bitsFrom) {
        if (rows.channels == 1) {
            addRows<1>(rows, bitsFrom);
        } else if (rows.channels == 2) {
            addRows<2>(rows, bitsFrom);
        } else if (rows.channels == 3) {
            addRows<3>(rows, bitsFrom);
        } else {
            addRows<4>(rows, bitsFrom);
        }
    }

    /// Each channel's in turn. Registers cannot be indexed, so the rest move down.
    auto takeTotals() {
        const auto totals = channels[0].totals();
        channels[0] = channels[1];
        channels[1] = channels[2];
        channels[2] = channels[3];
        return totals;
    }

private:
    static constexpr unsigned size = sizeof(Sample);
    template <unsigned Channels> static constexpr unsigned groupVectors = Channels == 3 ? 3 : 2;
    template <unsigned Channels>
    static constexpr unsigned groupPixels = groupVectors<Channels> * 16 / (size * Channels);

    template <unsigned Channels, typename Bits>
    void addRows(const Rows& rows, const Bits& bitsFrom) {
        constexpr unsigned group = groupPixels<Channels>;
        const bool aligned = misalignment(rows.corner) == 0 && rows.stride % 16 == 0;
        const unsigned slots = divideRoundingUp(rows.width, group) + (aligned ? 0 : 1);
        TXS_ROLLED
        for (SlotWalk at(rows.thread, rows.threads, slots); at.row < rows.height; at.advance()) {
            Byte* row = rows.corner + at.row * rows.stride;
            // The pixels before the first that starts a vector, if any does. 3 x 11 is 1 modulo 16.
            const unsigned gap = (16 - misalignment(row)) % 16 / size;
            const unsigned head = Channels == 3 ? gap * 11 % group : gap / Channels;
            const unsigned skew = (group - head) % group;
            const unsigned begin = most(at.slot * group, skew) - skew;
            const unsigned end = least(at.slot * group + group - skew, rows.width);
            if (begin >= end) {
                continue;
            }
            Byte* address = row + std::uint64_t{begin} * Channels * size;
            const Word bits = bitsFrom(begin, at.row);
            if (end - begin == group && misalignment(address) == 0) {
                addVectors<Channels>(address, bits & ~0U >> (32 - group));
            } else {
                addPixels<Channels>(address, bits & ~0U >> (32 - (end - begin)));
            }
        }
    }

    template <unsigned Channels> void addPixels(Byte* address, Word inside) {
        TXS_ROLLED
        for (; inside != 0; inside >>= 1, address += Channels * size) {
            if ((inside & 1) != 0) {
                TXS_UNROLLED
                for (unsigned channel = 0; channel < Channels; ++channel) {
                    channels[channel].add(alignedAt<Sample>(address + channel * size));
                }
            }
        }
    }

    template <unsigned Channels> void addVectors(Byte* address, Word inside) {
        if (inside == 0) {
            return;
        }
        Vector vectors[groupVectors<Channels>];
        TXS_UNROLLED
        for (unsigned index = 0; index < groupVectors<Channels>; ++index) {
            vectors[index] = alignedAt<Vector>(address + 16 * index);
        }
        TXS_UNROLLED
        for (unsigned channel = 0; channel < Channels; ++channel) {
            if constexpr (size == 1 && !Full) {
                channels[channel].sum += sumOfBytes<Channels>(vectors, channel);
                channels[channel].count += groupPixels<Channels>;
            } else {
                channels[channel].template addGroup<groupPixels<Channels>>(
                    inside, [&](unsigned pixel) -> Word {
                        const unsigned byte = (pixel * Channels + channel) * size;
                        return vectors[byte / 16][byte % 16 / 4] >> byte % 4 * 8;
                    });
            }
        }
    }

    template <unsigned Channels> static Word sumOfBytes(const Vector* vectors, unsigned channel) {
        Word sum = 0;
        TXS_UNROLLED
        for (unsigned word = 0; word < 4 * groupVectors<Channels>; ++word) {
            Word chosen = 0;
            TXS_UNROLLED
            for (unsigned byte = 0; byte < 4; ++byte) {
                chosen |= ((4 * word + byte) % Channels == channel ? 1U : 0U) << 8 * byte;
            }
            sum = dotOfBytes(vectors[word / 4][word % 4], chosen, sum);
        }
        return sum;
    }
};

} // namespace txs::cuda
