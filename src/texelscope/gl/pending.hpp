#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "gl/plumbing/objects.hpp"

namespace txs::gl {

/// A result that the GPU is still working on. Use it on its device's thread.
template <typename Result> class Pending {
public:
    /// Placed after the work has been issued. `collect` runs once the GPU is past it.
    explicit Pending(std::function<Result()> collect)
        : fence_(std::make_unique<Fence>()), collect_(std::move(collect)) {}

    /// Never blocks.
    [[nodiscard]] bool ready() const { return fence_->reached(); }

    /// Blocks until the result is there.
    Result get() const {
        fence_->wait();
        return collect_();
    }

private:
    std::unique_ptr<Fence> fence_;
    std::function<Result()> collect_;
};

} // namespace txs::gl
