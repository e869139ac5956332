#include "cli/like_image.hpp"

#include "cli/console.hpp"
#include "cli/figure_options.hpp"
#include "cli/input_options.hpp"
#include "engine/objects/finder.hpp"
#include "engine/picture/frame_regions.hpp"
#include "engine/projection/projected_stack.hpp"
#include "io/file.hpp"
#include "io/regions/draft.hpp"

namespace txs::cli {

LikeImage::LikeImage(std::string path, const Arguments& arguments) : path_(std::move(path)) {
    const io::ReadOptions options = readOptions(arguments);
    file_ = io::openImage(path_ == "-" ? io::InputFile::standardInput() : io::InputFile(path_),
                          options);
    if (file_->info().frames == 0) {
        throw FileError(path_, "no frame of it is left to find regions for; change --frames");
    }
    if (const auto projection = projectionOf(arguments)) {
        file_ = engine::projectedStack(std::move(file_), *projection, host_, path_, options.warn);
    }
}

void LikeImage::forEachFrame(io::RegionSource& source, const Visit& visit) {
    engine::Notices notices(reportNotice);
    Image pixels;
    for (std::size_t frame = 0; frame < file_->info().frames; ++frame) {
        const engine::Picture picture = engine::readPicture(*file_, frame, path_, pixels);
        visit(picture.index, *io::region_io::blaming(path_, [&] {
                  return engine::regionsOn(picture, source, host_.pool(), notices);
              }));
    }
}

io::RegionSet LikeImage::outlines(io::RegionSource& source) {
    io::RegionSet all{.imageSize = target().size, .imagePath = path_};
    forEachFrame(source, [&](std::size_t frame, const io::RegionSet& own) {
        for (const Region& region : own.regions) {
            const bool bitmap = region.parts.size() == 1 && region.parts[0].bitmap;
            all.regions.push_back(bitmap ? engine::outlined(region) : region);
            if (file_->info().frames > 1) {
                all.regions.back().position = engine::positionOf(info(), frame);
            }
        }
    });
    return all;
}

io::RegionTarget likeTarget(const Arguments& arguments) {
    readOptions(arguments);
    return arguments.has("--like") ? LikeImage(arguments.text("--like"), arguments).target()
                                   : io::RegionTarget{};
}

} // namespace txs::cli
