#include "cpu/compare.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace txs::cpu {
namespace {

/// Narrow, so that a window's rows stay in the cache, and tall, so that few are blurred twice.
constexpr int comparedTileSamples = 192;
constexpr int comparedTileRows = 256;
/// Less than this is done before another thread has woken.
constexpr std::int64_t fewComparedSamples = 1 << 15;

} // namespace

std::vector<ErrorTotals> compareImages(const ImagePair& pair, ThreadPool& pool,
                                       const std::function<bool()>& cancelled) {
    const ImageFormat& format = pair.a.format;
    const Rect frame = Rect::of(format.size());
    const Rect area = pair.inside != nullptr ? intersect(pair.inside->bounds(), frame) : frame;
    const auto channels = static_cast<std::size_t>(format.channels);
    const int width = std::max(comparedTileSamples / format.channels, 16);
    const auto across = static_cast<std::size_t>((area.width + width - 1) / width);
    std::vector<ErrorTotals> totals(channels);
    // A few bands at a time bound the partial results, which are added in one fixed order.
    const int bandsAtOnce = std::max(1, 4096 / static_cast<int>(across * channels + 1));
    const ThreadPool::Alone alone(area.area() * format.channels < fewComparedSamples);
    std::vector<ErrorTotals> parts;
    for (Rect rest = area; !rest.empty();) {
        const int bands = std::min(bandsAtOnce, (rest.height - 1) / comparedTileRows + 1);
        const std::size_t tiles = across * static_cast<std::size_t>(bands);
        parts.assign(tiles * channels, {});
        pool.forEach(tiles, [&](std::size_t tile) {
            if (cancelled && cancelled()) {
                throw Cancelled();
            }
            const Rect whole{rest.x + static_cast<int>(tile % across) * width,
                             rest.y + static_cast<int>(tile / across) * comparedTileRows, width,
                             comparedTileRows};
            compareTile(pair, intersect(whole, rest), &parts[tile * channels]);
        });
        for (std::size_t part = 0; part < parts.size(); ++part) {
            totals[part % channels].add(parts[part]);
        }
        rest.y += bands * comparedTileRows;
        rest.height -= bands * comparedTileRows;
    }
    return totals;
}

} // namespace txs::cpu
