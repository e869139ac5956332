#pragma once

#include "document/paths.hpp"
#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// Answers the session's FileRequest. A whole path can be typed and entered at once.
class FileDialog {
public:
    void draw(Session& session);

private:
    struct Listing {
        std::vector<document::FolderEntry> entries{};
        std::string error{};
    };

    void start(Session& session);
    void enter(Session& session, const std::string& folder);
    /// What was double-clicked, if anything.
    std::optional<std::string> drawEntries();
    void accept(Session& session, const std::string& name, bool takeFolder);

    bool open_ = false;
    bool saving_ = false;
    bool refocus_ = false;
    std::string folder_;
    std::string name_;
    std::string problem_;
    /// Filled by a task, since a folder may hold a million files.
    std::shared_ptr<Listing> listing_;
};

} // namespace txs::viewer
