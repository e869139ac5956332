#include "engine/tiles/windows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/error.hpp"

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

} // namespace txs::engine
