#include "cli/like_image.hpp"

#include "cli/console.hpp"
#include "cli/shared_options.hpp"
#include "engine/frame_regions.hpp"
#include "io/file.hpp"
#include "io/regions/draft.hpp"

namespace txs::cli {

LikeImage::LikeImage(std::string path, const Arguments& arguments) : path_(std::move(path)) {
    const io::ReadOptions options = readOptions(arguments);
    file_ = io::openImage(path_ == "-" ? io::InputFile::standardInput() : io::InputFile(path_),
                          options);
}

void LikeImage::forEachFrame(io::RegionSource& source, ThreadPool& pool, const Visit& visit) {
    engine::Notices notices([](const std::string& message) { report(message); });
    Image pixels;
    for (std::size_t frame = 0; frame < info().frames; ++frame) {
        file_->read(frame, pixels);
        const MissingSamples missing = file_->findMissing(frame, pixels.view());
        visit(frame, *io::region_io::blaming(path_, [&] {
                  return engine::regionsOn({path_, info(), frame, pixels.view(), missing}, source,
                                           pool, notices);
              }));
    }
}

} // namespace txs::cli
