#include "viewer/session/batches.hpp"

#include <array>

#include <fmt/core.h>

#include "core/error.hpp"
#include "cpu/device.hpp"
#include "engine/picture/frame_regions.hpp"
#include "engine/projection/projection_task.hpp"
#include "viewer/background/batch_task.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/projecting.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {
bool Measuring::isCurrent(const Work& work) const {
    if (!latest || latest->byClass() != work.perImage()) {
        return false;
    }
    const document::Document& subject = latest->subject();
    if (subject.setup != work.document().setup || byPosition != work.byPosition || derived ||
        !work.frame()->derived.empty()) {
        return false;
    }
    if (latest->byClass()) {
        return subject.recipe == work.recipe() && labelsRevision == work.labels->revision;
    }
    const auto sameRows = [](const document::Item& now, const document::Item& then) {
        const Region& a = *now.whole();
        const Region& b = *then.whole();
        return &a == &b || (a.name == b.name && a.rule == b.rule && a.processed == b.processed &&
                            a.position == b.position && a.parts == b.parts && a.frames == b.frames);
    };
    const document::ItemList& items = work.document().items;
    return subject.recipe == work.recipe() &&
           (items == subject.items || std::equal(items.begin(), items.end(), subject.items.begin(),
                                                 subject.items.end(), sameRows));
}

void Measuring::drop() {
    if (const auto running = task.lock(); running && !running->essential) {
        running->cancelled = true;
    }
    *this = {};
}

engine::Job readingJob(const Session& session) {
    engine::Job job{session.work.stack->inputs(), session.options.read};
    job.read.pixelSize = session.work.document().setup.pixelSize;
    job.projection = session.work.stack->stored().projection;
    return job;
}

engine::Job jobOf(const Session& session) {
    const Work& work = session.work;
    Project project = work.toProject();
    project.recipe = work.wholeRecipe();
    if (RegionRecipe& regions = project.regionRecipe; regions.objects) {
        regions.prepare = work.frame()->withImages(regions.prepare);
    }
    for (std::size_t index = 0; index < project.regions.size(); ++index) {
        project.regions[index].origin = index + 1;
    }
    const engine::Job reading = readingJob(session);
    engine::Job job = engine::projectJob(project, reading.inputs, work.byPosition);
    job.read = reading.read;
    job.projection = work.frame()->projection;
    if (work.perImage() && project.regionRecipe.objects && project.regionRecipe.anywhere) {
        throw Error("objects are not measured beside a data set's own regions; make regions of "
                    "them, or switch them off");
    }
    if (work.perImage()) {
        job.regions = engine::withRecipe(work.labels->files.snapshot(), project.regionRecipe);
    }
    return job;
}

measures::Columns tableColumns(const Session& session) {
    std::vector<std::string> names = session.settings.columns;
    const auto add = [&](bool wanted, const char* name) {
        if (wanted && std::ranges::count(names, name) == 0) {
            names.emplace_back(name);
        }
    };
    const bool objects = session.work.document().setup.objects.has_value();
    add(objects, "area");
    add(objects && session.work.document().setup.perRegion, "objects");
    add(objects ||
            (session.work.pixelSize() && measures::Columns(names).needs(measures::Need::Moments)),
        "unit");
    const Measuring& measuring = session.measuring;
    add(measuring.showPlot && (measuring.plotsSeconds() || measuring.choice.interval), "time");
    return withDefaultColumns(names);
}

void measureAll(Session& session,
                const std::function<void(std::shared_ptr<const Measurement>)>& then) {
    if (const auto& frames = session.options.read.frames; frames && frames->step < 0) {
        throw Error("frames are measured in their own order; give --frames a step above 0");
    }
    session.work.editor.commit();
    Measuring& measuring = session.measuring;
    engine::Job job = jobOf(session);
    job.table->columns = tableColumns(session);
    // The plot derives its own, so only an export waits for baselines, or can fail by them.
    const document::TraceChoice derived = then ? measuring.shownChoice() : document::TraceChoice{};
    job.table->trace = {derived.background, derived.baseline};
    job.table->interval = derived.interval;
    const bool perImage = session.work.perImage();
    const DeviceOpener openDevice = session.deviceFor(job.recipe.chain, job.table->columns);

    const std::tuple kept{measuring.choice, measuring.inSeconds};
    const bool hidden = then && !measuring.showPlot;
    measuring.drop();
    std::tie(measuring.choice, measuring.inSeconds) = kept;
    document::Document subject = session.work.document();
    subject.recipe = job.recipe;
    measuring.latest = std::make_shared<Measurement>(
        std::move(subject), perImage ? session.work.editor.shades : nullptr);
    measuring.tableChoice = derived;
    measuring.byPosition = session.work.byPosition;
    measuring.derived = !session.work.frame()->derived.empty();
    measuring.columns = job.table->columns;
    measuring.startedAt = nowSeconds();
    measuring.labelsRevision = perImage ? session.work.labels->revision : 0;
    measuring.showPlot = !hidden && !measuring.derived && session.work.stack->hasManyFrames();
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

void projectFrames(Session& session, engine::ProjectionKind kind,
                   const std::function<void()>& then) {
    const Stack& stack = *session.work.stack;
    const engine::ProjectionSpec spec{.kind = kind, .ofAllInputs = true};
    const engine::Job job{stack.inputs(), session.options.read};
    const auto project = [=, info = stack.stored().info(),
                          position = stack.position()](Task& task) {
        cpu::Device host({.threads = job.read.threads});
        engine::ProjectedSet projected;
        const std::string failures = runAsTask(job, task, {}, [&](auto& observer) {
            projected = engine::projectInputs(spec, job, host, observer);
            return projected.progress;
        });
        if (projected.image.empty()) {
            throw Error(failures);
        }
        if (!failures.empty()) {
            job.read.warn("The projection leaves out what failed: " + failures);
        }
        io::ImageInfo about{.format = projected.image.format(),
                            .extension = info.extension,
                            .metadata = projected.metadata};
        auto frame = std::make_shared<Frame>(std::move(projected.image), std::move(about));
        frame->path = projected.path;
        frame->position = position;
        frame->options = std::make_shared<io::ReadOptions>(job.read);
        frame->derived = projectionName({kind});
        frame->projection = spec;
        return frame;
    };
    session.tasks.start("Making the " + projectionName({kind}),
                        [&session, project, then, inputs = job.inputs](Task& task) -> Task::Finish {
                            return [&session, then, inputs, frame = project(task)] {
                                if (session.work.stack && session.work.stack->inputs() == inputs) {
                                    session.work.stack->showDerived(frame);
                                    followLabels(session.work, session.notices);
                                    // Its traces are of the frames, and a table would now be of
                                    // this picture.
                                    session.measuring.showPlot = false;
                                    session.look.contrastPending = true;
                                    if (then) {
                                        then();
                                    }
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

} // namespace txs::viewer
