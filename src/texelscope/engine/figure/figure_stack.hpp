#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "device/device.hpp"
#include "engine/figure/figure.hpp"
#include "engine/picture/picture.hpp"

namespace txs::engine {

struct Job;

/// A figure for any input. A channel goes by its number or its name, and "" is every channel.
struct FigureSpec {
    /// With none, all.
    std::vector<std::string> channels{};
    /// A later one wins.
    std::vector<std::pair<std::string, std::uint32_t>> colors{};
    std::vector<std::pair<std::string, Window>> windows{};
    FigureStyle style{};
};

/// The job's figure of each frame, with the job's regions, as a stack of its own. Windows that are
/// not given come from the first frame, so that the frames can be compared. The other arguments
/// outlive it. Throws Error.
std::unique_ptr<io::ImageFile> figureStack(std::unique_ptr<io::ImageFile> stack,
                                           const std::string& path, const Job& job,
                                           device::Device& device, Notices& notices);

} // namespace txs::engine
