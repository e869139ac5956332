#pragma once

#include "viewer/session/opening.hpp"

namespace txs::viewer {

/// All that an OpenRequest names, read from disk.
struct Loaded {
    std::optional<Project> project{};
    /// The project's, under those that the user has given.
    engine::JobOptions options{};
    std::string projectPath{};
    std::uint64_t projectStamp = 0;
    std::shared_ptr<Stack> stack{};
    SharedRegions regions{};
    std::vector<Mark> marks{};
    /// Where `regions` came from, if that is one file, or files of which one is a data set.
    std::optional<Labels> labels{};
    std::vector<std::string> shaders{};
    std::vector<std::string> errors{};
};

/// Touches no session, so that it can run on any thread. `shown` is the frame that regions are
/// for, if the request opens no other.
Loaded load(const OpenRequest& request, ViewerOptions options, const engine::OptionTexts& given,
            const Frame* shown);

/// What to call the request while it loads.
std::string leadingName(const OpenRequest& request);

} // namespace txs::viewer
