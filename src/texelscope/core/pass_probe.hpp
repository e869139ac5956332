#pragma once

#include <functional>
#include <string>

#include "core/image.hpp"

namespace txs {

/// Looks into the passes of a user's shader. A plan that has one may run far slower.
struct PassProbe {
    /// What every channel of a compute shader's target holds before the dispatch, with 1 as full
    /// scale. With no probe it is 0.
    float prefill = 0;
    /// Gets what each pass wrote, in their order, under the detail of the pass's StageEvent. The
    /// picture is f32 with 1 as full scale and row 0 at the top. It is neither rounded nor clamped,
    /// unless the shader itself names the format of the image that it stores to.
    std::function<void(const std::string& pass, Image picture)> see{};
};

} // namespace txs
