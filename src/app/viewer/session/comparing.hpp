#pragma once

#include "viewer/session/dialogs.hpp"
#include "viewer/session/look.hpp"

namespace txs::viewer {

struct Session;

/// Keeps the layout and the view in step with side B.
class Comparing {
public:
    /// Asks for side B's file to be read again.
    std::uint64_t reloads = 0;

    /// Empty unless the layout shows a comparison.
    [[nodiscard]] std::optional<Rival> rival(const Session& session) const;
    /// Goes to the worst pixel, once the figures are in.
    void seekWorst(Session& session);
    /// True if the window needs drawing again.
    bool update(Session& session);

private:
    bool goToWorst(Session& session);

    std::optional<SideB> known_;
    /// Of the last errors. Empty until there have been any.
    std::optional<document::RegionId> region_;
    bool scored_ = false;
    bool seeking_ = false;
};

void setLayout(Session& session, Layout layout);
/// Shows side B alone, or else side A.
void flipSides(Session& session);
/// Makes a file, a stack or a folder side B. Throws FileError if it is not there.
void compareWith(Session& session, const std::string& path);
void askToCompare(Session& session, FileRequest::Kind kind);
/// Makes a copy of the chain side B, with its shaders as they are now.
void pinChain(Session& session);

} // namespace txs::viewer
