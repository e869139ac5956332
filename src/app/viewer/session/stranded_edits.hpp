#pragma once

#include "viewer/session/session.hpp"

namespace txs::viewer {

/// For edits to a data set or tracks in a format that is not written back: offers a copy of the
/// whole that has them, and goes on with that. False if there can be no such copy.
bool offerCopyOfLabels(Session& session, const std::function<void()>& then);

} // namespace txs::viewer
