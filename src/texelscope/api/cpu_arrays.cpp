#include <fmt/core.h>

#include "array_frames.hpp"
#include "cpu_state.hpp"
#include "filters/catalogue.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

txs::device::Masks onlyRegion(const txs::device::Masks& masks, std::size_t region) {
    return {masks.frame(), {masks.each()[region]}};
}

void checkGreyTarget(const ArrayFrames& target, const txs::device::Masks& masks,
                     std::size_t frames) {
    checkMaskSize(masks.frame(), target.format().size());
    if (target.format().channels != 1 || target.count() != frames) {
        throw txs::Error(fmt::format("the target needs {} frames of one channel, and has {} of {}",
                                     frames, target.count(), target.format().channels));
    }
}

/// Small whole frames, for which a Frame and its Findings would cost more than the pixels.
void totalFrames(const ArrayFrames& frames, std::size_t first, std::size_t end,
                 const txs::measures::Columns& columns, int ddof, double* into) {
    txs::Image scratch;
    txs::Statistics totals(static_cast<std::size_t>(frames.format().channels));
    for (std::size_t frame = first; frame < end; ++frame) {
        frames.total(frame, columns.detail(), totals, scratch);
        for (const txs::ChannelStatistics& channel : totals) {
            into = writeCells(columns, {.totals = &channel, .ddof = ddof}, into);
        }
    }
}

} // namespace

Strides packedStrides(const ArrayShape& shape) {
    const std::ptrdiff_t sample = shape.type == SampleType::U8    ? 1
                                  : shape.type == SampleType::U16 ? 2
                                                                  : 4;
    const std::ptrdiff_t pixel = sample * shape.channels;
    return {pixel * shape.width * shape.height, pixel * shape.width, pixel, sample};
}

ArrayShape filteredShape(const ArrayShape& source, const FilterChain& chain) {
    return translatingErrors(
        [&] { return toShape(Steps(chain, toEngine(source)).output, source.frames); });
}

CpuMask Cpu::rasterizeSet(const RegionSet& regions, int width, int height) {
    return state_->call([&](Device& device) {
        const txs::Size size = toEngine(Format{width, height}).size();
        return CpuMask(std::make_shared<CpuMask::State>(
            device.rasterize(regionsForFrame(regions, size), size)));
    });
}

void Cpu::fillArray(MutableArrayView array, const CpuMask& mask, const std::vector<double>& values,
                    Side side) {
    state_->call([&](Device& device) {
        const ArrayFrames frames(array);
        const txs::Fill fill{{values.begin(), values.end()}, side == Side::Outside};
        checkMaskSize(mask.state_->frame(), frames.format().size());
        const auto fillRun = [&](std::size_t first, std::size_t end) {
            txs::Image scratch;
            for (std::size_t frame = first; frame < end; ++frame) {
                frames.fill(device, frame, *mask.state_, fill, scratch);
            }
        };
        frames.inRuns(device.pool(), std::cref(fillRun));
    });
}

void Cpu::fillLabels(MutableArrayView target, const CpuMask& mask) {
    state_->call([&](Device& device) {
        const ArrayFrames frames(target);
        const std::size_t regions = mask.state_->each().size();
        checkGreyTarget(frames, *mask.state_, 1);
        checkLabelsFit(regions, frames.format().type);
        txs::Image scratch;
        frames.change(0, scratch, true, [&](const txs::device::Frame& frame) {
            for (std::size_t region = 0; region < regions; ++region) {
                device.fill(frame, onlyRegion(*mask.state_, region),
                            {{static_cast<double>(region + 1)}});
            }
        });
    });
}

void Cpu::fillInstances(MutableArrayView target, const CpuMask& mask, double value) {
    state_->call([&](Device& device) {
        const ArrayFrames frames(target);
        checkGreyTarget(frames, *mask.state_, mask.state_->each().size());
        frames.inRuns(device.pool(), [&](std::size_t first, std::size_t end) {
            txs::Image scratch;
            for (std::size_t frame = first; frame < end; ++frame) {
                frames.fill(device, frame, onlyRegion(*mask.state_, frame), {{value}}, scratch);
            }
        });
    });
}

void Cpu::filterArray(ArrayView source, const FilterChain& chain, MutableArrayView target) {
    state_->call([&](Device& device) {
        const ArrayFrames from(source);
        const ArrayFrames to(target);
        const Steps steps(chain, from.format());
        checkTarget(steps.output, to.format());
        if (from.count() != to.count()) {
            throw txs::Error(fmt::format("the source has {} frames, and the target has {}",
                                         from.count(), to.count()));
        }
        from.inRuns(device.pool(), [&](std::size_t first, std::size_t end) {
            txs::Image input;
            txs::Image output;
            for (std::size_t frame = first; frame < end; ++frame) {
                to.change(frame, output, false, [&](const txs::device::Frame& into) {
                    steps.run(device, from.wrap(frame, input), into);
                });
            }
        });
    });
}

void Cpu::filterArrayInside(MutableArrayView array, const FilterChain& chain, const CpuMask& mask) {
    state_->call([&](Device& device) {
        const ArrayFrames frames(array);
        frames.inRuns(device.pool(), [&](std::size_t first, std::size_t end) {
            txs::Image scratch;
            for (std::size_t frame = first; frame < end; ++frame) {
                frames.change(frame, scratch, true, [&](const txs::device::Frame& pixels) {
                    filterInsideOn(device, pixels, chain, *mask.state_);
                });
            }
        });
    });
}

Figures Cpu::arrayFigures(ArrayView array, const FigureRequest& request, const CpuMask* mask) {
    return state_->call([&](Device& device) {
        const ArrayFrames frames(array);
        const txs::measures::Columns columns = checkedColumns(request);
        const txs::device::Masks* masks = mask != nullptr ? mask->state_.get() : nullptr;
        if (masks != nullptr) {
            checkMaskSize(masks->frame(), frames.format().size());
        }
        const std::size_t regions = masks != nullptr ? masks->each().size() : 1;
        Figures figures{request.columns, frames.count() * regions,
                        static_cast<std::size_t>(frames.format().channels)};
        const std::size_t cellsInFrame = regions * figures.channels * columns.each().size();
        figures.values.resize(frames.count() * cellsInFrame);
        const bool light =
            masks == nullptr && columns.needsOnlyTotals() && frames.format().bytes() < (1U << 20);
        frames.inRuns(device.pool(), [&](std::size_t first, std::size_t end) {
            double* into = figures.values.data() + first * cellsInFrame;
            if (light) {
                totalFrames(frames, first, end, columns, request.ddof, into);
                return;
            }
            txs::Image scratch;
            for (std::size_t frame = first; frame < end; ++frame) {
                into = writeFigures(frames.measure(device, frame, masks, columns, scratch), columns,
                                    request, into);
            }
        });
        return figures;
    });
}

} // namespace texelscope
