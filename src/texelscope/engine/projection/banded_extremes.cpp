#include "engine/projection/banded_extremes.hpp"

#include "core/thread_pool.hpp"
#include "core/tiling.hpp"

namespace txs::engine {
namespace {

constexpr std::size_t extremeBandBytes = std::size_t{256} << 10;

/// A whole number of the stack's blocks. 0 if one row of those is too large.
int rowsInBand(const io::FrameGrid& grid) {
    const auto rows = static_cast<int>(extremeBandBytes / grid.format.rowBytes());
    return rows - rows % grid.block.height;
}

} // namespace

bool suitsBands(device::ProjectionKind kind, const io::ImageFile& stack) {
    using enum device::ProjectionKind;
    const io::ImageInfo& info = stack.info();
    // If one frame of a run is damaged, the run is read again in whole frames, which must fit.
    constexpr std::size_t mostBytes = std::size_t{64} << 20;
    return (kind == Maximum || kind == Minimum) && info.frames > 1 && info.uniform &&
           !info.cutShort && !info.marksMissing && info.format.bytes() > 2 * extremeBandBytes &&
           info.format.bytes() <= mostBytes && rowsInBand(stack.gridOf(0)) > 0;
}

void projectInBands(device::ProjectionKind kind, io::ImageFile& stack, std::size_t first,
                    std::size_t count, device::Device& host, Image& into) {
    const io::FrameGrid grid = stack.gridOf(0);
    const Tiling bands(grid.format.size(), {grid.format.width, rowsInBand(grid)});
    into.reset(grid.format);
    host.pool().forEach(bands.count(), [&](std::size_t index) {
        const ThreadPool::Alone keepingToItself(true);
        const Rect area = bands.at(index);
        const auto extremes = host.makeProjection({kind, 0, grid.format.resized(area.size())});
        Image band;
        for (std::size_t frame = first; frame < first + count; ++frame) {
            stack.readWindow(frame, area, band);
            const device::Projection::Layer layer{band.view()};
            extremes->add({&layer, 1});
        }
        copyPixels(extremes->result().view(), into.view().crop(area));
    });
}

} // namespace txs::engine
