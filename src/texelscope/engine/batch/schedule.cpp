#include "engine/batch/schedule.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "engine/inputs/posix_files.hpp"

namespace txs::engine {

Schedule::Schedule(const Job& job, std::size_t workers)
    : feed_(job), workers_(workers), budget_(std::min(usableMemory() / 4, std::uint64_t{1} << 30)) {
}

Piece* Schedule::takeFromFeed(std::unique_lock<std::mutex>& lock) {
    Piece& piece = pieces_.emplace_back(Piece{.state = Piece::State::Running});
    feeding_ = true;
    lock.unlock();
    auto inputs = std::make_shared<std::vector<Input>>(feed_.take(fileGrain_));
    lock.lock();
    feeding_ = false;
    piece.last = inputs->size();
    piece.inputs = std::move(inputs);
    for (const Input& input : *piece.inputs) {
        piece.held += input.content ? input.content->head().size() : 0;
    }
    held_ += piece.held;
    forWorkers_.notify_one();
    return &piece;
}

Piece* Schedule::take() {
    const std::size_t window = 4 * workers_;
    std::unique_lock lock(mutex_);
    for (; !stopped_ && (!pieces_.empty() || feed_.left() > 0); forWorkers_.wait(lock)) {
        auto waiting = pieces_.begin();
        std::size_t ahead = 0;
        for (; waiting != pieces_.end() && waiting->state != Piece::State::Waiting; ++waiting) {
            ++ahead;
        }
        if (ahead >= window) {
            continue;
        }
        if (waiting == pieces_.end()) {
            if (feeding_ || feed_.left() == 0 || held_ > budget_ / 4) {
                continue;
            }
            return takeFromFeed(lock);
        }
        const Stack* stack = waiting->stack.get();
        const std::size_t end = waiting->first + (stack ? stack->grain : fileGrain_);
        if (end < waiting->last && !(stack && stack->abandoned)) {
            waiting = pieces_.insert(waiting, {.first = std::exchange(waiting->first, end),
                                               .last = end,
                                               .inputs = waiting->inputs,
                                               .stack = waiting->stack});
        }
        waiting->state = Piece::State::Running;
        return &*waiting;
    }
    return nullptr;
}

void Schedule::cut(Piece& piece, std::size_t at, std::shared_ptr<Stack> found,
                   std::size_t firstFrame) {
    const std::lock_guard lock(mutex_);
    const auto next = std::next(std::find_if(pieces_.begin(), pieces_.end(),
                                             [&](const Piece& other) { return &other == &piece; }));
    const std::size_t rest = found ? at + 1 : at;
    if (found) {
        const std::size_t frames = found->file->info().frames;
        pieces_.insert(next, {.first = std::min(firstFrame, frames),
                              .last = frames,
                              .inputs = piece.inputs,
                              .stack = std::move(found)});
    }
    if (rest < piece.last) {
        pieces_.insert(
            next,
            {.first = rest, .last = piece.last, .inputs = piece.inputs, .stack = piece.stack});
    }
    piece.last = at;
    forWorkers_.notify_all();
    forConsumer_.notify_one();
}

void Schedule::finish(Piece& piece) {
    const std::lock_guard lock(mutex_);
    piece.state = Piece::State::Done;
    if (&piece == &pieces_.front()) {
        forConsumer_.notify_one();
    }
}

bool Schedule::lease(Piece& piece, std::uint64_t bytes) {
    std::unique_lock lock(mutex_);
    forWorkers_.wait(
        lock, [&] { return stopped_ || leased_ + bytes <= budget_ || &piece == &pieces_.front(); });
    leased_ += bytes;
    piece.leased += bytes;
    return !stopped_;
}

void Schedule::release(Piece& piece) {
    const std::lock_guard lock(mutex_);
    leased_ -= std::exchange(piece.leased, 0);
    forWorkers_.notify_all();
}

std::size_t Schedule::unfinished() const {
    const std::lock_guard lock(mutex_);
    std::size_t items = feed_.left();
    for (const Piece& piece : pieces_) {
        items += piece.state == Piece::State::Done ? 0 : piece.last - piece.first;
    }
    return items;
}

Piece* Schedule::front() {
    std::unique_lock lock(mutex_);
    const auto done = [&] {
        return !pieces_.empty() && pieces_.front().state == Piece::State::Done;
    };
    if (!done()) {
        forConsumer_.wait_for(lock, std::chrono::milliseconds(50));
    }
    return done() ? &pieces_.front() : nullptr;
}

void Schedule::popFront() {
    const std::lock_guard lock(mutex_);
    leased_ -= pieces_.front().leased;
    held_ -= pieces_.front().held;
    pieces_.pop_front();
    forWorkers_.notify_all();
}

bool Schedule::empty() const {
    const std::lock_guard lock(mutex_);
    return pieces_.empty() && feed_.left() == 0;
}

void Schedule::stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    feed_.stop();
    forWorkers_.notify_all();
}

} // namespace txs::engine
