#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "core/image.hpp"

namespace txs::cpu {

/// Keeps the memory of images that are done with, since the first touch of new memory costs more
/// than most filters. It never holds more images than were once in use together.
class ImagePool : public std::enable_shared_from_this<ImagePool> {
public:
    /// The samples start undefined.
    std::shared_ptr<Image> borrow(const ImageFormat& format) {
        std::size_t capacity = format.bytes();
        auto image = std::make_unique<Image>();
        if (const std::lock_guard lock(mutex_); !idle_.empty()) {
            // The smallest that fits, or else the largest, which is made anew.
            auto found = idle_.lower_bound(capacity);
            auto taken = idle_.extract(found == idle_.end() ? std::prev(found) : found);
            capacity = std::max(capacity, taken.key());
            image = std::move(taken.mapped());
        }
        image->reset(format);
        return {image.release(), [pool = weak_from_this(), capacity](Image* done) {
                    std::unique_ptr<Image> owned(done);
                    if (const auto alive = pool.lock()) {
                        const std::lock_guard lock(alive->mutex_);
                        alive->idle_.emplace(capacity, std::move(owned));
                    }
                }};
    }

private:
    std::mutex mutex_;
    std::multimap<std::size_t, std::unique_ptr<Image>> idle_;
};

} // namespace txs::cpu
