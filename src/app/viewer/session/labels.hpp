#pragma once

#include "viewer/session/notices.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

/// Takes them in place of the regions on screen, and from then on passes each edit to them.
void adoptLabels(Work& work, Labels labels, Notices& notices);
void dropLabels(Work& work);

/// With the edits so far. An image that has yet to be labelled has no regions, and is no failure.
std::shared_ptr<io::RegionSource> regionsOfEachImage(const Labels& labels);

/// Shows the regions of the frame on screen, after a move.
void followLabels(Work& work, Notices& notices);

} // namespace txs::viewer
