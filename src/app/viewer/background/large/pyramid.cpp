#include "viewer/background/large/pyramid.hpp"

#include <mutex>

#include <fmt/core.h>

#include "core/error.hpp"
#include "document/levels.hpp"

namespace txs::viewer {
namespace {

using ReadWindow = decltype(Windows::read);

Level levelLike(const engine::Picture& full, Size size, double scale, ReadWindow read) {
    engine::Picture picture{
        full.path, full.fileInfo, full.index, {full.pixels.format.resized(size)}};
    Windows windows = *full.windows;
    windows.read = std::move(read);
    picture.windows = std::make_shared<const Windows>(std::move(windows));
    return {std::move(picture), scale};
}

/// It is opened when it is first read, since most are never looked at.
struct LevelFile {
    std::mutex mutex;
    std::unique_ptr<io::ImageFile> file;
};

} // namespace

Pyramid::Pyramid(engine::Picture full, std::shared_ptr<io::ImageFile> file, std::size_t frame,
                 const OpenLevel& open)
    : file_(std::move(file)), own_{{std::move(full)}} {
    // About a screenful, unless its channels are very many.
    const engine::Picture& picture = own_.front().picture;
    const std::uint64_t mostPixels = picture.windows->mostPixels;
    overviewPixels_ = static_cast<std::int64_t>(std::clamp<std::uint64_t>(
        std::min<std::uint64_t>(mostPixels / 2, (32U << 20U) / picture.pixels.format.pixelBytes()),
        1, 1U << 21U));
    if (open) {
        addOwnLevels(frame, open);
    }
    const engine::Picture& smallest = own_.back().picture;
    if (const std::int64_t pixels = smallest.pixels.format.size().area();
        own_.size() == 1 || pixels > 4 * overviewPixels_ || std::cmp_greater(pixels, mostPixels)) {
        made_ = std::make_unique<MadeLevels>(smallest, overviewPixels_);
    }
}

void Pyramid::addOwnLevels(std::size_t frame, const OpenLevel& open) {
    const engine::Picture full = own_.front().picture;
    const ImageFormat& format = full.pixels.format;
    const std::vector<Size>& sizes = file_->info().levels;
    if (sizes.size() < 2 || sizes.front() != format.size()) {
        return;
    }
    auto smallest = std::make_shared<LevelFile>();
    io::FrameGrid grid;
    try {
        smallest->file = open(sizes.size() - 1);
        grid = smallest->file->gridOf(frame);
    } catch (const Error&) {
        // Full resolution may be sound, and levels can be made of it.
        return;
    }
    // Only the first frame is sure to have them.
    if (grid.format != format.resized(sizes.back())) {
        return;
    }
    for (std::size_t level = 1; level < sizes.size(); ++level) {
        const ImageFormat wanted = format.resized(sizes[level]);
        const auto own = level + 1 == sizes.size() ? smallest : std::make_shared<LevelFile>();
        const auto read = [=, path = full.path](const Rect& area, Image& into) {
            std::unique_lock lock(own->mutex);
            own->file = own->file ? std::move(own->file) : open(level);
            io::ImageFile& file = *own->file;
            lock.unlock();
            if (file.gridOf(frame).format != wanted) {
                throw FileError(path, fmt::format("its level {} is not {}; export it again", level,
                                                  describe(wanted)));
            }
            return file.readWindow(frame, area, into);
        };
        own_.push_back(levelLike(full, sizes[level],
                                 document::scaleOfLevel(format.size(), sizes[level]), read));
    }
}

std::vector<Level> Pyramid::levels() const {
    std::vector<Level> all = own_;
    const bool rough = unfinished() != nullptr;
    for (const int factor : made_ ? made_->factors() : std::vector<int>()) {
        const Level& source = own_.back();
        all.push_back(levelLike(
            source.picture, document::sizeAtScale(source.picture.pixels.format.size(), factor),
            source.scale * factor, [made = made_.get(), factor](const Rect& area, Image& into) {
                return made->read(factor, area, into);
            }));
        all.back().rough = rough;
    }
    return all;
}

engine::Picture watched(engine::Picture picture, std::function<void(const Rect&)> before) {
    if (picture.windows) {
        Windows windows = *picture.windows;
        windows.read = [read = windows.read, before = std::move(before)](const Rect& area,
                                                                         Image& into) {
            before(area);
            return read(area, into);
        };
        picture.windows = std::make_shared<const Windows>(std::move(windows));
    }
    return picture;
}

} // namespace txs::viewer
