#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// Lets GL objects be dropped on any thread, under any context. They wait here until their own
/// context's thread empties the bin. Those that come after the last emptying go with the context.
class Bin : public std::enable_shared_from_this<Bin> {
public:
    Bin() = default;
    Bin(const Bin&) = delete;
    Bin& operator=(const Bin&) = delete;
    ~Bin() {
        const Abandoning abandoning;
        waiting_.clear();
    }

    template <typename Object>
    std::shared_ptr<Object> collectLater(std::shared_ptr<Object> object) {
        Object* plain = object.get();
        return {plain, [bin = shared_from_this(), object = std::move(object)](Object*) mutable {
                    const std::lock_guard lock(bin->mutex_);
                    bin->waiting_.push_back(std::move(object));
                }};
    }

    void empty() {
        std::vector<std::shared_ptr<const void>> taken;
        const std::lock_guard lock(mutex_);
        taken.swap(waiting_);
    }

private:
    std::mutex mutex_;
    std::vector<std::shared_ptr<const void>> waiting_;
};

} // namespace txs::gl
