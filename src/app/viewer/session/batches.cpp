#include "viewer/session/batches.hpp"

#include <array>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/project_inputs.hpp"
#include "gl/plumbing/errors.hpp"
#include "viewer/background/batch_task.hpp"
#include "viewer/background/profiler.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {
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
    job.table->columns = withDefaultColumns(session.settings.columns);
    const bool perImage = session.work.perImage();
    if (perImage) {
        job.regions = regionsOfEachImage(*session.work.labels);
    }
    const DeviceOpener openDevice = session.deviceFor(project.recipe.chain, job.table->columns);
    Measuring& measuring = session.measuring;
    measuring.drop();
    measuring.latest = std::make_shared<Measurement>(
        document::Document{project.recipe, session.work.document().items}, perImage);
    measuring.columns = job.table->columns;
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

void projectFrames(Session& session, engine::ProjectionKind kind) {
    // In the order of ProjectionKind.
    constexpr std::array kinds{"mean", "maximum", "minimum", "deviation"};
    const std::string name = fmt::format("{} projection", kinds.at(static_cast<std::size_t>(kind)));
    session.tasks.start(
        "Making the " + name,
        [&session, kind, name, shown = session.work.stack->frame(),
         threads = session.options.threads,
         job = engine::Job{session.work.stack->inputs(), session.options.read}](
            Task& task) -> Task::Finish {
            ThreadPool pool(threads);
            engine::ProjectedSet projected;
            const std::string failures = runAsTask(job, task, {}, [&](auto& observer) {
                projected = engine::projectInputs(job, {kind}, pool, observer);
                return projected.progress;
            });
            if (projected.image.empty()) {
                throw Error(failures);
            }
            if (!failures.empty()) {
                job.read.warn("The projection leaves out what failed: " + failures);
            }
            io::ImageInfo info = shown->info;
            info.marksMissing = false;
            auto frame = std::make_shared<const Frame>(
                Frame{std::move(projected.image), info, shown->path, shown->position, name});
            return [&session, inputs = job.inputs, frame] {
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
    session.showPanel("Profile");
    if (!session.profiling.task.expired()) {
        return;
    }
    const ProfileSubject subject{session.work.stack->inputs(),
                                 session.work.stack->frame(),
                                 session.options.read,
                                 session.work.wholeRecipe(),
                                 session.work.document().regions(),
                                 session.options.textureLimit,
                                 session.options.threads};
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
