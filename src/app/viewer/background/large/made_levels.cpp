#include "viewer/background/large/made_levels.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/arithmetic.hpp"
#include "document/levels.hpp"
#include "engine/tiles/windows.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"
#include "viewer/background/mistake.hpp"

namespace txs::viewer {
namespace {

/// Fills `to` with the pixels of `from` that are nearest to its own.
void stretchOver(ImageView from, MutableImageView to) {
    const std::size_t bytes = to.format.pixelBytes();
    const auto nearest = [](int place, int length, int sourceLength) {
        return static_cast<int>((2 * std::int64_t{place} + 1) * sourceLength /
                                (2 * std::int64_t{length}));
    };
    for (int y = 0; y < to.format.height; ++y) {
        const std::byte* row = from.row(nearest(y, to.format.height, from.format.height));
        for (int x = 0; x < to.format.width; ++x) {
            const int column = nearest(x, to.format.width, from.format.width);
            std::memcpy(to.row(y) + static_cast<std::size_t>(x) * bytes,
                        row + static_cast<std::size_t>(column) * bytes, bytes);
        }
    }
}

std::uint64_t placeOfRow(std::uint64_t start, const ImageFormat& plane, int x, int y) {
    return start + static_cast<std::uint64_t>(y) * plane.rowBytes() +
           static_cast<std::uint64_t>(x) * plane.pixelBytes();
}

} // namespace

MadeLevels::MadeLevels(engine::Picture source, std::int64_t overviewPixels)
    : source_(std::move(source)),
      marksMissing_(source_.info().marksMissing && !isFloating(source_.pixels.format.type)) {
    const Size size = source_.pixels.format.size();
    while (document::sizeAtScale(size, overviewFactor_).area() > overviewPixels) {
        overviewFactor_ *= 2;
    }
    // Half the size would take most of the room, and the source itself serves nearly as well.
    std::uint64_t used = 0;
    for (int factor = overviewFactor_ / 2; factor >= 4; factor /= 2) {
        std::uint64_t end = used;
        for (const ImageFormat& plane : formatsAt(factor)) {
            end += plane.bytes();
        }
        if (end > mostFileBytes) {
            break;
        }
        places_[factor] = std::exchange(used, end);
    }
    // No pixel of any level lies across two tiles.
    const Windows& windows = *source_.windows;
    const auto side = [&](int ofBlock) {
        return divideRoundingUp(ofBlock, overviewFactor_) * overviewFactor_;
    };
    tiling_ = Tiling::suiting(size, windows.block, 0, windows.mostPixels,
                              {side(windows.block.width), side(windows.block.height)});
    for (const ImageFormat& plane : formatsAt(overviewFactor_)) {
        overview_.push_back(Image::zeros(plane));
    }
    sampleRoughly();
}

std::vector<ImageFormat> MadeLevels::formatsAt(int factor) const {
    const ImageFormat& format = source_.pixels.format;
    std::vector formats{format.resized(document::sizeAtScale(format.size(), factor))};
    if (marksMissing_) {
        formats.push_back(formats.front().retyped(SampleType::U8));
    }
    return formats;
}

MadeLevels::Planes MadeLevels::planesIn(const Rect& area) const {
    Planes planes(marksMissing_ ? 2 : 1);
    const MissingSamples missing = source_.windows->read(area, planes.front());
    if (marksMissing_) {
        planes.back().reset(planes.front().format().retyped(SampleType::U8));
        std::ranges::fill(planes.back().samples<std::uint8_t>(), 1);
        missing.paint(planes.back().view(), 0);
    }
    return planes;
}

void MadeLevels::sampleRoughly() {
    constexpr std::int64_t bytesToDecode = 48 << 20;
    const Size size = source_.pixels.format.size();
    const Size overview = overview_.front().format().size();
    const Windows& windows = *source_.windows;
    const std::int64_t pixels =
        bytesToDecode / static_cast<std::int64_t>(source_.pixels.format.pixelBytes());
    // Whole rows, where they cost little more than one of their pixels. Else a pixel of some tiles.
    const bool byRows = (windows.block.width >= size.width || windows.block.height == 1) &&
                        std::cmp_less_equal(size.width, windows.mostPixels);
    const std::int64_t reads =
        pixels / (byRows ? Size{size.width, windows.block.height} : windows.block).area();
    const auto side =
        static_cast<int>(std::clamp(std::sqrt(static_cast<double>(reads)), 1.0, 32.0));
    const int columns = byRows ? 1 : std::min(side, overview.width);
    const auto rows =
        static_cast<int>(std::clamp<std::int64_t>(byRows ? reads : side, 1, overview.height));
    const auto edge = [](int index, int count, int length) {
        return static_cast<int>(std::int64_t{index} * length / count);
    };
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const Rect cell = Rect::between(
                edge(column, columns, overview.width), edge(row, rows, overview.height),
                edge(column + 1, columns, overview.width), edge(row + 1, rows, overview.height));
            const Rect sampled{byRows ? 0 : edge(2 * column + 1, 2 * columns, size.width),
                               edge(2 * row + 1, 2 * rows, size.height), byRows ? size.width : 1,
                               1};
            // `make` tells of a damaged block.
            mistakeIn([&] {
                const Planes planes = planesIn(sampled);
                for (std::size_t plane = 0; plane < planes.size(); ++plane) {
                    stretchOver(planes[plane].view(), overview_[plane].view().crop(cell));
                }
            });
        }
    }
}

MadeLevels::Reduced MadeLevels::reduce(const Rect& area) const {
    Reduced tile{area};
    Planes whole;
    tile.error = mistakeIn([&] { whole = planesIn(area); });
    const Planes* before = &whole;
    for (int factor = 2; tile.error.empty() && factor <= overviewFactor_; factor *= 2) {
        Planes& planes = tile.byFactor[factor];
        for (const Image& plane : *before) {
            // A mean with a missing sample would be taken for a measurement.
            planes.push_back(io::halved(plane.view(), source_.info().marksMissing));
        }
        before = &planes;
    }
    std::erase_if(tile.byFactor, [&](const auto& level) {
        return level.first != overviewFactor_ && !places_.contains(level.first);
    });
    return tile;
}

void MadeLevels::store(const Reduced& tile) {
    problem_ = problem_.empty() && !tile.error.empty()
                   ? tile.error + "; that part is blank on the coarser levels"
                   : problem_;
    for (const auto& [factor, planes] : tile.byFactor) {
        const int left = tile.area.x / factor;
        const int top = tile.area.y / factor;
        const std::vector<ImageFormat> formats = formatsAt(factor);
        std::uint64_t start = factor == overviewFactor_ ? 0 : places_.at(factor);
        for (std::size_t plane = 0; plane < planes.size(); start += formats[plane++].bytes()) {
            const ImageView pixels = planes[plane].view();
            if (factor == overviewFactor_) {
                const std::lock_guard lock(overviewMutex_);
                copyPixels(pixels, overview_[plane].view().crop(
                                       Rect::of(pixels.format.size()).moved(left, top)));
                continue;
            }
            for (int y = 0; y < pixels.format.height && !outOfRoom_; ++y) {
                outOfRoom_ = !file_.write(placeOfRow(start, formats[plane], left, top + y),
                                          {pixels.row<char>(y), pixels.format.rowBytes()});
            }
        }
    }
}

std::string MadeLevels::make(ThreadPool& pool, const std::function<void(double)>& report) {
    constexpr double showingSeconds = 1;
    const std::lock_guard lock(making_);
    const std::size_t first = tilesDone_;
    const auto share = [&] {
        return static_cast<double>(tilesDone_) / static_cast<double>(tiling_.count());
    };
    double shown = nowSeconds();
    makeInWaves<char>(
        pool, tiling_.count() - first,
        [&](std::size_t index, char&) {
            report(share());
            return reduce(tiling_.at(first + index));
        },
        [&](std::span<Reduced> wave) {
            for (const Reduced& tile : wave) {
                store(tile);
                ++tilesDone_;
            }
            if (nowSeconds() > shown + showingSeconds) {
                shown = nowSeconds();
                ++revision_;
            }
        });
    finished_ = true;
    ++revision_;
    return outOfRoom_ ? source_.path + ": the temporary folder has no room for its coarser levels, "
                                       "so it is sharp only from close by; set TMPDIR to another"
                      : problem_;
}

std::vector<int> MadeLevels::factors() const {
    std::vector<int> all;
    for (const auto& [factor, place] : places_) {
        if (finished_ && !outOfRoom_) {
            all.push_back(factor);
        }
    }
    all.push_back(overviewFactor_);
    return all;
}

MissingSamples MadeLevels::read(int factor, const Rect& area, Image& into) const {
    Image presence;
    const std::vector<ImageFormat> formats = formatsAt(factor);
    std::uint64_t start = factor == overviewFactor_ ? 0 : places_.at(factor);
    for (std::size_t plane = 0; plane < formats.size(); start += formats[plane++].bytes()) {
        Image& own = plane == 0 ? into : presence;
        own.reset(formats[plane].resized(area.size()));
        if (factor == overviewFactor_) {
            const std::lock_guard lock(overviewMutex_);
            copyPixels(overview_[plane].view().crop(area), own.view());
            continue;
        }
        for (int y = 0; y < area.height; ++y) {
            // The file ends early where its last tiles were damaged.
            if (!file_.read(placeOfRow(start, formats[plane], area.x, area.y + y),
                            own.view().row(y), own.format().rowBytes())) {
                std::memset(own.view().row(y), 0, own.format().rowBytes());
            }
        }
    }
    return marksMissing_ ? MissingSamples::equalTo(presence.view(), 0) : MissingSamples{};
}

} // namespace txs::viewer
