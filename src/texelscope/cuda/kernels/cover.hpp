#pragma once

#include "cuda/kernels/block.hpp"

// Rasterizes a tile into bits in shared memory. Threads share out a part's edges and mark them with
// atomics. Every row has an even number of flips, so one running parity over the whole tile gives
// the inside.

namespace txs::cuda {

struct CoverMemory {
    alignas(16) std::uint64_t carried[blockThreads];
    /// The last word is read, and never counts.
    Word covered[tileWords + 1];
    Word flips[tileWords];
    Word partVotes[blockWarps];
    Word votes[blockWarps];
};

/// The band that edges::markEdge marks.
struct TileMarks {
    CoverMemory* memory;
    unsigned wordsPerRow;
    edges::Wide width, height;

    [[nodiscard]] unsigned clamped(edges::Wide x) const {
        return static_cast<unsigned>(edges::greater(edges::lesser(x, width), 0));
    }
    [[nodiscard]] unsigned wordAt(unsigned x, edges::Wide y) const {
        return static_cast<unsigned>(y) * wordsPerRow + x / 32;
    }

    void flipFrom(edges::Wide x, edges::Wide y) const {
        atomicFlip(memory->flips[wordAt(clamped(x), y)], 1U << clamped(x) % 32);
    }
    void set(edges::Wide x, edges::Wide y) const {
        if (x >= 0 && x < width) {
            const auto column = static_cast<unsigned>(x);
            atomicSet(memory->covered[wordAt(column, y)], 1U << column % 32);
        }
    }
    void set(edges::Wide begin, edges::Wide end, edges::Wide y) const {
        const unsigned stop = clamped(end);
        TXS_ROLLED
        for (unsigned x = clamped(begin); x < stop; x = (x | 31) + 1) {
            atomicSet(memory->covered[wordAt(x, y)], ~0U >> (32 - least(stop - x, 32U)) << x % 32);
        }
    }
};

/// It needs no Cover, so a block can tell that it has nothing to mark before it copies the scene.
inline RegionRecord regionOf(const SceneJob& job, unsigned index) {
    if (job.memory != nullptr) {
        return reinterpret_cast<const RegionRecord*>(job.memory)[index];
    }
    const std::uint64_t* record = job.carried + 3 * index;
    const std::uint64_t words[]{readApart(record[0]), readApart(record[1]), readApart(record[2])};
    return __builtin_bit_cast(RegionRecord, words);
}

class Cover {
public:
    Cover(const SceneJob& job, int frameWidth, CoverMemory& memory)
        : memory_(memory), bitRow_(wordsInBitRow(frameWidth)) {
        const Byte* scene = job.memory;
        if (scene == nullptr) {
            // A warp reads a job at one address at a time, so the warps share the words evenly.
            eachThread([&](unsigned thread) {
                if (const unsigned lane = thread % warpThreads; lane < job.carriedByWarp) {
                    const unsigned word = thread / warpThreads * job.carriedByWarp + lane;
                    memory.carried[word] = job.carried[word];
                }
            });
            scene = reinterpret_cast<const Byte*>(memory.carried);
        }
        parts_ = reinterpret_cast<const PartRecord*>(scene + job.layout.parts);
        bins_ = reinterpret_cast<const EdgeBin*>(scene + job.layout.bins);
        edges_ = reinterpret_cast<const Edge*>(scene + job.layout.edges);
    }

    /// Starts a tile, with nothing covered.
    void clear(Tile tile) {
        tile_ = tile;
        eachThread([&](unsigned thread) {
            for (unsigned word = thread; word < tileWords; word += blockThreads) {
                memory_.covered[word] = 0;
                memory_.flips[word] = 0;
            }
        });
    }

    /// Calls `visit` with those of these parts that may reach the tile, in order.
    template <typename Visit> void forParts(unsigned first, unsigned end, const Visit& visit) {
        TXS_ROLLED
        for (; first < end; first += blockThreads) {
            const unsigned count = least(end - first, blockThreads);
            eachThread([&](unsigned thread) {
                vote(memory_.partVotes, thread,
                     thread < count && tile_.meets(parts_[first + thread].box) &&
                         parts_[first + thread].faulty == 0);
            });
            TXS_ROLLED
            for (unsigned word = 0; word * 32 < count; ++word) {
                TXS_ROLLED
                for (Word votes = memory_.partVotes[word]; votes != 0; votes &= votes - 1) {
                    visit(parts_[first + word * 32 + lowestBit(votes)]);
                }
            }
        }
    }

    void add(const PartRecord& part) {
        if (part.bits != nullptr) {
            addBits(part.bits);
        } else {
            markEdges(part.firstEdge, part.endEdge, part.rule);
            fillBetweenFlips();
        }
    }

    /// 32 pixels from a pixel of the tile on. Those past the row's end mean nothing.
    [[nodiscard]] Word bitsFrom(unsigned x, unsigned y) const {
        const Word* words = memory_.covered + y * tile_.wordsPerRow() + x / 32;
        return static_cast<Word>((std::uint64_t{words[1]} << 32 | words[0]) >> x % 32);
    }

private:
    static unsigned lowestBit(Word bits) { return static_cast<unsigned>(__builtin_ctz(bits)); }
    static bool isOdd(Word bits) { return __builtin_popcount(bits) % 2 != 0; }

    void addBits(const Word* bits) {
        const unsigned words = divideRoundingUp(static_cast<unsigned>(tile_.width), 32);
        const Word* corner =
            bits + static_cast<std::uint64_t>(tile_.top) * bitRow_ + tile_.left / 32;
        eachThread([&](unsigned thread) {
            TXS_ROLLED
            for (SlotWalk at(thread, blockThreads, words);
                 at.row < static_cast<unsigned>(tile_.height); at.advance()) {
                memory_.covered[at.row * tile_.wordsPerRow() + at.slot] |=
                    corner[at.row * bitRow_ + at.slot];
            }
        });
    }

    void markEdge(Edge edge, FillRule rule) const {
        const TileMarks marks{&memory_, tile_.wordsPerRow(), tile_.width, tile_.height};
        const edges::Vertex from{edge.x0, edge.y0};
        const edges::Vertex to{edge.x1, edge.y1};
        const edges::Vertex corner{tile_.left, tile_.top};
        if (rule == FillRule::OpenCv) {
            edges::markEdge<FillRule::OpenCv>(marks, from, to, corner);
        } else if (rule == FillRule::Center) {
            edges::markEdge<FillRule::Center>(marks, from, to, corner);
        } else {
            edges::markEdge<FillRule::Coco>(marks, from, to, corner);
        }
    }

    /// A warp takes a bin, and neighbouring bins go to different warps.
    void markEdges(unsigned firstEdge, unsigned endEdge, FillRule rule) {
        const unsigned endBin = divideRoundingUp(endEdge, warpThreads);
        TXS_ROLLED
        for (unsigned first = firstEdge / warpThreads; first < endBin; first += blockThreads) {
            const unsigned count = least(endBin - first, blockThreads);
            const bool few = count <= blockWarps;
            if (!few) {
                eachThread([&](unsigned thread) {
                    const EdgeBin bin = bins_[first + least(thread, count - 1)];
                    vote(memory_.votes, thread,
                         thread < count && bin.bottom > tile_.top &&
                             bin.top < tile_.top + tile_.height);
                });
            }
            eachThread([&](unsigned thread) {
                const Word own = 0x01010101U << thread / warpThreads;
                TXS_ROLLED
                for (unsigned word = 0; word * 32 < count; ++word) {
                    Word bins = own & (few ? (1U << count) - 1 : memory_.votes[word]);
                    TXS_ROLLED
                    for (; bins != 0; bins &= bins - 1) {
                        const unsigned bin = first + word * 32 + lowestBit(bins);
                        const unsigned edge = bin * warpThreads + thread % warpThreads;
                        if (edge >= firstEdge && edge < endEdge) {
                            markEdge(edges_[edge], rule);
                        }
                    }
                }
            });
        }
    }

    /// Each thread takes two words, and leaves their flips clear.
    void fillBetweenFlips() {
        eachThread([&](unsigned thread) {
            vote(memory_.votes, thread,
                 isOdd(memory_.flips[2 * thread] ^ memory_.flips[2 * thread + 1]));
        });
        eachThread([&](unsigned thread) {
            Word before = memory_.votes[thread / warpThreads] & ((1U << thread % warpThreads) - 1);
            TXS_UNROLLED
            for (unsigned warp = 0; warp + 1 < blockWarps; ++warp) {
                before ^= warp < thread / warpThreads ? memory_.votes[warp] : 0;
            }
            Word carry = isOdd(before) ? ~0U : 0;
            TXS_UNROLLED
            for (unsigned half = 0; half < 2; ++half) {
                Word inside = memory_.flips[2 * thread + half];
                TXS_UNROLLED
                for (unsigned shift = 1; shift < 32; shift *= 2) {
                    inside ^= inside << shift;
                }
                inside ^= carry;
                carry = 0 - (inside >> 31);
                memory_.covered[2 * thread + half] |= inside;
                memory_.flips[2 * thread + half] = 0;
            }
        });
    }

    CoverMemory& memory_;
    unsigned bitRow_;
    const PartRecord* parts_;
    const EdgeBin* bins_;
    const Edge* edges_;
    Tile tile_{};
};

} // namespace txs::cuda
