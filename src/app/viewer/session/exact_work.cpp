#include "viewer/session/exact_work.hpp"

#include <algorithm>

#include "document/numbering.hpp"
#include "document/paths.hpp"
#include "viewer/background/mistake.hpp"

namespace txs::viewer {
namespace {

/// A larger frame is not read from end to end until the user asks.
constexpr std::int64_t mostPixelsUnasked = 1 << 28;

/// `drawn` is for the request's own regions, and otherwise it is for its objects.
ExactSubject forRegions(ExactSubject subject, const Request& request, bool drawn) {
    const Treatment& treatment = subject.treatment;
    const bool spares = !treatment.idle() && std::ranges::any_of(treatment.zones, [](auto& zone) {
        return !zone->processed;
    });
    subject.ownZones = treatment.zones.empty() || (!spares && !request.byPosition &&
                                                   (!drawn || leavesRegionsAlone(request.setup)));
    if (subject.ownZones) {
        subject.treatment.zones.clear();
    }
    return subject;
}

} // namespace

void ExactWork::Lane::outdate(State next) {
    cancel(task);
    state = next;
    error.clear();
}

bool ExactWork::Lane::isDue() {
    if (state == State::Running && task.expired()) {
        state = State::Waiting;
    }
    return state == State::Due && task.expired();
}

Standing ExactWork::Lane::standing() const {
    using Kind = Standing::Kind;
    const std::shared_ptr<Task> running = state == State::Running ? task.lock() : nullptr;
    return {state == State::Done      ? Kind::Done
            : state == State::Waiting ? Kind::Waiting
            : state == State::Failed  ? Kind::Failed
                                      : Kind::Running,
            running ? std::max(running->progress.load(), 0.0) : 0, error};
}

void ExactWork::start(Lane& lane, std::string label, const Request& request, const Means& means,
                      Work work) {
    changed_ = true;
    DeviceOpener open = hostOpener(means.threads);
    if (&lane != &pyramid_ && engine::hasShader(request.recipe.chain)) {
        lane.error = mistakeIn([&] { open = means.deviceFor(request.recipe.chain); });
    }
    lane.state = lane.error.empty() ? Lane::State::Running : Lane::State::Failed;
    if (lane.state == Lane::State::Failed) {
        return;
    }
    lane.task = means.tasks.start(
        std::move(label), [this, &lane, open, work = std::move(work)](Task& task) -> Task::Finish {
            task.progress = 0;
            Task::Finish finish;
            std::string error;
            try {
                finish = work(*open(), task);
            } catch (const std::exception& failure) {
                error = messageOf(failure);
            }
            return [this, &lane, finish, error] {
                changed_ = true;
                lane.state = finish ? Lane::State::Done : Lane::State::Failed;
                lane.error = error;
                if (finish) {
                    finish();
                }
            };
        });
}

void ExactWork::updatePyramid(const Request& request, const Means& means) {
    if (!pyramid_.isDue()) {
        return;
    }
    if (frame_->pyramid->unfinished() == nullptr) {
        pyramid_.state = Lane::State::Done;
        return;
    }
    start(pyramid_, "Making a pyramid of " + document::fileName(frame_->path), request, means,
          [frame = frame_, made = frame_->pyramid->unfinished(),
           warn = means.warn](device::Device& host, Task& task) -> Task::Finish {
              const std::string problem = made->make(host.pool(), [&](double share) {
                  task.progress = share;
                  if (task.cancelled) {
                      throw Cancelled();
                  }
              });
              return [warn, problem] { problem.empty() ? void() : warn(problem); };
          });
}

void ExactWork::updateObjects(const Request& request, const Means& means) {
    const document::Setup& setup = request.setup;
    const std::string& spread = request.objectView.spreadColumn;
    const bool wanted = !setup.empty() || !spread.empty();
    const bool everywhere = setup.objects && setup.anywhere;
    const bool tested = !setup.where.empty() || !spread.empty();
    // A region that is being dragged is searched when it is let go.
    if (request.dragging && objectsKey_) {
        return;
    }
    std::optional<ObjectsKey> key;
    if (wanted) {
        // Objects that only follow the regions take nothing from them but their numbers.
        const bool apart = setup.objects && leavesRegionsAlone(setup);
        key = {setup, apart ? decltype(request.items)() : request.items,
               apart ? document::highestNumber(request.items) : 0,
               tested ? request.recipe.chain : FilterChain(), spread};
    }
    if (changeKey(objectsKey_, std::move(key))) {
        // Once it has been asked for, it follows the settings.
        const bool asked = searchedEverywhere_ && search_.state != Lane::State::Waiting;
        search_.outdate(!wanted ? Lane::State::Done
                        : everywhere && !asked && frame_->format().size().area() > mostPixelsUnasked
                            ? Lane::State::Waiting
                            : Lane::State::Due);
        searchedEverywhere_ = searchedEverywhere_ && everywhere;
        found_.reset();
    }
    if (search_.isDue()) {
        searcher_ = searcher_ ? searcher_ : std::make_shared<ObjectSearch>(frame_, means.threads);
        searchedEverywhere_ = everywhere;
        start(search_, setup.objects ? "Finding objects" : "Choosing regions", request, means,
              [this, request, searcher = searcher_](device::Device& device, Task& task) {
                  return [this, found = searcher->find(request, device, task)] { found_ = found; };
              });
    }
    if (!wanted) {
        searcher_.reset();
    }
    // The last ones stay in sight only while the next are being found.
    if (!found_ && search_.standing().kind != Standing::Kind::Running) {
        known_.objects.reset();
    }
}

void ExactWork::updateObjectFigures(const Request& request, const ExactSubject& subject,
                                    const Means& means) {
    const measures::Columns columns = objectColumns(request);
    if (changeKey(objectFiguresKey_,
                  found_ ? std::optional(std::tuple(subject, found_, columns)) : std::nullopt)) {
        objectFigures_.outdate(found_ && !found_->regions.empty() ? Lane::State::Due
                                                                  : Lane::State::Done);
        known_.objects = found_ ? share(ObjectFigures{found_, columns}) : known_.objects;
    }
    if (objectFigures_.isDue()) {
        start(objectFigures_, "Measuring the objects", request, means,
              [this, subject, columns, found = found_](device::Device& device, Task& task) {
                  return
                      [this, figures = share(ObjectFigures{
                                 found, columns,
                                 measureExactly(subject, found->regions, columns, device, task)})] {
                          known_.objects = figures;
                      };
              });
    }
}

void ExactWork::updateWhole(const Request& request, const ExactSubject& subject,
                            const Means& means) {
    if (changeKey(wholeKey_, {subject})) {
        whole_.outdate(frame_->format().size().area() > mostPixelsUnasked ? Lane::State::Waiting
                                                                          : Lane::State::Due);
        known_.whole.reset();
    }
    if (whole_.isDue() && !request.dragging) {
        start(whole_, "Measuring the whole frame", request, means,
              [this, subject](device::Device& device, Task& task) {
                  return [this, whole = share(measureWholeExactly(subject, device, task))] {
                      known_.whole = whole;
                  };
              });
    }
}

void ExactWork::updateLine(const Request& request, const ExactSubject& subject,
                           const Means& means) {
    if (changeKey(lineKey_,
                  request.line ? std::optional(std::pair(subject, *request.line)) : std::nullopt)) {
        line_.outdate(request.line ? Lane::State::Due : Lane::State::Done);
        known_.line.reset();
    }
    if (line_.isDue()) {
        start(line_, {}, request, means,
              [this, subject, line = *request.line](device::Device& device, Task& task) {
                  return [this, profile = share(profileExactly(subject, line, device, task))] {
                      known_.line = profile;
                  };
              });
    }
}

bool ExactWork::update(Request& request, const Means& means) {
    const std::shared_ptr<const Frame> large =
        request.frame && request.frame->pyramid ? request.frame : nullptr;
    if (large != frame_) {
        for (const Lane* lane : lanes()) {
            cancel(lane->task);
        }
        *this = {};
        frame_ = large;
        pyramid_.state = large ? Lane::State::Due : Lane::State::Done;
    }
    if (!large) {
        return false;
    }
    updatePyramid(request, means);
    updateObjects(request, means);
    ExactSubject subject{frame_, treatmentOf(request, found_.get()), true, request.setup.pixelSize};
    const Recipe& recipe = subject.treatment.recipe;
    if (search_.state != Lane::State::Done && (recipe.fill || recipe.limitToRegions)) {
        // The pixels themselves depend on the objects.
        forgetFigures();
    } else {
        updateObjectFigures(request, forRegions(subject, request, false), means);
        updateRegions(request, forRegions(subject, request, true), means);
        updateLine(request, subject, means);
        subject.pixelSize.reset();
        updateWhole(request, subject, means);
    }
    if (!published_ || *published_ != known_) {
        published_ = share(known_);
    }
    request.exact = published_;
    request.levels = frame_->pyramid->revision();
    return std::exchange(changed_, false);
}

void ExactWork::forgetFigures() {
    for (Lane* lane : std::initializer_list<Lane*>{&objectFigures_, &whole_, &line_, &batches_[0],
                                                   &batches_[1], &batches_[2]}) {
        lane->outdate(Lane::State::Done);
    }
    objectFiguresKey_.reset();
    regionsKey_.reset();
    wholeKey_.reset();
    lineKey_.reset();
    if (!known_.regions->empty() || known_.whole || known_.line) {
        known_ = {.objects = known_.objects};
    }
}

std::vector<const ExactWork::Lane*> ExactWork::lanes() const {
    return {&pyramid_, &search_,     &objectFigures_, &whole_,
            &line_,    &batches_[0], &batches_[1],    &batches_[2]};
}

void ExactWork::resume(Part part) {
    const auto again = [](Lane& lane) {
        if (lane.standing().stopped()) {
            lane.outdate(Lane::State::Due);
        }
    };
    if (part == Part::Objects) {
        again(search_);
        again(objectFigures_);
    } else if (part != Part::Regions) {
        again(part == Part::Whole ? whole_ : pyramid_);
    } else if (std::exchange(regionsWait_, false)) {
        ExactRegions measured = *known_.regions;
        std::erase_if(measured, [](const auto& entry) { return !entry.second.statistics; });
        known_.regions = share(std::move(measured));
        regionError_.clear();
        dealt_.reset();
    }
}

bool ExactWork::busy() const {
    return std::ranges::any_of(lanes(), [](const Lane* lane) {
        return lane->standing().kind == Standing::Kind::Running || !lane->task.expired();
    });
}

Standing ExactWork::standingOf(Part part) const {
    switch (part) {
    case Part::Pyramid:
        return pyramid_.standing();
    case Part::Objects:
        return (search_.state == Lane::State::Done ? objectFigures_ : search_).standing();
    case Part::Whole:
        return whole_.standing();
    case Part::Regions:
        break;
    }
    return {!regionsWait_          ? Standing::Kind::Done
            : regionError_.empty() ? Standing::Kind::Waiting
                                   : Standing::Kind::Failed,
            0, regionError_};
}

} // namespace txs::viewer
