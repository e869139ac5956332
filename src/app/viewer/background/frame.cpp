#include "viewer/background/frame.hpp"
#include "cpu/device.hpp"
#include "engine/projection/projected_stack.hpp"

namespace txs::viewer {

std::shared_ptr<const Frame> FrameReader::read(engine::Position position) {
    auto frame = std::make_shared<Frame>();
    frame->path = inputs_->path(position.input);
    const double start = nowSeconds();
    // A failure closes the file, so that one that was rewritten is opened afresh.
    std::unique_ptr<io::ImageFile> file = std::move(file_);
    frame->version = document::FileVersion::of(frame->path);
    if (!file || openInput_ != position.input || openVersion_ != frame->version) {
        openVersion_ = frame->version;
        file = inputs_->input(position.input, options_.difference).open(options_);
        openInput_ = position.input;
        storedFrames_ = file->info().frames;
        if (projection_) {
            host_ =
                host_ ? std::move(host_)
                      : std::make_unique<cpu::Device>(device::Options{.threads = options_.threads});
            file = engine::projectedStack(std::move(file), *projection_, *host_, frame->path,
                                          options_.warn);
        }
        info_ = std::make_shared<io::ImageInfo>(file->info());
    }
    frame->position = position;
    frame->projection = projection_;
    frame->projectedFrames = storedFrames_ / std::max<std::size_t>(info_->frames, 1);
    const std::size_t index = std::min(position.frame, info_->frames - 1);
    static_cast<engine::Picture&>(*frame) =
        engine::readPicture(*file, index, frame->path, frame->image);
    // The frame outlives the file.
    frame->fileInfo = info_;
    file_ = std::move(file);
    frame->decoding = {StageKind::Decode,    stageName(StageKind::Decode), Clock::Cpu, start,
                       nowSeconds() - start, frame->image.format().bytes()};
    return frame;
}

engine::Position stepped(engine::Position from, int direction, std::size_t frames,
                         std::size_t inputs) {
    if (direction > 0) {
        return from.frame + 1 < frames ? engine::Position{from.input, from.frame + 1}
                                       : engine::Position{(from.input + 1) % inputs, 0};
    }
    if (from.frame > 0) {
        return {from.input, from.frame - 1};
    }
    return {(from.input + inputs - 1) % inputs, inputs == 1 ? frames - 1 : 0};
}

} // namespace txs::viewer
