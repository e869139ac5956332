#include "engine/job/step_files.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/inputs/channel_files.hpp"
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
    // A plate's flat field may be one file, or one for each channel as its images are.
    const std::unique_ptr<io::ImageFile> file = channelFilesOf(path, own.channelFiles).empty()
                                                    ? io::openImage(path, own)
                                                    : openChannelFiles(path, own);
    if (const std::size_t frames = file->info().frames; frames != 1) {
        throw FileError(path, fmt::format("it has {} frames, and a filter takes one; texelscope "
                                          "projection makes one of a stack",
                                          frames));
    }
    const auto pixels = std::make_shared<Image>();
    file->read(0, *pixels);
    const ImageView view = pixels->view();
    const auto image = std::make_shared<StepImage>(
        StepImage{view,
                  isFloating(view.format.type) ? MissingSamples::equalTo(view, NAN)
                                               : file->findMissing(0, view),
                  pixels});
    image->checksum = io::checksum(io::checksum(0, describe(view.format)),
                                   {reinterpret_cast<const char*>(view.data), view.format.bytes()});
    if (!isKernelType(view.format.type)) {
        image->asFloats = inFloats(*image);
    }
    return image;
}

void StepImageCache::load(FilterChain& chain, const io::ReadOptions& options) {
    decltype(kept_) named;
    for (FilterStep& step : chain) {
        if (step.enabled && filters::isUserShader(step)) {
            filters::settleShader(step);
        }
        for (auto& [key, operand] : step.images) {
            if (step.enabled && operand.kind == Operand::Kind::File && !operand.image) {
                const std::pair version(operand.path,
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
