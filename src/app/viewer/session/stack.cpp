#include "viewer/session/stack.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace txs::viewer {

Stack::Stack(std::vector<std::string> given, std::shared_ptr<const engine::InputList> inputs,
             const io::ReadOptions& options, std::shared_ptr<const Frame> first)
    : given_(std::move(given)), inputs_(std::move(inputs)), frame_(std::move(first)),
      position_(frame_->position), loader_(inputs_, options, frame_) {
    framesPerSecond = static_cast<float>(ownRate().value_or(framesPerSecond));
}

std::optional<double> Stack::ownRate() const {
    // A time lapse would stand still, and a high-speed camera's frames would flash by.
    constexpr double slowest = 1;
    constexpr double fastest = 240;
    const double rate = 1 / frame_->info().metadata.meanInterval().value_or(INFINITY);
    // The interval is from one time point to the next, and not from slice to slice.
    return frame_->info().frames > 1 && frame_->metadata().depth <= 1 && rate >= slowest &&
                   rate <= fastest
               ? std::optional(rate)
               : std::nullopt;
}

void Stack::advance(double now, bool everyFrame) {
    const std::size_t last = framesInFile() - 1;
    const std::optional<double> rate = ownRate();
    if (everyFrame || !rate || position_.frame >= last) {
        const double period = 1.0 / framesPerSecond;
        nextFrameTime = std::max(nextFrameTime + period, now + period / 2);
        step(1);
        return;
    }
    const Metadata& video = frame_->info().metadata;
    if (clock_ && played_ == position_ && clockRate_ == framesPerSecond) {
        go({position_.input, clock_->dueAt(video, now, position_.frame + 1, last)});
    } else {
        clock_.emplace(video, position_.frame, now, framesPerSecond / *rate);
        clockRate_ = framesPerSecond;
    }
    played_ = position_;
    nextFrameTime = position_.frame < last ? clock_->timeOf(video, position_.frame + 1)
                                           : now + 1.0 / framesPerSecond;
}

std::size_t Stack::framesInFile() const {
    return frame_->position.input == position_.input ? frame_->info().frames : 1;
}

void Stack::go(engine::Position position, int direction) {
    if (position != position_ || derived_) {
        position_ = position;
        loading_ = true;
        loader_.want(position, direction);
    }
}

std::optional<document::Axes> Stack::axes() const {
    return frame_->position.input == position_.input
               ? document::Axes::of(frame_->info(), position_.frame)
               : std::nullopt;
}

void Stack::stepSlice(int direction) {
    if (std::optional<document::Axes> place = axes()) {
        place->z = direction > 0 ? std::min(place->z + 1, place->depth - 1)
                                 : std::max<std::size_t>(place->z, 1) - 1;
        go({position_.input, place->frame()}, direction);
    }
}

void Stack::step(int direction) {
    if (std::optional<document::Axes> place = axes(); place && place->both()) {
        const bool atEnd = place->t == (direction > 0 ? place->timePoints - 1 : 0);
        if (!atEnd || (inputs_->size() == 1 && frame_->info().series.empty())) {
            place->t = (place->t + (direction > 0 ? 1 : place->timePoints - 1)) % place->timePoints;
            go({position_.input, place->frame()}, direction);
            return;
        }
        // On to the next series or file.
        place->z = direction > 0 ? place->depth - 1 : 0;
        go(stepped({position_.input, place->frame()}, direction, framesInFile(), inputs_->size()),
           direction);
        return;
    }
    go(stepped(position_, direction, framesInFile(), inputs_->size()), direction);
}

void Stack::goToEnd() {
    go({inputs_->size() - 1, inputs_->size() == 1 ? framesInFile() - 1 : 0}, -1);
}

void Stack::showDerived(std::shared_ptr<const Frame> frame) {
    derived_ = std::move(frame);
    playing = false;
    loading_ = false;
    error_.clear();
}

void Stack::reload() {
    loading_ = true;
    loader_.want(position_, 1);
}

void Stack::holdWhole() {
    if (!std::exchange(holdsWhole_, true)) {
        loader_.holdWhole();
        reload();
    }
}

bool Stack::update() {
    if (!playing || played_ != position_) {
        clock_.reset();
        nextFrameTime = std::min(nextFrameTime, nowSeconds() + 1.0 / framesPerSecond);
    }
    const std::optional<FrameLoader::Loaded> loaded = loader_.take();
    if (!loaded || !loading_) {
        return false;
    }
    loading_ = loaded->position != position_;
    if (loaded->frame && !loading_ && position_.frame >= loaded->frame->info().frames) {
        // The stack has become shorter.
        go({position_.input, loaded->frame->info().frames - 1}, -1);
        return false;
    }
    const bool again = loaded->position == frame_->position && !derived_;
    error_ = again ? "" : loaded->error;
    reloadError_ = again ? loaded->error : "";
    if (loaded->frame) {
        const std::optional<double> before = ownRate();
        frame_ = loaded->frame;
        derived_.reset();
        if (const std::optional<double> rate = ownRate(); rate && rate != before) {
            framesPerSecond = static_cast<float>(*rate);
        }
    }
    return true;
}

} // namespace txs::viewer
