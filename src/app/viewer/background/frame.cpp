#include "viewer/background/frame.hpp"

#include "core/error.hpp"

namespace txs::viewer {

std::shared_ptr<const Frame> FrameReader::read(engine::Position position) {
    auto frame = std::make_shared<Frame>();
    frame->path = inputs_->path(position.input);
    if (const std::string_view problem = inputs_->problem(position.input); !problem.empty()) {
        throw Error(std::string(problem));
    }
    const double start = nowSeconds();
    if (!file_ || openInput_ != position.input) {
        file_ = io::openImage(frame->path, options_);
        openInput_ = position.input;
    }
    frame->info = file_->info();
    frame->position = position;
    file_->read(std::min(position.frame, frame->info.frames - 1), frame->image);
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
