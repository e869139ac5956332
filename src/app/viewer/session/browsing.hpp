#pragma once

#include <map>

#include "document/frame_list.hpp"
#include "viewer/background/scores.hpp"
#include "viewer/background/survey.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

struct Session;

/// The figure that is no column of the catalogue: how many regions an image has of its own.
inline constexpr std::string_view regionCountFigure = "regions";
/// Nor is this: how well the regions of side B match a frame's own.
inline constexpr std::string_view scoreFigure = "F1";

struct FrameQuery {
    /// Part of the name.
    std::string text{};
    /// A column's name, `regionCountFigure` or `scoreFigure`. Empty keeps the inputs' own order.
    std::string figure{};
    int channel = Survey::highestChannel;
    document::RowOrder order{};
    bool operator==(const FrameQuery&) const = default;
};

/// The Frames panel's list. A row is a file or a frame of the one stack. By a column it is a frame
/// of any file, since a stack's figures are its frames'.
class Browsing {
public:
    FrameQuery query;
    bool showSummary = false;
    /// Go to the first row, once every frame has been scored.
    bool seeksWorst = false;

    /// Starts the work that is asked for and not yet done, and sorts. True if the list has changed.
    bool update(Session& session);
    /// Forgets the figures, so that `update` reads the images again.
    void forget();

    /// False from the opening of other images until the next `update`.
    [[nodiscard]] bool isOf(const Stack& stack) const { return stack.inputs() == inputs_; }
    [[nodiscard]] const document::FrameList& list() const { return list_; }
    /// Changes with the list.
    [[nodiscard]] std::uint64_t revision() const { return revision_; }
    /// Before any are left out.
    [[nodiscard]] std::size_t rowCount() const { return rowCount_; }
    [[nodiscard]] bool listsFiles() const { return rows_ == Rows::Files; }
    [[nodiscard]] engine::Position positionOf(std::size_t row) const;
    [[nodiscard]] std::optional<std::size_t> rowAt(engine::Position position) const;
    [[nodiscard]] std::string nameOf(std::size_t row) const;
    /// NaN if it is unknown.
    [[nodiscard]] double figureOf(std::size_t row) const;

    /// Null until a column or the summary is asked for.
    [[nodiscard]] const Survey* survey() const { return survey_.get(); }
    /// Null until the list is sorted by them.
    [[nodiscard]] const SetScores* scores() const { return scores_.get(); }
    [[nodiscard]] bool scoredAll() const { return scoredAll_; }
    [[nodiscard]] bool reading() const {
        return !surveying_.expired() || !counting_.expired() || !scoring_.expired();
    }
    /// What is shown comes from a pass that was cancelled.
    [[nodiscard]] bool stopped() const;

    /// Goes to the next row of the list, or the one before.
    void step(Stack& stack, int direction) const;

private:
    enum class Rows : std::uint8_t { Files, Frames, Surveyed };

    [[nodiscard]] bool byColumn() const {
        return !query.figure.empty() && query.figure != regionCountFigure && !byScore();
    }
    [[nodiscard]] bool byScore() const { return query.figure == scoreFigure; }
    void follow(const Work& work);
    void startSurvey(Session& session);
    void startCounting(Session& session);
    void followScores(Session& session);
    void correctScores(Session& session);
    void sort(const Stack& stack);

    std::shared_ptr<const engine::InputList> inputs_;
    std::weak_ptr<const io::LabelSet> labels_;

    std::shared_ptr<Survey> survey_;
    std::weak_ptr<Task> surveying_;
    bool surveyed_ = false;
    /// Of each input. It is empty until they have all been counted.
    std::optional<std::vector<double>> counts_;
    /// Of the inputs that have been on screen, where they can be edited.
    std::map<std::size_t, double> shownCounts_;
    std::weak_ptr<Task> counting_;
    std::shared_ptr<SetScores> scores_;
    std::weak_ptr<Task> scoring_;
    bool scoredAll_ = false;
    std::uint64_t scoredEdition_ = 0;
    /// As of the last update.
    std::weak_ptr<const ScoreSubject> subject_;
    std::shared_ptr<const Frame> shown_;
    /// It has been edited since its score was last taken.
    std::shared_ptr<const Frame> edited_;

    /// What `list_` was made from. Empty if it must be made again.
    std::optional<FrameQuery> sortedBy_;
    double sortedAt_ = 0;
    Rows rows_ = Rows::Files;
    std::size_t rowCount_ = 0;
    std::vector<engine::Position> positions_;
    std::vector<double> figures_;
    document::FrameList list_;
    std::uint64_t revision_ = 0;
};

} // namespace txs::viewer
