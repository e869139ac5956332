#include "viewer/session/browsing.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/core.h>

#include "io/strings.hpp"
#include "viewer/session/session.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {
namespace {

/// It reads no pixels: only each header, since some formats need the image's size.
std::vector<double> countRegions(const engine::InputList& inputs, io::RegionSource& source,
                                 const io::ReadOptions& options, Task& task) {
    std::vector<double> counts(inputs.size(), std::nan(""));
    std::size_t failed = 0;
    std::string reason;
    for (std::size_t index = 0; index < inputs.size() && !task.cancelled; ++index) {
        try {
            const Size size = inputs.input(index).open(options)->info().format.size();
            counts[index] =
                static_cast<double>(source.regionsFor({inputs.path(index), size})->regions.size());
        } catch (const Error& error) {
            reason = failed++ == 0 ? error.what() : reason;
        }
        task.progress = static_cast<double>(index) / static_cast<double>(inputs.size());
    }
    if (failed > 0) {
        options.warn(fmt::format("The regions of {} could not be counted: {}",
                                 io::counted(failed, "image"), reason));
    }
    return counts;
}

} // namespace

void Browsing::forget() {
    cancel(surveying_);
    cancel(counting_);
    cancel(scoring_);
    survey_.reset();
    scores_.reset();
    counts_.reset();
    sortedBy_.reset();
}

void Browsing::follow(const Work& work) {
    if (const auto inputs = work.stack ? work.stack->inputs() : nullptr; inputs != inputs_) {
        forget();
        const std::uint64_t revision = revision_;
        *this = {};
        revision_ = revision + 1;
        inputs_ = inputs;
    }
    if (const auto labels = work.perImage() ? work.labels->files.sets().back() : nullptr;
        labels != labels_.lock() || (!labels && counts_)) {
        labels_ = labels;
        cancel(counting_);
        counts_.reset();
        shownCounts_.clear();
    }
    if (!work.perImage() && query.figure == regionCountFigure) {
        query = {query.text};
    }
    if (work.stack && work.perImage() && work.labels->shown.read.front()) {
        shownCounts_[work.frame()->position.input] =
            static_cast<double>(work.document().items.size());
    }
}

void Browsing::startSurvey(Session& session) {
    cancel(surveying_);
    survey_ = std::make_shared<Survey>(byColumn() ? query.figure : "mean", showSummary);
    surveyed_ = false;
    sortedBy_.reset();
    positions_.clear();
    surveying_ = session.tasks.start("Reading every frame",
                                     [this, &session, survey = survey_,
                                      // With no filter, the CPU is done before an upload would be.
                                      openHost = hostOpener(session.options.threads),
                                      job = readingJob(session)](Task& task) -> Task::Finish {
                                         return [this, &session,
                                                 failures = survey->run(job, *openHost(), task)] {
                                             surveyed_ = true;
                                             sortedBy_.reset();
                                             if (!failures.empty()) {
                                                 session.notices.post(Severity::Failure, failures);
                                             }
                                         };
                                     });
}

void Browsing::startCounting(Session& session) {
    counts_.emplace();
    counting_ = session.tasks.start(
        "Counting the regions",
        [this, inputs = inputs_, source = session.work.labels->files.snapshot(),
         options = *session.work.stack->stored().options](Task& task) -> Task::Finish {
            return [this, counts = countRegions(*inputs, *source, options, task)] {
                counts_ = counts;
                sortedBy_.reset();
            };
        });
}

void Browsing::followScores(Session& session) {
    const std::shared_ptr<const ScoreSubject>& subject = session.scoring.subject();
    if (!subject && byScore()) {
        query = {query.text};
    }
    if (const std::uint64_t edition = session.scoring.edition();
        std::exchange(scoredEdition_, edition) != edition || !subject) {
        cancel(scoring_);
        scores_.reset();
    }
    // A slider that is being dragged starts one pass at a time.
    if (byScore() && !scores_ && scoring_.expired()) {
        scores_ = std::make_shared<SetScores>();
        scoredAll_ = false;
        sortedBy_.reset();
        scoring_ = session.tasks.start(
            "Scoring every frame",
            [this, &session, subject, scores = scores_,
             openHost = hostOpener(session.options.threads),
             job = readingJob(session)](Task& task) -> Task::Finish {
                return [this, &session, failures = scores->run(*subject, job, *openHost(), task)] {
                    scoredAll_ = true;
                    sortedBy_.reset();
                    if (!failures.empty()) {
                        session.notices.post(Severity::Failure, failures);
                    }
                };
            });
    }
    correctScores(session);
}

void Browsing::correctScores(Session& session) {
    const std::shared_ptr<const ScoreSubject>& subject = session.scoring.subject();
    const std::shared_ptr<const Frame>& frame = session.work.stack->frame();
    const bool scorable = scores_ && frame->derived.empty() && !frame->pyramid;
    const std::shared_ptr<const Frame> before = std::exchange(shown_, scorable ? frame : nullptr);
    if (std::exchange(subject_, subject).lock() != subject || !scores_) {
        edited_ = scores_ ? before : nullptr;
    }
    if (const FrameScore* score = session.live.results->score.get();
        scorable && score != nullptr && score->error.empty() && session.settled() &&
        session.live.request.scored == subject) {
        scores_->correct(score->position, score->matched.matching.counts);
        edited_.reset();
    } else if (edited_ && edited_ != frame) {
        // It was left before its score came in.
        session.tasks.start({}, [subject, scores = scores_, left = std::exchange(edited_, nullptr),
                                 openHost = hostOpener(session.options.threads)](Task&) {
            scores->correct(left->position,
                            matchFrame(*subject, *left, *openHost()).matching.counts);
            return nullptr;
        });
    }
}

bool Browsing::update(Session& session) {
    constexpr double resortSeconds = 1;
    follow(session.work);
    if (!inputs_) {
        return false;
    }
    if ((byColumn() && (!survey_ || !survey_->has(query.figure))) ||
        (showSummary && (!survey_ || !survey_->countsValues()))) {
        startSurvey(session);
    }
    if (query.figure == regionCountFigure && !counts_) {
        startCounting(session);
    }
    followScores(session);
    const bool more = byColumn() ? survey_->frames() != rowCount_
                                 : byScore() && scores_ && scores_->frames() != rowCount_;
    const bool grown = more && (nowSeconds() > sortedAt_ + resortSeconds || !reading());
    const bool stale = sortedBy_ != query || grown;
    if (stale) {
        sort(*session.work.stack);
    }
    seeksWorst = seeksWorst && byScore();
    if (seeksWorst && scores_ && scoredAll_ && !list_.rows().empty()) {
        seeksWorst = false;
        session.work.stack->playing = false;
        session.work.stack->go(positionOf(list_.rows().front()));
    }
    return stale;
}

void Browsing::sort(const Stack& stack) {
    const bool oneStack = inputs_->size() == 1 && stack.stored().info().frames > 1 &&
                          query.figure != regionCountFigure;
    rows_ = byColumn() || byScore() ? Rows::Surveyed : oneStack ? Rows::Frames : Rows::Files;
    if (byColumn()) {
        positions_.clear();
        figures_ = survey_->figures(query.figure, query.channel, positions_);
    } else if (byScore()) {
        figures_ = scores_ ? scores_->f1s(positions_) : std::vector<double>();
    } else if (query.figure == regionCountFigure) {
        figures_ = *counts_;
        figures_.resize(inputs_->size(), std::nan(""));
        for (const auto& [input, count] : shownCounts_) {
            figures_[input] = count;
        }
    } else {
        figures_.clear();
    }
    rowCount_ = rows_ == Rows::Surveyed ? figures_.size()
                : oneStack              ? stack.stored().info().frames
                                        : inputs_->size();
    std::vector<std::uint32_t> named;
    for (std::uint32_t row = 0; row < rowCount_; ++row) {
        if (query.text.empty() || ui::matches(nameOf(row), query.text)) {
            named.push_back(row);
        }
    }
    list_ = {std::move(named),
             query.figure.empty() ? std::nullopt : std::optional<std::span<const double>>(figures_),
             query.order};
    sortedBy_ = query;
    sortedAt_ = nowSeconds();
    ++revision_;
}

engine::Position Browsing::positionOf(std::size_t row) const {
    return rows_ == Rows::Surveyed ? positions_.at(row)
           : rows_ == Rows::Files  ? engine::Position{row, 0}
                                   : engine::Position{0, row};
}

std::optional<std::size_t> Browsing::rowAt(engine::Position position) const {
    if (rows_ != Rows::Surveyed) {
        return rows_ == Rows::Files ? position.input : position.frame;
    }
    const auto found =
        std::lower_bound(positions_.begin(), positions_.end(), position, [](auto& a, auto& b) {
            return std::tie(a.input, a.frame) < std::tie(b.input, b.frame);
        });
    return found != positions_.end() && *found == position
               ? std::optional<std::size_t>(found - positions_.begin())
               : std::nullopt;
}

std::string Browsing::nameOf(std::size_t row) const {
    const engine::Position position = positionOf(row);
    const bool ofStack =
        rows_ == Rows::Frames ||
        (rows_ == Rows::Surveyed && (position.frame > 0 || rowAt({position.input, 1})));
    if (!ofStack) {
        return inputs_->relativePath(position.input);
    }
    return fmt::format("{}frame {}",
                       inputs_->size() > 1 ? inputs_->relativePath(position.input) + ", " : "",
                       position.frame);
}

double Browsing::figureOf(std::size_t row) const {
    // An edit changes the count at once, but not the order, which would move rows under the user.
    if (rows_ == Rows::Files && !figures_.empty() && shownCounts_.contains(row)) {
        return shownCounts_.at(row);
    }
    if (byScore() && scores_ && rows_ == Rows::Surveyed) {
        return scores_->f1At(positionOf(row));
    }
    return row < figures_.size() ? figures_[row] : std::nan("");
}

bool Browsing::stopped() const {
    if (byScore() && !showSummary) {
        return !reading() && scores_ && !scoredAll_;
    }
    return !reading() && (showSummary || byColumn()
                              ? survey_ && !surveyed_
                              : query.figure == regionCountFigure && counts_ && counts_->empty());
}

void Browsing::step(Stack& stack, int direction) const {
    if (const auto row = list_.neighbour(rowAt(stack.position()).value_or(rowCount_), direction);
        row && isOf(stack)) {
        stack.playing = false;
        stack.go(positionOf(*row));
    }
}

} // namespace txs::viewer
