#pragma once

#include <vector>

#include "viewer/session/notices.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

/// A stack's frame is on screen, and its regions are the work's own and no data set's.
bool takesKeyframes(const Work& work);
/// Of the selected regions, in rising order.
std::vector<std::size_t> selectedKeyframes(const Work& work);
bool isOnKeyframe(const Work& work);

/// Gives the selected regions a keyframe on this frame, or takes theirs away.
void toggleKeyframe(Work& work, Notices& notices);
/// Goes to their next one, or with -1 to the one before, if there is one.
void stepToKeyframe(Work& work, int direction);

} // namespace txs::viewer
