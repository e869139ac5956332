#include <cmath>

#include <fmt/core.h>

#include "../strided.hpp"
#include "io/image/image_writer.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"
#include "options.hpp"

namespace texelscope {

using namespace txs::api;

struct StackWriter::State {
    std::unique_ptr<txs::io::ImageWriter> writer{};
    /// The sample that a true boolean becomes.
    std::uint8_t truth = 255;
    txs::Image scratch{};
};

namespace {

txs::Metadata metadataToWrite(const ArrayShape& shape, const WriteOptions& options) {
    txs::Metadata metadata{.interval = options.interval};
    if (options.interval) {
        if (!(std::isfinite(*options.interval) && *options.interval > 0)) {
            throw txs::UsageError("the interval is not a positive number of seconds");
        }
        metadata.depth = 1;
        metadata.timePoints = shape.frames;
    }
    if (!options.pixelSize.empty()) {
        metadata.correctPixelSize(txs::parsePixelSize(options.pixelSize));
    }
    for (const std::string& name : options.channelNames) {
        metadata.channels.push_back({name});
    }
    if (!metadata.channels.empty() && std::ssize(metadata.channels) != shape.channels) {
        throw txs::UsageError(fmt::format("there are {} names for {} channels",
                                          metadata.channels.size(), shape.channels));
    }
    return metadata;
}

} // namespace

StackWriter::StackWriter(const std::string& path, const ArrayShape& shape,
                         const WriteOptions& options)
    : state_(std::make_shared<State>()) {
    callingFiles([&] {
        state_->truth = txs::io::sameWord(txs::io::extensionOf(path), ".npy") ? 1 : 255;
        state_->writer = txs::io::createImage(
            path, toEngine(shape), shape.frames, metadataToWrite(shape, options),
            {.notice = inOurWords(options.notice), .threads = options.threads});
    });
}

void StackWriter::append(const View& frames) {
    callingFiles([&] {
        if (frames.memory != Memory::Host) {
            throw txs::UsageError(
                "only frames in ordinary memory are written; download them first");
        }
        const Strided view(frames);
        const bool asItLies = view.layout() == Strided::Layout::Interleaved && !frames.blueFirst &&
                              frames.strides.row > 0 && !frames.shape.boolean;
        for (std::size_t frame = 0; frame < view.count(); ++frame) {
            const txs::ImageView pixels =
                asItLies ? view.stored(frame)
                         : view.gather(frame, state_->scratch, frames.blueFirst);
            if (frames.shape.boolean) {
                for (std::uint8_t& sample : state_->scratch.samples<std::uint8_t>()) {
                    sample = sample != 0 ? state_->truth : 0;
                }
            }
            state_->writer->append(pixels);
        }
    });
}

void StackWriter::finish() {
    callingFiles([&] { state_->writer->finish(); });
}

} // namespace texelscope
