#include "engine/tiles/windows.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/tiling.hpp"
#include "io/image/samples.hpp"

namespace txs::engine {

bool suitsWindows(const io::ImageFile& file, std::uint64_t mostPixels) {
    constexpr std::uint64_t usualPiece = std::uint64_t{1} << 24;
    const io::ImageInfo& info = file.info();
    return std::cmp_greater(info.format.size().area(), std::min(mostPixels, usualPiece)) &&
           !info.cutShort && file.gridOf(0).block != info.format.size();
}

bool isTooLargeToKeep(const io::ImageFile& file, std::uint64_t mostPixels) {
    constexpr std::uint64_t mostKept = std::uint64_t{1} << 26;
    return file.info().frames > 0 &&
           std::cmp_greater(file.info().format.size().area(), std::min(mostPixels, mostKept)) &&
           suitsWindows(file, mostPixels);
}

Picture windowedPicture(io::ImageFile& file, std::size_t frame, std::string path,
                        std::uint64_t mostPixels, std::function<bool()> cancelled,
                        Timeline* timeline) {
    const io::FrameGrid grid = file.gridOf(frame);
    Picture picture = pictureOfFrame(file, frame, std::move(path), {grid.format});
    picture.windows = std::make_shared<const Windows>(
        Windows{grid.block, 0, mostPixels,
                [&file, frame, grid, timeline, cancelled](const Rect& area, Image& into) {
                    if (cancelled && cancelled()) {
                        throw Cancelled();
                    }
                    const CpuStage stage(timeline, StageKind::Decode,
                                         grid.format.resized(area.size()).bytes());
                    return file.readWindow(frame, area, into);
                },
                std::move(cancelled)});
    return picture;
}

std::shared_ptr<const StepImage> windowedStepImage(std::shared_ptr<io::ImageFile> file,
                                                   std::size_t frame, std::uint64_t mostPixels,
                                                   bool nanIsMissing) {
    const io::FrameGrid grid = file->gridOf(frame);
    const auto read = [=, file = std::move(file)](const Rect& area, Image& into) {
        MissingSamples missing = file->readWindow(frame, area, into);
        return nanIsMissing ? MissingSamples::equalTo(into.view(), NAN) : missing;
    };
    return inWindows(grid.format, {grid.block, 0, mostPixels, read});
}

Picture windowOf(const Picture& picture, const Rect& area, Image& buffer) {
    Picture window{picture.path, picture.fileInfo, picture.index};
    if (picture.windows) {
        window.missing = picture.windows->read(area, buffer);
        window.pixels = buffer.view();
    } else {
        window.missing = picture.missing.cropped(area);
        window.pixels = picture.pixels.crop(area);
    }
    return window;
}

Picture channelWindow(const Picture& picture, const Rect& area, int channel, Image& buffer,
                      ThreadPool& pool) {
    const Windows& windows = *picture.windows;
    if (std::cmp_greater(area.area(), windows.mostPixels)) {
        throw Error(
            fmt::format("objects are sought in one piece, and {}x{} is over the limit of {} "
                        "pixels; give --regions to seek them in, or raise --max-pixels",
                        area.width, area.height, windows.mostPixels));
    }
    const ImageFormat& format = picture.pixels.format;
    buffer.reset({area.width, area.height, 1, format.type});
    const Tiling tiling =
        Tiling::suiting(format.size(), windows.block, windows.margin, windows.mostPixels);
    std::vector<std::size_t> tiles = tiling.over(area);
    std::ranges::sort(tiles);
    const std::size_t bytes = bytesPerSample(format.type);
    const auto own = static_cast<std::size_t>(channel);
    std::vector<Span> gaps;
    makeInWaves<Image>(
        pool, tiles.size(),
        [&](std::size_t index, Image& scratch) {
            const Rect part = intersect(tiling.at(tiles[index]), area);
            const MissingSamples missing = windows.read(part, scratch);
            const MutableImageView to = buffer.view().crop(part.moved(-area.x, -area.y));
            for (int y = 0; y < part.height; ++y) {
                io::copyStrided(scratch.view().row(y) + own * bytes, format.pixelBytes(), to.row(y),
                                bytes, bytes, static_cast<std::size_t>(part.width));
            }
            return missing.empty() ? SpanMask()
                                   : missing.channels[own].moved(part.x - area.x, part.y - area.y);
        },
        [&](std::span<SpanMask> wave) {
            for (const SpanMask& some : wave) {
                gaps.insert(gaps.end(), some.spans.begin(), some.spans.end());
            }
        });
    Picture window = Picture::of(buffer.view(), picture.path);
    if (!gaps.empty()) {
        window.missing.channels = {SpanMask::fromSpans(std::move(gaps))};
    }
    return window;
}

} // namespace txs::engine
