#include "viewer/background/frame.hpp"

namespace txs::viewer {

std::shared_ptr<const Frame> FrameReader::read(engine::Position position) {
    auto frame = std::make_shared<Frame>();
    frame->path = inputs_->path(position.input);
    const double start = nowSeconds();
    // A failure closes the file, so that one that was rewritten is opened afresh.
    std::unique_ptr<io::ImageFile> file = std::move(file_);
    if (!file || openInput_ != position.input) {
        file = inputs_->input(position.input).open(options_);
        openInput_ = position.input;
    }
    frame->info = file->info();
    frame->position = position;
    file->read(std::min(position.frame, frame->info.frames - 1), frame->image);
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
