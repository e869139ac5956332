#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/image.hpp"
#include "core/region.hpp"

namespace txs::device {

/// Calls that are queued back to back, as a library's caller makes them.
struct Trial {
    std::string name{};
    /// It makes all the calls, and waits for the last.
    std::function<void()> run{};
    int calls = 1;
    /// That one call reads and writes, where moving them is the work.
    std::uint64_t bytes = 0;
};

struct TrialShapes {
    Region star{};
    Region outline{};
    /// For one plane each.
    std::vector<Region> instances{};
    Size instanceFrame{};
    /// How many frames of 64x64 stay in the device's memory.
    std::size_t smallFrames = 0;
};

/// A Device whose calls are so short that timing each would change them.
class HasTrials {
public:
    virtual ~HasTrials() = default;
    /// The image outlives them.
    virtual std::vector<Trial> trials(ImageView image, const TrialShapes& shapes) = 0;
};

} // namespace txs::device
