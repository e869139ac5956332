#include "viewer/session/batches.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "gl/plumbing/errors.hpp"
#include "viewer/background/measurement.hpp"
#include "viewer/background/profiler.hpp"
#include "viewer/session/saving.hpp"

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

/// Whether the regions on screen are this image's own, from a file that has others for the next.
bool regionsArePerImage(const Session& session) {
    const engine::InputList& inputs = *session.stack->inputs();
    if (!session.followed.source || inputs.size() == 1) {
        return false;
    }
    const Frame& frame = *session.frame();
    const io::RegionTarget next{inputs.path((frame.position.input + 1) % inputs.size()),
                                frame.image.format().size()};
    try {
        return session.followed.source->regionsFor(next)->regions != session.followed.set->regions;
    } catch (const Error&) {
        return true;
    }
}

} // namespace

Recipe runnableRecipe(const Session& session) {
    Recipe recipe = session.document().recipe;
    for (const std::string& file : session.shaders.untrusted(recipe.chain)) {
        throw FileError(file,
                        "this shader has not been run; allow it or switch it off under Filters");
    }
    recipe.chain = session.shaders.resolve(recipe.chain);
    return recipe;
}

bool measurementIsCurrent(const Session& session) {
    if (!session.measurement) {
        return false;
    }
    const document::Document& subject = session.measurement->subject();
    const auto sameRows = [](const document::Item& a, const document::Item& b) {
        return a.region == b.region ||
               (a.region->name == b.region->name && a.region->rule == b.region->rule &&
                a.region->parts == b.region->parts);
    };
    Recipe recipe = session.document().recipe;
    recipe.chain = session.shaders.resolve(recipe.chain);
    const std::vector<document::Item>& items = session.document().items;
    return subject.recipe == recipe && std::equal(items.begin(), items.end(), subject.items.begin(),
                                                  subject.items.end(), sameRows);
}

void measureAll(Session& session, const std::function<void()>& then) {
    Project project = currentProject(session);
    project.recipe = runnableRecipe(session);
    engine::Job job = engine::projectJob(project, session.stack->inputs());
    job.read = session.options.read;
    if (regionsArePerImage(session)) {
        session.notices.post(
            Severity::Warning,
            "This measures the regions on screen in every frame. For each image's own "
            "regions, use texelscope measure --regions.");
    }
    cancel(session.measuring);
    session.measurement =
        std::make_shared<Measurement>(document::Document{project.recipe, session.document().items});
    session.measured = false;
    session.showPlot = session.stack->hasManyFrames();
    session.measuring = session.tasks.start(
        "Measuring",
        [&session, then, job, measurement = session.measurement,
         threads = session.options.threads](Task& task) -> Task::Finish {
            return [&session, then, failures = measurement->run(job, threads, task)] {
                session.measured = true;
                if (!failures.empty()) {
                    session.notices.post(Severity::Failure, failures);
                }
                if (then) {
                    then();
                }
            };
        },
        then != nullptr);
}

void projectFrames(Session& session, document::ProjectionKind kind) {
    const char* name =
        kind == document::ProjectionKind::Mean ? "mean projection" : "maximum projection";
    session.tasks.start(std::string("Making the ") + name,
                        [&session, kind, name, inputs = session.stack->inputs(),
                         shown = session.stack->frame(),
                         options = session.options.read](Task& task) -> Task::Finish {
                            auto frame = std::make_shared<const Frame>(
                                Frame{projectStack(inputs, options, kind, task), shown->info,
                                      shown->path, shown->position, name});
                            return [&session, inputs, frame] {
                                if (session.stack && session.stack->inputs() == inputs) {
                                    session.stack->showDerived(frame);
                                    session.contrastPending = true;
                                }
                            };
                        });
}

void runProfile(Session& session) {
    session.settings.panels = true;
    session.settings.rightTab = "Profile";
    if (!session.profiling.expired()) {
        return;
    }
    const ProfileSubject subject{session.stack->frame(),       session.options.read,
                                 runnableRecipe(session),      session.document().regions(),
                                 session.options.textureLimit, session.options.threads};
    session.stack->playing = false;
    session.profile.reset();
    session.profiling = session.tasks.start(
        "Profiling",
        [&session, subject,
         context = std::make_shared<SharedContext>(session.window)](Task& task) -> Task::Finish {
            const SharedContext::Use use(*context);
            gl::enableDebugOutput();
            return [&session, profile = profileTrip(subject, task)] { session.profile = profile; };
        });
}

} // namespace txs::viewer
