#pragma once

#include <memory>
#include <optional>
#include <string>

#include "document/profile.hpp"
#include "viewer/background/tasks.hpp"

namespace txs::viewer {

struct Session;
struct PassQuestions;

/// What has been asked about the chain's passes, and the latest profile of the whole trip.
struct Profiling {
    bool sideBySide = false;
    bool sweep = false;
    /// The pass that the canvas shows, while the chain has one of that name.
    std::string picture;
    /// Among the faults: the one that the view last went to.
    std::weak_ptr<const void> faults;
    std::size_t fault = 0;

    std::optional<document::Profile> latest;
    std::weak_ptr<Task> task;
};

PassQuestions passQuestions(const Session& session);

// These need an open image.

void runProfile(Session& session);
/// Shows the next pass's picture or the one before, with the result between the last and the first.
void stepThroughPasses(Session& session, int direction);
/// Shows its pass, close up at its first pixel.
void goToNextFault(Session& session);

} // namespace txs::viewer
