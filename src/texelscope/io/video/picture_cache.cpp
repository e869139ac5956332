#include "io/video/picture_cache.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace txs::io {

void PictureCache::expect(ExpectedReads reads) {
    const std::lock_guard lock(mutex_);
    expected_ = std::move(reads);
    entries_.clear();
}

std::size_t PictureCache::capacity() const {
    // Expected pictures soon go, so more of them may wait.
    const std::size_t budget = std::size_t{expected_ ? 256U : 96U} << 20;
    constexpr std::size_t fewest = 8;
    return pictureBytes_ == 0 ? fewest : std::max(fewest, budget / pictureBytes_);
}

std::shared_ptr<const VideoPicture> PictureCache::take(std::size_t frame) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(frame);
    if (found == entries_.end()) {
        return nullptr;
    }
    std::shared_ptr<const VideoPicture> picture = found->second.picture;
    if (expected_ && --found->second.readsLeft == 0) {
        entries_.erase(found);
    }
    return picture;
}

void PictureCache::add(std::size_t frame, std::shared_ptr<const VideoPicture> picture,
                       std::size_t focus) {
    const std::lock_guard lock(mutex_);
    pictureBytes_ = picture->bytes();
    if (const int reads = expected_ ? expected_(frame) : 1; reads > 0) {
        entries_.try_emplace(frame, Entry{std::move(picture), reads});
    }
    const auto distance = [&](auto entry) {
        return std::max(entry->first, focus) - std::min(entry->first, focus);
    };
    while (entries_.size() > capacity()) {
        const auto last = std::prev(entries_.end());
        entries_.erase(distance(entries_.begin()) >= distance(last) ? entries_.begin() : last);
    }
}

std::vector<std::size_t> PictureCache::awaited(std::size_t from, std::size_t to) const {
    const std::lock_guard lock(mutex_);
    std::vector<std::size_t> frames;
    for (std::size_t frame = to; expected_ && frame-- > from && frames.size() + 1 < capacity();) {
        if (expected_(frame) > 0 && !entries_.contains(frame)) {
            frames.push_back(frame);
        }
    }
    std::reverse(frames.begin(), frames.end());
    return frames;
}

} // namespace txs::io
