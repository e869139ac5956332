#pragma once

#include <tuple>

#include "document/autosave.hpp"
#include "viewer/session/notices.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

/// Keeps a copy of the unsaved work, and offers back the one that a crash left.
class Recovery {
public:
    Recovery(const Work& work, Tasks& tasks, Notices& notices)
        : work_(work), tasks_(tasks), notices_(notices) {}

    /// When `keep` will next write. May be infinite.
    [[nodiscard]] double nextWrite() const;
    void keep();
    void drop();

    void findOffer();
    /// Null if there is none.
    [[nodiscard]] const document::UnsavedWork* offer() const {
        return orphan_ ? &offered_ : nullptr;
    }
    /// The crashed window's folder becomes this one's, so the work is never on no disk.
    void adoptOffer();
    void declineOffer();

private:
    /// Changes with what a copy would hold: an edit, a save, or other images.
    using Version = std::tuple<std::uint64_t, bool, std::uint64_t, const Stack*>;
    [[nodiscard]] Version version() const {
        return {work_.editor.revision(), work_.labelsUnsaved(), work_.project.stamp,
                work_.stack.get()};
    }

    const Work& work_;
    Tasks& tasks_;
    Notices& notices_;
    std::shared_ptr<document::Autosave> own_;
    std::weak_ptr<Task> writing_;
    Version written_;
    double earliestWrite_ = 0;
    std::shared_ptr<document::Autosave> orphan_;
    document::UnsavedWork offered_;
};

} // namespace txs::viewer
