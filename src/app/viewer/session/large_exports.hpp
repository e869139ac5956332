#pragma once

#include "viewer/session/view_exports.hpp"

namespace txs::viewer {

/// As ViewSnapshot::process, for a frame that is too large to hold. It takes the objects that are
/// on screen, and does not search again.
class LargeSnapshot {
public:
    /// Throws Error while its objects are lacking.
    LargeSnapshot(const Session& session, Recipe recipe);

    /// The picture is that part of the result alone, with the regions in its own positions. It is
    /// of the finest level on which the part is of a moderate size. Returns that level's scale.
    double processPart(const Rect& area, Task& task, const ViewSnapshot::Use& use) const;
    /// The picture is of full resolution, and has `windows`. There are no regions.
    void processInWindows(Task& task, const ViewSnapshot::Use& use) const;

private:
    ExactSubject subject_;
    ShownRegions regions_;
    DeviceOpener openDevice_;
};

} // namespace txs::viewer
