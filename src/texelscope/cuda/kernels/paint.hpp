#pragma once

#include "cuda/kernels/cover.hpp"

// Fills and masks. A block takes one tile of one frame, and a thread takes 16 aligned bytes at a
// time. Where an edge or a row's end cuts those, it stores single samples, so that a fill never
// writes to a pixel that it does not cover.

namespace txs::cuda {

struct PaintMemory {
    CoverMemory cover;
    Ink inks[4];
};

/// Ones over the samples of a word whose bits are set, of which the first is the lowest.
inline Word spreadOverSamples(Word bits, unsigned sampleShift) {
    return sampleShift == 0   ? ((bits & 15) * 0x00204081 & 0x01010101) * 0xFF
           : sampleShift == 1 ? ((bits & 3) * 0x00008001 & 0x00010001) * 0xFFFF
                              : 0 - (bits & 1);
}

/// One tile of one plane.
class Canvas {
public:
    Canvas(const View& view, unsigned frame, unsigned plane, Tile tile)
        : corner_(view.at(frame, plane, tile.left, tile.top)), stride_(view.rowStride),
          rows_(static_cast<unsigned>(tile.height)), channels_(view.interleaved),
          shift_(view.sampleShift),
          rowBytes_(static_cast<unsigned>(tile.width) * channels_ << shift_),
          aligned_(misalignment(corner_) == 0 && stride_ % 16 == 0) {}

    /// Whether `clear` can do it: its rows are whole vectors, with nothing between them.
    [[nodiscard]] bool isOneRun() const { return aligned_ && stride_ == rowBytes_; }

    void clear() const {
        eachThreadApart([&](unsigned thread) {
            for (unsigned at = 16 * thread; at < rows_ * rowBytes_; at += 16 * blockThreads) {
                alignedAt<Vector>(corner_ + at) = Vector{};
            }
        });
    }

    /// `inks` has one for each interleaved channel.
    void paint(const Cover& cover, const Ink* inks, Painting painting) const {
        const bool opaque = painting >= Painting::Union;
        const Word inverted = painting == Painting::Outside ? ~0U : 0;
        const unsigned vectors = divideRoundingUp(rowBytes_, 16) + (aligned_ ? 0 : 1);
        eachThread([&](unsigned thread) {
            TXS_ROLLED
            for (SlotWalk at(thread, blockThreads, vectors); at.row < rows_; at.advance()) {
                Byte* row = corner_ + at.row * stride_;
                const unsigned skew = misalignment(row);
                const unsigned begin = most(16 * at.slot, skew) - skew;
                const unsigned end = least(16 * at.slot + 16 - skew, rowBytes_);
                if (begin >= end) {
                    continue;
                }
                const unsigned pixel = pixelOf(begin >> shift_);
                const Word all = (2U << (pixelOf((end >> shift_) - 1) - pixel)) - 1;
                const Word bits = (cover.bitsFrom(pixel, at.row) ^ inverted) & all;
                if (bits == 0 && !opaque) {
                    continue;
                }
                const unsigned channel = (begin >> shift_) - pixel * channels_;
                if (end - begin == 16 && (opaque || bits == all)) {
                    storeVector(row + begin, inks[channel], bits, all);
                } else {
                    storeSamples(row + begin, end - begin, inks[channel], channel, bits, opaque);
                }
            }
        });
    }

private:
    /// Exact for the 16,256 samples of a tile's row.
    [[nodiscard]] unsigned pixelOf(unsigned sample) const {
        return channels_ == 3 ? sample * 21846 >> 16 : sample >> channels_ / 2;
    }

    void storeVector(Byte* address, const Ink& ink, Word bits, Word all) const {
        Vector value{ink.value[0], ink.value[1], ink.value[2], ink.value[3]};
        if (bits != all) {
            const unsigned each = 4U >> shift_;
            value &=
                Vector{spreadOverSamples(bits, shift_), spreadOverSamples(bits >> each, shift_),
                       spreadOverSamples(bits >> 2 * each, shift_),
                       spreadOverSamples(bits >> 3 * each, shift_)};
        }
        alignedAt<Vector>(address) = value;
    }

    void storeSamples(Byte* address, unsigned bytes, const Ink& ink, unsigned channel, Word bits,
                      bool opaque) const {
        TXS_ROLLED
        for (unsigned at = 0; at < bytes; at += 1U << shift_) {
            const bool inside = (bits >> pixelOf(channel + (at >> shift_)) & 1) != 0;
            if (!inside && !opaque) {
                continue;
            }
            const Word value = inside ? ink.value[at / 4] >> at % 4 * 8 : 0;
            if (shift_ == 0) {
                address[at] = static_cast<Byte>(value);
            } else if (shift_ == 1) {
                alignedAt<std::uint16_t>(address + at) = static_cast<std::uint16_t>(value);
            } else {
                alignedAt<Word>(address + at) = value;
            }
        }
    }

    Byte* corner_;
    std::int64_t stride_;
    unsigned rows_, channels_, shift_, rowBytes_;
    bool aligned_;
};

inline void paintTiles(const PaintJob& job, unsigned block, PaintMemory& memory) {
    const unsigned frame = block / job.tiling.count;
    const Tile tile = job.tiling.at(block % job.tiling.count);
    const RegionRecord wanted = regionOf(
        job.scene, job.painting == Painting::RegionInEachFrame ? frame : job.scene.regions);
    if (const Canvas canvas(job.view, frame, 0, tile);
        job.painting >= Painting::Union && !tile.meets(wanted.box) && canvas.isOneRun()) {
        canvas.clear();
        return;
    }

    Cover cover(job.scene, job.view.width, memory.cover);
    bool any = false;
    cover.clear(tile);
    cover.forParts(wanted.firstPart, wanted.endPart, [&](const PartRecord& part) {
        cover.add(part);
        any = true;
    });
    if (!any && job.painting == Painting::Inside) {
        return;
    }
    // A lane to a word would be no quicker, as a warp reads a job at one address at a time.
    eachThread([&](unsigned thread) {
        if (const unsigned ink = thread / warpThreads;
            thread % warpThreads == 0 && ink < job.view.planes * job.view.interleaved) {
            TXS_UNROLLED
            for (unsigned word = 0; word < 4; ++word) {
                memory.inks[ink].value[word] = job.inks[ink].value[word];
            }
        }
    });
    TXS_ROLLED
    for (unsigned plane = 0; plane < job.view.planes; ++plane) {
        Canvas(job.view, frame, plane, tile).paint(cover, memory.inks + plane, job.painting);
    }
}

/// Paints zeros, and then each part over those before it.
inline void labelTiles(const PaintJob& job, unsigned block, PaintMemory& memory) {
    const Tile tile = job.tiling.at(block % job.tiling.count);
    const Canvas canvas(job.view, block / job.tiling.count, 0, tile);
    Cover cover(job.scene, job.view.width, memory.cover);
    const auto paint = [&](unsigned label, Painting painting) {
        const unsigned shift = job.view.sampleShift;
        const Word word = shift == 0   ? label * 0x01010101
                          : shift == 1 ? label * 0x00010001
                                       : __builtin_bit_cast(Word, static_cast<float>(label));
        eachThread([&](unsigned thread) {
            if (thread < 4) {
                memory.inks[0].value[thread] = word;
            }
        });
        canvas.paint(cover, memory.inks, painting);
    };
    cover.clear(tile);
    paint(0, Painting::Outside);
    cover.forParts(0, regionOf(job.scene, job.scene.regions).endPart, [&](const PartRecord& part) {
        cover.add(part);
        paint(part.region + 1, Painting::Inside);
        cover.clear(tile);
    });
}

} // namespace txs::cuda
