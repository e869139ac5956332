#include "engine/job/step_files.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "core/error.hpp"
#include "engine/inputs/channel_files.hpp"
#include "engine/tiles/windows.hpp"
#include "filters/user_shader.hpp"
#include "io/file_ledger.hpp"
#include "io/resume_record.hpp"

namespace txs::engine {

std::shared_ptr<const StepImage> readStepImage(const std::string& path,
                                               const io::ReadOptions& options) {
    io::ReadOptions own{.orient = options.orient, .maxPixels = options.maxPixels};
    own.warn = options.warn;
    own.threads = options.threads;
    own.channelFiles = options.channelFiles;
    own.inWindows = true;
    // A plate's flat field may be one file, or one for each channel as its images are.
    const std::shared_ptr<io::ImageFile> file = channelFilesOf(path, own.channelFiles).empty()
                                                    ? io::openImage(path, own)
                                                    : openChannelFiles(path, own);
    if (const std::size_t frames = file->info().frames; frames != 1) {
        throw FileError(path, fmt::format("it has {} frames, and a filter takes one; texelscope "
                                          "projection makes one of a stack",
                                          frames));
    }
    const ImageFormat format = file->info().format;
    StepImage image;
    if (isTooLargeToKeep(*file, own.maxPixels)) {
        image = *windowedStepImage(file, 0, own.maxPixels, isFloating(format.type));
    } else {
        const auto pixels = std::make_shared<Image>();
        file->read(0, *pixels);
        const ImageView view = pixels->view();
        image = {view,
                 isFloating(format.type) ? MissingSamples::equalTo(view, NAN)
                                         : file->findMissing(0, view),
                 pixels};
    }
    if (!isKernelType(format.type)) {
        image.asFloats = inFloats(image);
    }
    return std::make_shared<StepImage>(std::move(image));
}

std::uint64_t checksumOfSamples(const StepImage& image) {
    const ImageFormat& format = image.pixels.format;
    std::uint64_t total = io::checksum(0, describe(format));
    const auto add = [&](ImageView rows) {
        for (int y = 0; y < rows.format.height; ++y) {
            total = io::checksum(total,
                                 {reinterpret_cast<const char*>(rows.row(y)), format.rowBytes()});
        }
    };
    if (!image.windows) {
        add(image.pixels);
        return total;
    }
    const auto rows = static_cast<int>(std::clamp<std::uint64_t>(
        image.windows->mostPixels / static_cast<std::uint64_t>(format.width), 1,
        static_cast<std::uint64_t>(image.windows->block.height)));
    Image band;
    for (int y = 0; y < format.height; y += rows) {
        image.windows->read({0, y, format.width, std::min(rows, format.height - y)}, band);
        add(band.view());
    }
    return total;
}

void StepImageCache::load(FilterChain& chain, const io::ReadOptions& options) {
    decltype(kept_) named;
    for (FilterStep& step : chain) {
        if (step.enabled && filters::isUserShader(step)) {
            filters::settleShader(step);
        }
        for (auto& [key, operand] : step.images) {
            if (step.enabled && operand.kind == Operand::Kind::File && !operand.image) {
                const std::pair version(fmt::format("{}\n{}\n{}", operand.path, options.orient,
                                                    fmt::join(options.channelFiles, ",")),
                                        io::fileStatus(operand.path).changedNanoseconds);
                std::shared_ptr<const StepImage>& image = kept_[version];
                image = image ? image : readStepImage(operand.path, options);
                operand.image = named[version] = image;
            }
        }
    }
    kept_ = std::move(named);
}

void loadStepImages(FilterChain& chain, const io::ReadOptions& options) {
    StepImageCache().load(chain, options);
}

} // namespace txs::engine
