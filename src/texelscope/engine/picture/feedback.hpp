#pragma once

#include <string>

#include "engine/picture/stages.hpp"
#include "filters/user_shader.hpp"

namespace txs::engine {

/// Carries shaders' persistent buffers through a stack. A frame's result is that of running every
/// frame in turn from the first, in whatever order the frames are asked for.
class Feedback {
public:
    /// As `planFor`, after running any of the picture's `earlier` frames that the buffers have not
    /// been through. For a chain with no such buffers it changes nothing, and any thread may call.
    RecipePlan plan(device::Device& device, const Recipe& recipe, const Picture& picture);

private:
    void runEarlier(device::Device& device, const Recipe& recipe, const Picture& picture,
                    std::size_t first);

    const device::Device* device_ = nullptr;
    std::string path_;
    FilterChain chain_;
    /// The frame that starts from `before_`, and whose run fills `after_`.
    std::size_t index_ = 0;
    filters::ChainMemory before_;
    filters::ChainMemory after_;
};

} // namespace txs::engine
