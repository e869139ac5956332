#pragma once

#include "document/profile.hpp"
#include "measures/catalogue.hpp"
#include "viewer/background/frame.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

struct ProfileSubject {
    std::shared_ptr<const engine::InputList> inputs{};
    std::shared_ptr<const Frame> frame{};
    Recipe recipe{};
    std::vector<Region> regions{};
    /// Of the regions' figures.
    measures::Columns columns{};
    int textureLimit = 0;
    int threads = 0;
};

/// Takes the frame from its file to an encoded result several times, on a new device in the
/// current context, so that the first run is cold. Then it does the same on the CPU.
document::Profile profileTrip(const ProfileSubject& subject, Task& task);

} // namespace txs::viewer
