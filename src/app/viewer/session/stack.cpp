#include "viewer/session/stack.hpp"

namespace txs::viewer {

Stack::Stack(std::vector<std::string> given, std::shared_ptr<const engine::InputList> inputs,
             const io::ReadOptions& options, std::shared_ptr<const Frame> first)
    : given_(std::move(given)), inputs_(std::move(inputs)), frame_(std::move(first)),
      position_(frame_->position), loader_(inputs_, options, frame_) {}

std::size_t Stack::framesInFile() const {
    return frame_->position.input == position_.input ? frame_->info.frames : 1;
}

void Stack::go(engine::Position position, int direction) {
    if (position != position_ || !frame_->derived.empty()) {
        position_ = position;
        loading_ = true;
        loader_.want(position, direction);
    }
}

void Stack::step(int direction) {
    go(stepped(position_, direction, framesInFile(), inputs_->size()), direction);
}

void Stack::goToEnd() {
    go({inputs_->size() - 1, inputs_->size() == 1 ? framesInFile() - 1 : 0}, -1);
}

void Stack::showDerived(std::shared_ptr<const Frame> frame) {
    frame_ = std::move(frame);
    playing = false;
    loading_ = false;
    error_.clear();
}

bool Stack::update() {
    const std::optional<FrameLoader::Loaded> loaded = loader_.take();
    if (!loaded || !loading_) {
        return false;
    }
    loading_ = loaded->position != position_;
    error_ = loaded->error;
    if (loaded->frame) {
        frame_ = loaded->frame;
    }
    return true;
}

} // namespace txs::viewer
