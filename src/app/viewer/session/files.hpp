#pragma once

#include "viewer/session/session.hpp"

namespace txs::viewer {

// opening.cpp

struct OpenRequest {
    /// Images, stacks and folders, or a project, region files and shaders, told apart by name.
    std::vector<std::string> paths{};
    /// Opened if it exists, and saved to either way.
    std::string project{};
    std::string regions{};
    /// Work from an autosave, in place of a project file.
    std::optional<document::UnsavedWork> recovered{};
    bool sample = false;
};

/// In the background. What cannot be read becomes a notice, and the open work stays.
void open(Session& session, OpenRequest request);
void askToOpen(Session& session, FileRequest::Kind kind);
void askToImportRegions(Session& session);
void pasteRegions(Session& session);
void askToAddShader(Session& session, const std::function<void(FilterStep)>& add);
void askToRunShaders(Session& session);
/// After a move to another frame.
void followRegions(Session& session);
/// Replaces the open image. Null closes it.
void setStack(Session& session, std::shared_ptr<Stack> stack);

// saving.cpp

bool hasUnsavedWork(const Session& session);
Project currentProject(const Session& session);
/// Asks for a name if there is none, or if `rename`. `then` runs only once the file is written.
void save(Session& session, bool rename, const std::function<void()>& then = {});
/// Runs `then` at once, or after the user has saved or discarded their work.
void afterSettlingWork(Session& session, const std::function<void()>& then);
void closeWork(Session& session);
/// A dialog whose answer is never one of the open inputs.
void askToWrite(Session& session, std::string title, const std::string& suffix, std::string hint,
                const std::function<void(const std::string&)>& write);

// recovery.cpp

bool autosaveIsDue(const Session& session);
void keepAutosave(Session& session);
/// At a clean exit.
void dropAutosave(Session& session);
/// Looks for work that a crash left.
void offerRecovery(Session& session);
void acceptRecovery(Session& session);
void declineRecovery(Session& session);

} // namespace txs::viewer
