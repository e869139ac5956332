#include "viewer/session/batches.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "gl/plumbing/errors.hpp"
#include "viewer/background/profiler.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {
namespace {

/// Passes over the frames that cannot be read or do not fit, and counts them.
Image projectStack(const std::shared_ptr<const engine::InputList>& inputs,
                   const io::ReadOptions& options, document::ProjectionKind kind, Task& task) {
    document::Projection projection(kind);
    FrameReader reader(inputs, options);
    std::size_t added = 0;
    std::size_t failed = 0;
    std::string reason;
    for (std::size_t input = 0; input < inputs->size() && !task.cancelled; ++input) {
        try {
            for (std::size_t index = 0, frames = 1; index < frames && !task.cancelled; ++index) {
                const std::shared_ptr<const Frame> frame = reader.read({input, index});
                frames = frame->info.frames;
                projection.add(frame->image.view());
                ++added;
                const double ofFile = static_cast<double>(index + 1) / static_cast<double>(frames);
                task.progress =
                    (static_cast<double>(input) + ofFile) / static_cast<double>(inputs->size());
            }
        } catch (const Error& error) {
            reason = failed++ == 0 ? error.what() : reason;
        }
    }
    if (added == 0) {
        throw Error(reason);
    }
    if (failed > 0) {
        options.warn(fmt::format("The projection leaves out {} of the files: {}", failed, reason));
    }
    return projection.result();
}

} // namespace

bool Measuring::isCurrent(const Work& work) const {
    if (!latest || latest->byClass() != work.perImage()) {
        return false;
    }
    const document::Document& subject = latest->subject();
    if (latest->byClass()) {
        return subject.recipe == work.recipe() && labelsRevision == work.labels->revision;
    }
    const auto sameRows = [](const document::Item& a, const document::Item& b) {
        return a.region == b.region ||
               (a.region->name == b.region->name && a.region->rule == b.region->rule &&
                a.region->processed == b.region->processed && a.region->parts == b.region->parts);
    };
    const std::vector<document::Item>& items = work.document().items;
    return subject.recipe == work.recipe() &&
           std::equal(items.begin(), items.end(), subject.items.begin(), subject.items.end(),
                      sameRows);
}

void Measuring::drop() {
    if (const auto running = task.lock(); running && !running->essential) {
        running->cancelled = true;
    }
    *this = {};
}

void measureAll(Session& session,
                const std::function<void(std::shared_ptr<const Measurement>)>& then) {
    session.work.editor.commit();
    Project project = session.work.toProject();
    project.recipe = session.work.wholeRecipe();
    engine::Job job = engine::projectJob(project, session.work.stack->inputs());
    job.read = session.options.read;
    const bool perImage = session.work.perImage();
    if (perImage) {
        job.regions = regionsOfEachImage(*session.work.labels);
    }
    const DeviceOpener openDevice = session.deviceFor(project.recipe.chain);
    Measuring& measuring = session.measuring;
    measuring.drop();
    measuring.latest = std::make_shared<Measurement>(
        document::Document{project.recipe, session.work.document().items}, perImage);
    measuring.startedAt = nowSeconds();
    measuring.labelsRevision = perImage ? session.work.labels->revision : 0;
    measuring.showPlot = session.work.stack->hasManyFrames();
    measuring.task = session.tasks.start(
        "Measuring",
        [&session, then, job, measurement = measuring.latest,
         openDevice](Task& task) -> Task::Finish {
            return [&session, then, measurement,
                    failures = measurement->run(job, *openDevice(), task)] {
                session.measuring.whole |= session.measuring.latest == measurement;
                if (!failures.empty()) {
                    session.notices.post(Severity::Failure, failures);
                }
                if (then) {
                    then(measurement);
                }
            };
        },
        then != nullptr);
}

void projectFrames(Session& session, document::ProjectionKind kind) {
    const char* name =
        kind == document::ProjectionKind::Mean ? "mean projection" : "maximum projection";
    session.tasks.start(std::string("Making the ") + name,
                        [&session, kind, name, inputs = session.work.stack->inputs(),
                         shown = session.work.stack->frame(),
                         options = session.options.read](Task& task) -> Task::Finish {
                            auto frame = std::make_shared<const Frame>(
                                Frame{projectStack(inputs, options, kind, task), shown->info,
                                      shown->path, shown->position, name});
                            return [&session, inputs, frame] {
                                if (session.work.stack && session.work.stack->inputs() == inputs) {
                                    session.work.stack->showDerived(frame);
                                    session.look.contrastPending = true;
                                }
                            };
                        });
}

void useDevice(Session& session, const WorkDevice& device) {
    const bool changes = device != session.live.device;
    session.live.use(device);
    if (const auto running = session.measuring.task.lock();
        changes && running && !running->essential && !running->cancelled) {
        measureAll(session);
    }
}

void runProfile(Session& session) {
    session.settings.panels = true;
    session.settings.rightTab = "Profile";
    if (!session.profiling.task.expired()) {
        return;
    }
    const ProfileSubject subject{session.work.stack->frame(),  session.options.read,
                                 session.work.wholeRecipe(),   session.work.document().regions(),
                                 session.options.textureLimit, session.options.threads};
    session.work.stack->playing = false;
    session.profiling.latest.reset();
    session.profiling.task = session.tasks.start(
        "Profiling",
        [&session, subject, context = session.host.shareContext()](Task& task) -> Task::Finish {
            const std::shared_ptr<void> current = context();
            gl::enableDebugOutput();
            return [&session, profile = profileTrip(subject, task)] {
                session.profiling.latest = profile;
            };
        });
}

} // namespace txs::viewer
