#pragma once

#include "viewer/session/session.hpp"

namespace txs::viewer {

struct OpenRequest {
    /// Images, stacks and folders, or a project, region files and shaders, told apart by name.
    std::vector<std::string> paths{};
    /// Opened if it exists, and saved to either way.
    std::string project{};
    std::string regions{};
    /// Work from an autosave, in place of a project file.
    std::optional<document::UnsavedWork> recovered{};
    bool sample = false;
    /// Becomes side B.
    std::string compare{};
    /// For images that are read again.
    std::optional<engine::ProjectionSpec> projection{};
    engine::Position position{};
    /// An image whose pixels that are not zero are one region.
    std::string mask{};
    /// Files or folders that are shown beside `regions`.
    std::vector<std::string> moreRegions{};
    /// Regions that become side B.
    std::string found{};
};

/// In the background. What cannot be read becomes a notice, and the open work stays.
/// `then` runs once the rest is on screen.
void open(Session& session, OpenRequest request, const std::function<void()>& then = {});
void askToOpen(Session& session, FileRequest::Kind kind);
void askToImportRegions(Session& session);
void askToImportMask(Session& session);
void pasteRegions(Session& session);
/// Opens it if it is not among the inputs.
void goToFrame(Session& session, const io::RegionTarget& target);
/// Replaces the open image. Null closes it.
void setStack(Session& session, std::shared_ptr<Stack> stack);

} // namespace txs::viewer
