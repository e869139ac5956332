#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

#include "cuda/operations.hpp"

namespace txs::cuda {
namespace {

constexpr std::size_t totalsBytes = sizeof(Totals<double>);
static_assert(totalsBytes == sizeof(Totals<std::uint64_t>));

bool holdsFloats(const View& view) {
    return view.sampleShift == static_cast<unsigned>(SampleType::F32);
}

std::uint64_t planeBytes(const View& view) {
    return static_cast<std::uint64_t>(view.pixelBytes() * view.width * view.height);
}

/// Rows with nothing between them are one long row, which has only two ragged ends.
View joinRows(View view) {
    if (std::abs(view.rowStride) == view.width * view.pixelBytes() || view.height == 1) {
        view.data = view.at(0, 0, 0, view.rowStride < 0 ? view.height - 1 : 0);
        view.width *= view.height;
        view.height = 1;
        view.rowStride = 0;
    }
    return view;
}

/// One launch, or two if an item is shared among several teams.
class Reduction {
public:
    Reduction(Queue& queue, const Subject& subject)
        : subject_(subject), items_(subject.records() / subject.view.interleaved) {
        if (subject.records() > INT32_MAX) {
            throw Error("one CUDA call gives under 2^31 results; give fewer frames or regions");
        }
        // Enough blocks to fill the card, however few the items.
        const std::uint64_t toFill = divideRoundingUp<std::uint64_t>(
            8 * queue.context()->card().multiprocessors, std::max<std::uint64_t>(items_, 1));
        if (subject.scene != nullptr) {
            sliceRegions(toFill);
        } else {
            sliceFrames(toFill);
        }
        if (slices_ > 1) {
            sliceTotals_ = queue.borrow(subject.records() * slices_ * totalsBytes);
        }
    }

    [[nodiscard]] Queue::Stage stage() const {
        return subject_.scene != nullptr
                   ? Queue::Stage{StageKind::Reduce, "regions"}
                   : Queue::Stage{StageKind::Reduce, {}, items_ * planeBytes(subject_.view)};
    }

    void launch(Queue::Turn& turn, Output output) const {
        const View& view = subject_.view;
        const Output first = slices_ > 1 ? Output{sliceTotals_.get(), Form::Totals} : output;
        if (subject_.scene != nullptr) {
            constexpr std::array kernels{Kernel::regionsU8, Kernel::regionsU16, Kernel::regionsF32};
            turn.launch(kernels.at(view.sampleShift), items_ * slices_,
                        RegionsJob{subject_.scene->job, view, first, slices_});
        } else {
            constexpr std::array sums{Kernel::sumU8, Kernel::sumU16, Kernel::sumF32};
            constexpr std::array full{Kernel::measureU8, Kernel::measureU16, Kernel::measureF32};
            turn.launch((subject_.detail == Detail::Full ? full : sums).at(view.sampleShift),
                        divideRoundingUp(items_ * slices_, blockThreads / teamThreads_),
                        FramesJob{joinRows(view), first, static_cast<unsigned>(items_), slices_,
                                  teamThreads_});
        }
        if (slices_ > 1) {
            const unsigned team = slices_ > 2 * warpThreads ? blockThreads : warpThreads;
            const auto records = static_cast<unsigned>(subject_.records());
            turn.launch(holdsFloats(view) ? Kernel::mergeFloats : Kernel::mergeIntegers,
                        divideRoundingUp(records, blockThreads / team),
                        MergeJob{sliceTotals_.get(), output, records, slices_, team});
        }
    }

private:
    void sliceFrames(std::uint64_t toFill) {
        constexpr std::uint64_t leastForBlock = 16 << 10;
        // It also keeps a thread's sum of floats short, and so accurate.
        constexpr std::uint64_t mostForBlock = 1 << 20;
        const std::uint64_t bytes = planeBytes(subject_.view);
        teamThreads_ = bytes <= leastForBlock ? warpThreads : blockThreads;
        slices_ = static_cast<unsigned>(std::clamp(toFill, divideRoundingUp(bytes, mostForBlock),
                                                   divideRoundingUp(bytes, leastForBlock)));
    }

    /// One large region among many small ones must not be left to one block.
    void sliceRegions(std::uint64_t toFill) {
        constexpr std::uint64_t tilesForBlock = 8;
        constexpr std::uint64_t mostBlocks = 1 << 16;
        const std::uint64_t tiles = subject_.scene->mostTiles;
        const std::uint64_t wanted = std::min({std::max(toFill, tiles / tilesForBlock), tiles,
                                               mostBlocks / std::max<std::uint64_t>(items_, 1)});
        slices_ = static_cast<unsigned>(std::max<std::uint64_t>(wanted, 1));
    }

    const Subject& subject_;
    std::uint64_t items_;
    unsigned slices_ = 1;
    unsigned teamThreads_ = blockThreads;
    Loan sliceTotals_;
};

template <typename Number>
std::vector<ChannelStatistics> readTotals(const Byte* memory, std::size_t records, Detail detail) {
    std::vector<ChannelStatistics> results(records);
    for (ChannelStatistics& result : results) {
        Totals<Number> totals{};
        std::memcpy(&totals, memory, totalsBytes);
        memory += totalsBytes;
        result.count = totals.count;
        if constexpr (std::is_integral_v<Number>) {
            result.integerSum = totals.sum;
            result.integerSquares = totals.squares;
        } else {
            result.integral = false;
            result.floatSum = totals.sum;
            result.floatDeviations = detail == Detail::Full ? totals.squares : 0;
        }
        if (detail == Detail::Full) {
            result.min = totals.min;
            result.max = totals.max;
        }
    }
    return results;
}

} // namespace

std::size_t Subject::records() const {
    return std::size_t{view.frames} * (scene != nullptr ? scene->job.regions : 1) * view.planes *
           view.interleaved;
}

device::Pending<std::vector<ChannelStatistics>> measure(Queue& queue, const Subject& subject) {
    const Reduction reduction(queue, subject);
    const std::size_t records = subject.records();
    const std::size_t bytes = records * totalsBytes;
    const Loan results = queue.borrowPinned(bytes);
    // A kernel writes a few results across the bus sooner than a copy could start.
    constexpr std::size_t mostWrittenAcross = 256;
    const Loan written = records <= mostWrittenAcross ? results : queue.borrow(bytes);
    const Fence fence = queue.run(reduction.stage(), [&](Queue::Turn& turn) {
        turn.hold(results, bytes);
        reduction.launch(turn, {written.get(), Form::Totals});
        if (written != results) {
            turn.copy(results.get(), written.get(), bytes);
        }
    });
    const VertexCheck vertices = subject.scene != nullptr ? subject.scene->vertices : VertexCheck{};
    const auto read = holdsFloats(subject.view) ? readTotals<double> : readTotals<std::uint64_t>;
    return {[fence] { return fence.passed(); },
            [=, detail = subject.detail] {
                fence.wait();
                vertices.require();
                return read(results.get(), records, detail);
            }};
}

std::vector<Statistics> byRegion(const std::vector<ChannelStatistics>& records, int channels) {
    std::vector<Statistics> regions;
    for (auto first = records.begin(); first != records.end(); first += channels) {
        regions.emplace_back(first, first + channels);
    }
    return regions;
}

void measureInto(Queue& queue, const Subject& subject, void* records) {
    const Reduction reduction(queue, subject);
    queue.run(reduction.stage(), [&](Queue::Turn& turn) {
        reduction.launch(turn,
                         {records, subject.detail == Detail::Full ? Form::Statistics : Form::Sum});
    });
}

} // namespace txs::cuda
