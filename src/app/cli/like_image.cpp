#include "cli/like_image.hpp"

#include "cli/console.hpp"
#include "cli/input_options.hpp"
#include "cli/job_options.hpp"
#include "engine/objects/finder.hpp"
#include "engine/picture/frame_regions.hpp"
#include "engine/projection/projected_stack.hpp"
#include "engine/tiles/windows.hpp"
#include "io/file.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/format.hpp"

namespace txs::cli {

LikeImage::LikeImage(std::string path, const Arguments& arguments)
    : path_(std::move(path)), notices_(reportNotice) {
    const engine::JobOptions given = jobOptions(arguments);
    const auto projection = given.projectionSpec();
    io::ReadOptions options = given.read;
    options.inWindows = true;
    mostPixels_ = options.maxPixels;
    engine::Input input{path_};
    if (path_ == "-") {
        input.content.emplace(io::InputFile::standardInput());
    }
    file_ = input.open(options);
    if (file_->info().frames == 0) {
        throw FileError(path_, "no frame of it is left to find regions for; change --frames");
    }
    makePrevious_ = [path = path_, options, projected = projection.has_value()] {
        const auto inputs = std::make_shared<engine::InputList>();
        inputs->add(path);
        return engine::PreviousFrames(inputs, options, projected);
    };
    if (projection) {
        file_ = engine::projectedStack(std::move(file_), *projection, host_, path_, options.warn);
    }
}

bool LikeImage::isLarge() const {
    return engine::suitsWindows(*file_, mostPixels_);
}

std::shared_ptr<const io::RegionSet> LikeImage::regionsOn(std::size_t frame,
                                                          io::RegionSource& source) {
    return io::region_io::blaming(path_, [&] {
        // Only objects need the pixels, and a video takes long to decode.
        const bool unread =
            source.followsFrames() && file_->info().uniform && source.recipe().empty();
        engine::Picture picture = isLarge()
                                      ? engine::windowedPicture(*file_, frame, path_, mostPixels_)
                                  : unread ? engine::unreadPicture(*file_, frame, path_, pixels_)
                                           : engine::readPicture(*file_, frame, path_, pixels_);
        const engine::Input input{path_};
        (previous_ ? *previous_ : previous_.emplace(makePrevious_()))
            .attach(picture, *file_, frame, input, true);
        return engine::regionsOn(picture, source, host_, notices_);
    });
}

io::RegionSet LikeImage::outlines(io::RegionSource& source, const io::RegionFormat& format) {
    io::RegionSet all{.imageSize = target().size, .imagePath = path_};
    // COCO and projects would keep a bitmap. The other formats trace one as they write it.
    const bool traced = format.rule == FillRule::Coco || format.holds.frames;
    for (std::size_t frame = 0; frame < frames(); ++frame) {
        const auto place = [&](auto& shape) {
            shape.frames = {};
            if (frames() > 1) {
                shape.frames.edit().only = numberOf(frame);
                shape.position = engine::positionOf(info(), numberOf(frame));
            }
        };
        const std::shared_ptr<const io::RegionSet> own = regionsOn(frame, source);
        for (const Region& region : own->regions) {
            const bool bitmap = region.parts.size() == 1 && region.parts[0].bitmap;
            place(all.regions.emplace_back(bitmap && traced ? engine::outlined(region) : region));
        }
        for (const Mark& mark : own->marks) {
            if (!mark.frames->isEvery()) {
                place(all.marks.emplace_back(mark));
            } else if (frame == 0) {
                all.marks.push_back(mark);
            }
        }
        all.from.unread.insert(own->from.unread.begin(), own->from.unread.end());
    }
    return all;
}

io::RegionTarget likeTarget(const Arguments& arguments) {
    jobOptions(arguments);
    return arguments.has("--like") ? LikeImage(arguments.text("--like"), arguments).target()
                                   : io::RegionTarget{};
}

} // namespace txs::cli
