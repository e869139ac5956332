#pragma once

#include "cuda/kernels/block.hpp"
#include "cuda/kernels/rings.hpp"

// Makes masks of what is in device memory: vertices, or an image.

namespace txs::cuda {

struct SnapMemory {
    Box bins[blockWarps];
};

inline void atomicEnclose(Box& box, Box other) {
    atomicLower(box.left, other.left);
    atomicLower(box.top, other.top);
    atomicRaise(box.right, other.right);
    atomicRaise(box.bottom, other.bottom);
}

inline RingRecord ringOfEdge(const SnapJob& job, unsigned edge) {
    const auto* rings = reinterpret_cast<const RingRecord*>(job.scene + job.layout.rings);
    unsigned low = 0;
    for (unsigned high = job.rings - 1; low < high;) {
        const unsigned middle = (low + high) / 2;
        if (rings[middle].endEdge <= edge) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return rings[low];
}

/// A thread takes an edge, and so a warp takes a bin.
inline void snapVertices(const SnapJob& job, unsigned block, SnapMemory& memory) {
    auto* parts = reinterpret_cast<PartRecord*>(job.scene + job.layout.parts);
    struct Own {
        Box box;
        unsigned part;
    };
    PerThread<Own> own;
    eachThread([&](unsigned thread) {
        if (thread < blockWarps) {
            memory.bins[thread] = Box::none();
        }
    });
    eachThread([&](unsigned thread) {
        const unsigned index = block * blockThreads + thread;
        if (index >= job.edges) {
            return;
        }
        const RingRecord ring = ringOfEdge(job, index);
        bool sound = true;
        const Edge edge =
            edgeOf(ring, index, reinterpret_cast<const SentVertex*>(job.scene + job.layout.sent),
                   job.limit, sound);
        reinterpret_cast<Edge*>(job.scene + job.layout.edges)[index] = {
            sound ? edge.x0 : unsoundMark, edge.y0, edge.x1, edge.y1};
        if (!sound) {
            atomicRaise(parts[ring.part].faulty, 1);
            // Not every bus has atomics, and all who write here agree.
            *static_cast<volatile int*>(job.fault) = 1;
        }
        own[thread] = {edge.box(ring.rule), ring.part};
        atomicEnclose(memory.bins[thread / warpThreads], own[thread].box);
    });
    eachThread([&](unsigned thread) {
        const unsigned index = block * blockThreads + thread;
        if (index >= job.edges) {
            return;
        }
        const Box bin = memory.bins[thread / warpThreads];
        const unsigned first = index - thread % warpThreads;
        if (index == first) {
            reinterpret_cast<EdgeBin*>(job.scene + job.layout.bins)[index / warpThreads] = {
                bin.top, bin.bottom};
        }
        if (job.fault == nullptr) {
            return;
        }
        // One thread speaks for a bin within one part, or a long outline's atomics would queue up.
        PartRecord& part = parts[own[thread].part];
        const bool onePart = part.firstEdge <= first && first + warpThreads <= part.endEdge;
        if (index == first || !onePart) {
            const Box box = onePart ? Box{bin} : Box{own[thread].box};
            atomicEnclose(part.box, box);
            atomicEnclose(reinterpret_cast<RegionRecord*>(job.scene)[part.region].box, box);
        }
    });
}

inline bool hasColor(const PackJob& job, unsigned frame, int x, int y) {
    const View& view = job.view;
    const std::int64_t step = view.planes > 1 ? view.planeStride : 1 << view.sampleShift;
    Byte* sample = view.at(frame, 0, x, y);
    Word any = 0;
    TXS_ROLLED
    for (unsigned color = 0; color < job.colors; ++color, sample += step) {
        // A float's sign does not count, as -0 is zero.
        any |= view.sampleShift == 0   ? *sample
               : view.sampleShift == 1 ? alignedAt<std::uint16_t>(sample)
                                       : alignedAt<Word>(sample) << 1;
    }
    return any != 0;
}

inline void packBits(const PackJob& job, unsigned block, NoMemory&) {
    const auto width = static_cast<unsigned>(job.view.width);
    const auto height = static_cast<unsigned>(job.view.height);
    const unsigned blocksPerRow = divideRoundingUp(width, packedPixels);
    const unsigned row = block / blocksPerRow;
    const unsigned begin = block % blocksPerRow * packedPixels;
    Word* bits = job.bits + std::uint64_t{row} * wordsInBitRow(job.view.width);
    TXS_ROLLED
    for (unsigned x = begin; x < least(begin + packedPixels, width); x += blockThreads) {
        eachThreadApart([&](unsigned thread) {
            vote(bits + x / 32, thread,
                 x + thread < width && hasColor(job, row / height, static_cast<int>(x + thread),
                                                static_cast<int>(row % height)));
        });
    }
}

} // namespace txs::cuda
