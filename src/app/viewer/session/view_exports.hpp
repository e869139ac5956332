#pragma once

#include <functional>

#include "viewer/session/session.hpp"
#include "viewer/session/shown_regions.hpp"

namespace txs::viewer {

/// The frame on screen and what applies to it, as copies that another thread can work on.
class ViewSnapshot {
public:
    /// Throws Error if the viewer's device cannot run the recipe.
    ViewSnapshot(const Session& session, Recipe recipe);

    /// Gets the processed picture, and its regions: those on this plane, and then the objects. For
    /// a large frame, see LargeSnapshot.
    using Use = std::function<void(const engine::Picture& result, const io::RegionSet& regions,
                                   const engine::Ground& ground)>;
    void process(Task& task, const Use& use) const;
    /// As a batch writes it.
    void write(const std::string& path, Task& task) const;
    /// The regions as a mask, or as labels.
    void writeMask(const std::string& path, engine::MaskKind kind, Task& task) const;

private:
    void writeAs(engine::Job job, const std::string& path, Task& task) const;
    void writeInTiles(engine::Job job, Task& task) const;

    /// It holds the picture's pixels.
    std::shared_ptr<const Frame> frame_;
    engine::Picture picture_;
    ShownRegions regions_;
    /// It has no regions.
    engine::Job job_;
    DeviceOpener openDevice_;
};

// These need an open image, and may throw.

/// With `panels`, each channel has its own.
void exportFigure(Session& session, bool panels);
void exportLineProfiles(Session& session);
/// Every frame of the file on screen, or each of its projections.
void exportStack(Session& session);
void exportVideo(Session& session);

} // namespace txs::viewer
