#pragma once

#include "engine/job/option_texts.hpp"
#include "viewer/background/scores.hpp"
#include "viewer/session/dialogs.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

struct Session;

/// Keeps what is scored in step with side B, and with the edits of the true regions.
class Scoring {
public:
    void follow(const Work& work, const io::RegionOptions& options);

    /// Null unless side B is regions. It is a new one after each change.
    [[nodiscard]] const std::shared_ptr<const ScoreSubject>& subject() const { return subject_; }
    /// Changes with anything that may change the score of a frame that is not on screen.
    [[nodiscard]] std::uint64_t edition() const { return edition_; }

private:
    std::shared_ptr<const ScoreSubject> subject_;
    std::uint64_t edition_ = 0;
    // What the subject was made from.
    SideB side_;
    engine::OptionTexts options_;
    document::LabelFiles::Sets sets_;
    std::uint64_t labelsRevision_ = 0;
    document::ItemList items_;
    bool byPosition_ = false;
};

/// Makes the regions of a file or a folder side B. Throws FileError if it is not there.
void scoreAgainst(Session& session, const std::string& path);
void askToScore(Session& session, FileRequest::Kind kind);
/// Sorts the Frames panel by F1.
void listWorstFirst(Session& session);

} // namespace txs::viewer
