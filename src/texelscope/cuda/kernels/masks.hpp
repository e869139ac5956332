#pragma once

#include "core/enlarging.hpp"
#include "cuda/kernels/block.hpp"
#include "cuda/kernels/mask_jobs.hpp"

// A model's masks or logits. A block reads a tile of them once, into bits in shared memory, and
// only what it finds there leaves it.

namespace txs::cuda {

struct MaskMemory {
    Word words[maskTileWords];
    Word counts[blockThreads];
    Word warpCounts[blockWarps];
    MaskTotals totals;
    std::uint64_t firstEdge;
};

inline Word countOnes(Word word) {
    return static_cast<Word>(__builtin_popcount(word));
}

/// The bits of one tile.
class MaskTile {
public:
    MaskTile(const MaskJob& job, unsigned block, MaskMemory& memory)
        : frame(job.tiles.into(block)), job_(job), memory_(memory) {
        const unsigned tile = block - frame * job.tiles.value;
        const unsigned row = job.across.into(tile);
        left = static_cast<int>(tile - row * job.across.value) * job.tileWidth;
        top = static_cast<int>(row) * job.tileHeight;
        columns_ = static_cast<unsigned>(least(job.tileWidth, job.width - left));
        rows = static_cast<unsigned>(least(job.tileHeight, job.height - top));
    }

    void mark() const {
        eachThread([&](unsigned thread) {
            TXS_UNROLLED
            for (unsigned word = 0; word < maskTileWords; word += blockThreads) {
                memory_.words[word + thread] = 0;
            }
            if (thread < blockWarps) {
                memory_.warpCounts[thread] = 0;
            }
            if (thread == 0) {
                memory_.totals = {};
            }
        });
        eachThread([&](unsigned thread) {
            if (job_.resizes != 0) {
                markResized(thread);
            } else if (job_.view.sampleShift == 0) {
                markSamples<Byte>(thread);
            } else if (job_.view.sampleShift == 1) {
                markSamples<std::uint16_t>(thread);
            } else if (job_.view.sampleShift == 2) {
                markSamples<Word>(thread);
            } else {
                markSamples<std::uint64_t>(thread);
            }
        });
    }

    unsigned frame;
    int left = 0, top = 0;
    unsigned rows = 0;

private:
    template <typename Bits> [[nodiscard]] Word isAbove(Bits sample) const {
        const auto within = [&](int range) {
            return static_cast<Bits>(sample - static_cast<Bits>(job_.first[range])) <=
                   static_cast<Bits>(job_.more[range]);
        };
        // Only floats have a second range.
        return within(0) || (sizeof(Bits) > 1 && within(1)) ? 1 : 0;
    }

    template <typename Bits> [[nodiscard]] Word bitsOf(Vector vector) const {
        constexpr unsigned size = sizeof(Bits);
        constexpr unsigned count = sizeof(Vector) / size;
        if ((vector[0] | vector[1] | vector[2] | vector[3]) == 0) {
            return isAbove(Bits{}) * ((1U << count) - 1);
        }
        Word bits = 0;
        TXS_UNROLLED
        for (unsigned index = 0; index < count; ++index) {
            const unsigned word = index * size / 4;
            if constexpr (sizeof(Bits) == 8) {
                bits |= isAbove(Bits{vector[word + 1]} << 32 | vector[word]) << index;
            } else {
                bits |= isAbove(static_cast<Bits>(vector[word] >> index * size % 4 * 8)) << index;
            }
        }
        return bits;
    }

    /// A thread takes 16 aligned bytes at a time, and single samples where a row's end cuts those.
    template <typename Bits> void markSamples(unsigned thread) const {
        constexpr unsigned size = sizeof(Bits);
        Byte* corner = job_.view.at(frame, 0, left, top);
        const unsigned rowBytes = columns_ * size;
        const bool aligned = misalignment(corner) == 0 && job_.view.rowStride % 16 == 0;
        TXS_ROLLED
        for (SlotWalk at(thread, blockThreads, divideRoundingUp(rowBytes, 16) + (aligned ? 0 : 1));
             at.row < rows; at.advance()) {
            Byte* row = corner + at.row * job_.view.rowStride;
            const unsigned skew = misalignment(row);
            const unsigned begin = most(16 * at.slot, skew) - skew;
            const unsigned end = least(16 * at.slot + 16 - skew, rowBytes);
            Word bits = 0;
            if (end == begin + 16) {
                bits = bitsOf<Bits>(alignedAt<Vector>(row + begin));
            } else {
                TXS_ROLLED
                for (unsigned byte = begin; byte < end; byte += size) {
                    bits |= isAbove(alignedAt<Bits>(row + byte)) << (byte - begin) / size;
                }
            }
            if (bits != 0) {
                const unsigned x = begin / size;
                Word* words = memory_.words + at.row * job_.wordsPerRow + x / 32;
                atomicSet(words[0], bits << x % 32);
                if (const Word over = bits >> 1 >> (31 - x % 32); over != 0) {
                    atomicSet(words[1], over);
                }
            }
        }
    }

    [[nodiscard]] float logitAt(Byte* row, int x) const {
        const unsigned shift = job_.view.sampleShift;
        Byte* address = row + (std::int64_t{x} << shift);
        if (job_.encoding == Encoding::Float && shift >= 2) {
            return shift == 2 ? alignedAt<float>(address)
                              : static_cast<float>(alignedAt<double>(address));
        }
        if (job_.encoding >= Encoding::Float) {
            const Word bits = alignedAt<std::uint16_t>(address);
            const Word size = (bits & 0x7FFFU) << 13;
            const Word finite =
                __builtin_bit_cast(Word, __builtin_bit_cast(float, size) * 0x1p112F);
            const Word half =
                (size < 0x7C00U << 13 ? finite : size | 0x7F800000U) | (bits & 0x8000U) << 16;
            return __builtin_bit_cast(float, job_.encoding == Encoding::Float ? half : bits << 16);
        }
        const std::uint64_t bits = shift == 0   ? *address
                                   : shift == 1 ? alignedAt<std::uint16_t>(address)
                                   : shift == 2 ? alignedAt<Word>(address)
                                                : alignedAt<std::uint64_t>(address);
        const unsigned spare = 64 - (8U << shift);
        return job_.encoding == Encoding::Signed
                   ? static_cast<float>(static_cast<std::int64_t>(bits << spare) >> spare)
                   : static_cast<float>(bits);
    }

    /// A thread makes a word. It blends only where the logits under it lie on both sides of the
    /// level, and then each column of them once.
    void markResized(unsigned thread) const {
        using namespace enlarging;
        TXS_ROLLED
        for (SlotWalk at(thread, blockThreads, divideRoundingUp(columns_, 32)); at.row < rows;
             at.advance()) {
            const Tap down =
                tapFor(top + static_cast<int>(at.row), job_.scaleDown, job_.view.height);
            Byte* upper = job_.view.at(frame, 0, 0, down.low);
            Byte* lower = job_.view.at(frame, 0, 0, down.high);
            const int first = left + static_cast<int>(32 * at.slot);
            const auto count = static_cast<int>(least(columns_ - 32 * at.slot, 32U));
            const auto tapAt = [&](int x) {
                return tapFor(first + x, job_.scaleAcross, job_.view.width);
            };
            bool anyAbove = job_.scaleAcross > 1;
            bool allAbove = !anyAbove;
            TXS_ROLLED
            for (int x = tapAt(0).low, last = tapAt(count - 1).high;
                 x <= last && (allAbove || !anyAbove); ++x) {
                const bool high = logitAt(upper, x) > job_.level;
                const bool low = logitAt(lower, x) > job_.level;
                anyAbove = anyAbove || high || low;
                allAbove = allAbove && high && low;
            }
            Word bits = allAbove ? ~0U >> (32 - count) : 0;
            int held = -2;
            float before = 0;
            float after = 0;
            TXS_ROLLED
            for (int x = 0; x < count && anyAbove && !allAbove; ++x) {
                const Tap along = tapAt(x);
                TXS_ROLLED
                for (held = most(held, along.low - 2); held < along.low; ++held) {
                    const int column = least(held + 2, job_.view.width - 1);
                    before = after;
                    after = blend(logitAt(upper, column), logitAt(lower, column), down.share);
                }
                const float value = along.share == 0 ? before : blend(before, after, along.share);
                bits |= value > job_.level ? 1U << x : 0;
            }
            memory_.words[at.row * job_.wordsPerRow + at.slot] = bits;
        }
    }

    const MaskJob& job_;
    MaskMemory& memory_;
    unsigned columns_ = 0;
};

inline void findEdges(const MaskJob& job, unsigned block, MaskMemory& memory) {
    constexpr unsigned each = maskTileWords / blockThreads;
    MaskTile(job, block, memory).mark();
    const auto changesIn = [&](unsigned word) {
        const Word bits = memory.words[word];
        return bits ^ (bits << 1 | (word > 0 ? memory.words[word - 1] >> 31 : 0));
    };
    eachThread([&](unsigned thread) {
        Word count = 0;
        TXS_UNROLLED
        for (unsigned word = 0; word < each; ++word) {
            count += countOnes(changesIn(thread * each + word));
        }
        memory.counts[thread] = count;
        if (count != 0) {
            atomicIncrease(memory.warpCounts[thread / warpThreads], count);
        }
    });
    const auto sumOf = [](const Word* counts, unsigned begin, unsigned end) {
        Word sum = 0;
        TXS_ROLLED
        for (unsigned index = begin; index < end; ++index) {
            sum += counts[index];
        }
        return sum;
    };
    eachThread([&](unsigned thread) {
        if (thread == 0) {
            const Word count = sumOf(memory.warpCounts, 0, blockWarps);
            memory.firstEdge = count != 0 ? takeNext(*job.edgeCount, count) : 0;
            job.tileEdges[block] = {static_cast<Word>(memory.firstEdge), count};
        }
    });
    eachThreadApart([&](unsigned thread) {
        if (memory.counts[thread] == 0) {
            return;
        }
        std::uint64_t next = memory.firstEdge + sumOf(memory.warpCounts, 0, thread / warpThreads) +
                             sumOf(memory.counts, thread - thread % warpThreads, thread);
        TXS_ROLLED
        for (unsigned word = thread * each; word < (thread + 1) * each; ++word) {
            TXS_ROLLED
            for (Word left = changesIn(word); left != 0 && next < job.capacity; left &= left - 1) {
                job.edges[next++] =
                    static_cast<std::uint16_t>(32 * word + static_cast<Word>(__builtin_ctz(left)));
            }
        }
    });
}

inline void deliverEdges(const DeliveryJob& job, unsigned block, NoMemory&) {
    const std::uint64_t count = alignedAt<std::uint64_t>(job.from);
    const std::uint64_t bytes = count > job.capacity ? sizeof(Vector) : job.headerBytes + 2 * count;
    eachThreadApart([&](unsigned thread) {
        TXS_ROLLED
        for (std::uint64_t at = 16 * (block * blockThreads + thread); at < bytes;
             at += 16 * job.blocks * blockThreads) {
            alignedAt<Vector>(job.to + at) = alignedAt<Vector>(job.from + at);
        }
    });
}

inline void addTo(MaskTotals& totals, const MaskTotals& part) {
    if (part.area != 0) {
        atomicIncrease(totals.area, part.area);
        atomicRaise(totals.notLeft, part.notLeft);
        atomicRaise(totals.notTop, part.notTop);
        atomicRaise(totals.right, part.right);
        atomicRaise(totals.bottom, part.bottom);
    }
}

inline void packMasks(const MaskJob& job, unsigned block, MaskMemory& memory) {
    const MaskTile tile(job, block, memory);
    tile.mark();
    const auto left = static_cast<unsigned>(tile.left);
    const unsigned inRow = divideRoundingUp(static_cast<unsigned>(job.width), 32);
    const unsigned words =
        least(divideRoundingUp(static_cast<unsigned>(job.tileWidth), 32), inRow - left / 32);
    eachThread([&](unsigned thread) {
        MaskTotals own{};
        TXS_ROLLED
        for (SlotWalk at(thread, blockThreads, words); at.row < tile.rows; at.advance()) {
            const Word bits = memory.words[at.row * job.wordsPerRow + at.slot];
            const unsigned x = left + 32 * at.slot;
            const unsigned y = static_cast<unsigned>(tile.top) + at.row;
            if (job.bits != nullptr) {
                job.bits[(std::uint64_t{tile.frame} * static_cast<unsigned>(job.height) + y) *
                             inRow +
                         x / 32] = bits;
            }
            if (bits != 0) {
                own = {own.area + countOnes(bits),
                       most(own.notLeft, ~(x + static_cast<Word>(__builtin_ctz(bits)))),
                       most(own.notTop, ~y),
                       most(own.right, x + 32 - static_cast<Word>(__builtin_clz(bits))), y + 1};
            }
        }
        addTo(memory.totals, own);
    });
    eachThreadApart([&](unsigned thread) {
        if (thread == 0) {
            addTo(job.totals[tile.frame], memory.totals);
        }
    });
}

inline void writeExtents(const PairsJob& job, unsigned block, NoMemory&) {
    eachThreadApart([&](unsigned thread) {
        if (const unsigned mask = block * blockThreads + thread; mask < job.first.count) {
            const MaskTotals totals = job.first.totals[mask];
            const Box box = totals.box();
            static_cast<ExtentRecord*>(job.results)[mask] = {
                totals.area, box.left, box.top, box.right - box.left, box.bottom - box.top};
        }
    });
}

/// A warp takes a pair, and reads only where their boxes meet.
inline void pairMasks(const PairsJob& job, unsigned block, NoMemory&) {
    const unsigned inRow = divideRoundingUp(static_cast<unsigned>(job.width), 32);
    const std::uint64_t inMask = std::uint64_t{inRow} * static_cast<unsigned>(job.height);
    const auto eachLane = [&](const auto& work) {
        eachThreadApart([&](unsigned thread) {
            const unsigned pair = block * blockWarps + thread / warpThreads;
            if (const unsigned first = pair / job.second.count; first < job.first.count) {
                work(thread, pair, first, pair - first * job.second.count);
            }
        });
    };
    PerThread<Word> shared{};
    eachLane([&](unsigned thread, unsigned, unsigned first, unsigned second) {
        const Box both = job.first.totals[first].box().within(job.second.totals[second].box());
        if (both.empty()) {
            return;
        }
        const auto left = static_cast<unsigned>(both.left) / 32;
        const std::uint64_t corner = std::uint64_t{inRow} * static_cast<unsigned>(both.top) + left;
        const Word* ours = job.first.bits + first * inMask + corner;
        const Word* theirs = job.second.bits + second * inMask + corner;
        TXS_ROLLED
        for (SlotWalk at(thread % warpThreads, warpThreads,
                         divideRoundingUp(static_cast<unsigned>(both.right), 32) - left);
             at.row < static_cast<unsigned>(both.bottom - both.top); at.advance()) {
            shared[thread] +=
                countOnes(ours[at.row * inRow + at.slot] & theirs[at.row * inRow + at.slot]);
        }
    });
    mergeWarps(shared, [](Word& sum, Word more) { sum += more; });
    eachLane([&](unsigned thread, unsigned pair, unsigned first, unsigned second) {
        if (thread % warpThreads == 0) {
            const Word either =
                job.first.totals[first].area + job.second.totals[second].area - shared[thread];
            static_cast<double*>(job.results)[pair] =
                either == 0 ? 0 : static_cast<double>(shared[thread]) / either;
        }
    });
}

} // namespace txs::cuda
