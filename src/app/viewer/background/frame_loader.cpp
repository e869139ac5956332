#include "viewer/background/frame_loader.hpp"

#include <utility>

#include "viewer/background/tasks.hpp"
#include "viewer/window.hpp"

namespace txs::viewer {
namespace {

constexpr std::size_t cacheBytes = std::size_t{384} << 20;
constexpr std::size_t cacheFrames = 128;
constexpr std::size_t framesAhead = 4;

std::size_t bytesOf(const FrameLoader::Loaded& loaded) {
    // A large frame may hold a pyramid on disk, so only a few are kept.
    return !loaded.frame           ? 0
           : loaded.frame->windows ? cacheBytes / 3
                                   : loaded.frame->format().bytes();
}

} // namespace

FrameLoader::FrameLoader(const std::shared_ptr<const engine::InputList>& inputs,
                         const io::ReadOptions& options, const std::shared_ptr<const Frame>& first)
    : inputs_(inputs->size()),
      reader_(inputs, options, first->projection), cache_{{first->position, first, {}}},
      wanted_(first->position), thread_([this] { serve(); }) {}

FrameLoader::~FrameLoader() {
    {
        const std::lock_guard lock(mutex_);
        stopping_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void FrameLoader::want(engine::Position position, int direction) {
    const std::lock_guard lock(mutex_);
    wanted_ = position;
    direction_ = direction;
    changed_.notify_one();
}

void FrameLoader::holdWhole() {
    holdsWhole_ = true;
}

std::optional<FrameLoader::Loaded> FrameLoader::take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(ready_, std::nullopt);
}

void FrameLoader::serve() {
    Loaded last;
    std::size_t ahead = 0;
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [&] { return stopping_ || wanted_ || ahead > 0; });
        if (stopping_) {
            return;
        }
        const std::optional<engine::Position> wanted = std::exchange(wanted_, std::nullopt);
        const engine::Position next =
            stepped(last.position, direction_, last.frame ? last.frame->info().frames : 1, inputs_);
        lock.unlock();
        last = fetch(wanted.value_or(next));
        lock.lock();
        if (wanted) {
            ready_ = last;
            // Only as many as fit beside the frame on screen.
            ahead = std::min(framesAhead, cacheBytes / 2 / std::max<std::size_t>(bytesOf(last), 1));
            wakeWindow();
        } else {
            --ahead;
        }
    }
}

FrameLoader::Loaded FrameLoader::fetch(engine::Position position) {
    const auto cached = std::find_if(cache_.begin(), cache_.end(), [&](const Loaded& entry) {
        return entry.position == position;
    });
    Loaded loaded{position};
    const bool whole = holdsWhole_;
    if (whole) {
        reader_.holdWhole();
    }
    if (cached != cache_.end()) {
        if (const Frame& frame = *cached->frame;
            frame.version == document::FileVersion::of(frame.path) &&
            !(whole && frame.windows && frame.fitsInMemory())) {
            loaded = *cached;
        }
        cache_.erase(cached);
    }
    if (!loaded.frame) {
        try {
            loaded.frame = reader_.read(position);
        } catch (const std::exception& error) {
            // Not kept: the file may be one that is still being written.
            loaded.error = messageOf(error);
            return loaded;
        }
    }
    std::size_t bytes = bytesOf(loaded);
    std::size_t kept = 0;
    while (kept < std::min(cache_.size(), cacheFrames) &&
           (bytes += bytesOf(cache_[kept])) <= cacheBytes) {
        ++kept;
    }
    cache_.resize(kept);
    cache_.push_front(loaded);
    return loaded;
}

} // namespace txs::viewer
