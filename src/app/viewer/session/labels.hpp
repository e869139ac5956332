#pragma once

#include "viewer/session/notices.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

/// Takes them in place of the regions on screen, and from then on passes each edit to them.
void adoptLabels(Work& work, Labels labels, Notices& notices);
/// Beside those that are open, which keep their edits. The history starts afresh.
void addLabels(Work& work, std::shared_ptr<io::LabelSet> more, Notices& notices);
void dropLabels(Work& work);

/// Brings the regions and lines on screen in step with their files.
void showLabels(Work& work);
/// Shows the regions of the frame on screen, after a move.
void followLabels(Work& work, Notices& notices);

} // namespace txs::viewer
