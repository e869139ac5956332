#include "viewer/session/installing.hpp"

#include <utility>

#include <fmt/core.h>

#include "core/rescale.hpp"
#include "document/paths.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/options.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

void askForImage(Session& session) {
    const std::string name = document::fileName(session.work.project.missingImage);
    const auto locate = [&session, name] {
        session.dialogs.fileRequest = {
            FileRequest::Kind::Open, "Locate " + name, {}, {}, [&session](const std::string& path) {
                open(session, {{path}});
            }};
    };
    session.dialogs.prompts.push_back(
        {"Where is " + name + "?",
         fmt::format(
             "The project's image cannot be opened at {}. Its regions and filters are here.",
             session.work.project.missingImage),
         {{"Locate the image", locate}, {"Not now"}}});
}

/// Regions drawn on an image of another size are never measured on this one without a word.
void checkSize(Session& session, Size drawnOn) {
    const Size size = session.work.frame()->format().size();
    if (drawnOn == size || session.work.document().items.empty()) {
        return;
    }
    const auto fit = [&session, drawnOn, size] {
        // All of them first, since one may pass a limit.
        std::vector<Region> regions = session.work.document().regions();
        for (Region& region : regions) {
            rescale(region, drawnOn, size);
        }
        for (std::size_t i = 0; i < regions.size(); ++i) {
            session.work.editor.change(session.work.document().items[i].id,
                                       [&](Region& it) { it = std::move(regions[i]); });
        }
        session.work.editor.commit();
    };
    if (session.options.regionOptions.rescale) {
        fit();
        return;
    }
    const auto remove = [&session] {
        session.work.editor.selectAll();
        session.work.editor.deleteSelected();
    };
    const bool turned = drawnOn == Size{size.height, size.width};
    session.dialogs.prompts.push_back(
        {"The regions were drawn on another size",
         fmt::format("They were drawn on {}×{}, and this image is {}×{}.{}", drawnOn.width,
                     drawnOn.height, size.width, size.height,
                     turned ? " If they were drawn without its EXIF orientation, start the viewer "
                              "with --no-orient."
                            : ""),
         {{"Rescale them", fit}, {"Remove them", remove, GLFW_KEY_R}, {"Keep as they are"}}});
}

void askToRunShaders(Session& session) {
    FilterChain waiting = session.work.document().allSteps();
    std::erase_if(waiting, [&](const FilterStep& step) {
        return session.work.shaders.untrusted({step}).empty();
    });
    if (waiting.empty()) {
        return;
    }
    std::set<std::string> names;
    for (const FilterStep& step : waiting) {
        names.insert(step.file + (step.source.empty() ? "" : ", as a copy that the project holds"));
    }
    std::string text = "A shader is code, and a bad one can hang the GPU. This project names:\n";
    for (const std::string& name : names) {
        text += '\n';
        text += name;
    }
    const auto trust = [&session, waiting] {
        for (const FilterStep& step : waiting) {
            session.work.shaders.trust(step);
        }
    };
    session.dialogs.prompts.push_back(
        {"Run this project's shader?", text, {{"Run it", trust}, {"Leave it off"}}});
}

void installProject(Session& session, Loaded& loaded) {
    Project& project = *loaded.project;
    useOptions(session.options, loaded.options);
    session.work.byPosition = loaded.options.regions.positions;
    // What the command line has changed is not in the file.
    const document::Setup& given = session.givenSetup;
    const RegionRecipe regionRecipe = given.empty() ? project.regionRecipe : RegionRecipe(given);
    bool overridden = regionRecipe != project.regionRecipe ||
                      (given.pixelSize && given.pixelSize != project.pixelSize);
    for (Region& region : project.regions) {
        const FillRule rule = session.options.regionOptions.rule.value_or(region.rule);
        overridden = std::exchange(region.rule, rule) != rule || overridden;
    }
    if (project.labels.empty()) {
        // Its regions are its own now, so how a region file is read is no part of it.
        loaded.options.regions = {.positions = loaded.options.regions.positions};
    }
    session.work.tools.cancel();
    dropLabels(session.work);
    session.work.editor.setSideB(std::move(project.sideB));
    session.work.editor.reset(
        std::move(project.recipe), std::move(project.regions), std::move(project.marks),
        {regionRecipe, given.pixelSize ? given.pixelSize : project.pixelSize});
    session.work.project = {.saved = session.work.document(),
                            .options = project.options,
                            .shownOptions = engine::storedOptions(loaded.options),
                            .overridden = overridden,
                            .imageSize = project.imageSize};
    if (!loaded.stack && !project.image.empty()) {
        setStack(session, nullptr);
        session.work.project.missingImage = project.image;
        askForImage(session);
    }
    askToRunShaders(session);
}

/// The first regions bring their file with them. Later ones join them, as new regions.
void installRegions(Session& session, Loaded& loaded) {
    Work& work = session.work;
    const auto adopt = [&session, labels = loaded.labels] {
        adoptLabels(session.work, *labels, session.notices);
        followLabels(session.work, session.notices);
    };
    const auto add = [&work, regions = std::move(loaded.regions), marks = std::move(loaded.marks)] {
        work.editor.add(copyRegions(regions));
        for (const Mark& mark : marks) {
            work.editor.addMark(mark);
        }
        work.editor.select({});
    };
    if (loaded.labels && !work.labels && work.document().items.empty() &&
        work.document().marks.empty()) {
        adopt();
    } else if (loaded.labels && loaded.labels->files.isPerImage()) {
        Prompt question{"Open " + document::fileName(loaded.labels->files.first()->path()) +
                            " in place of these regions?",
                        "It gives each image regions of its own.",
                        {{"Open it", [&session, adopt] { afterSettlingWork(session, adopt); }},
                         {"Add this image's", add, GLFW_KEY_A},
                         {"Cancel"}}};
        if (work.perImage()) {
            const auto beside = [&session, more = loaded.labels->files.first()] {
                addLabels(session.work, more, session.notices);
            };
            question.choices.insert(question.choices.begin() + 1,
                                    {"Open it beside them", beside, GLFW_KEY_B});
        }
        session.dialogs.prompts.push_back(std::move(question));
    } else {
        // Regions that are still only their files' are no unsaved work.
        const bool first = work.document().items.empty() && !work.labels;
        add();
        work.project.saved.items = first ? work.document().items : work.project.saved.items;
    }
}

/// What would change a figure of the images that have just been opened.
void tellOfSetup(Session& session, bool keptSize, bool newRegions) {
    const Work& work = session.work;
    if (!work.stack) {
        return;
    }
    const std::optional<PixelSize> size = work.pixelSize();
    const std::optional<PixelSize>& own = work.frame()->metadata().pixelSize;
    if (keptSize && own && size != own) {
        const auto forget = [&editor = session.work.editor] {
            editor.setSetup({editor.document().setup, std::nullopt});
        };
        session.dialogs.prompts.push_back(
            {"This image has a pixel size of its own",
             fmt::format("It is {}, and you had set {}.", toString(*own),
                         toString(*work.document().setup.pixelSize)),
             {{"Use the file's", forget}, {"Keep mine"}}});
    } else if (keptSize && !own) {
        session.notices.post(Severity::Warning,
                             fmt::format("This file has no pixel size, so it is still the one that "
                                         "you set, {}. Ctrl+U changes it.",
                                         toString(*work.document().setup.pixelSize)));
    }
    if (session.options.read.frames) {
        session.notices.post(Severity::Warning,
                             "Tables, projections and exported stacks keep to the frames " +
                                 readingOptions(session).text("--frames") +
                                 ". File › Reading options changes that.");
    }
    if (newRegions && !work.byPosition && work.frame()->info().frames > 1 &&
        work.document().items.census().positioned > 0) {
        session.notices.post(Severity::Warning,
                             "Regions that are tied to a plane apply to every frame. Alt+O, or "
                             "--positions, keeps each to its own.");
    }
}

} // namespace

void finishRecovering(Session& session, const Project& recovered) {
    Work& work = session.work;
    const bool loose = work.labels && work.labels->files.leavesLinesLoose();
    if (work.labels && !work.perImage() && !loose && recovered.marks != work.document().marks) {
        // Release 0.2.0 kept them in the project alone.
        std::vector<Mark> marks = recovered.marks;
        std::vector<Mark> read = work.document().marks;
        for (Mark& mark : marks) {
            if (const auto same = std::ranges::find(read, mark.name, &Mark::name);
                same != read.end()) {
                mark.origin = same->origin;
                read.erase(same);
            }
        }
        work.editor.setMarks(std::move(marks));
        work.editor.commit();
    }
    work.project.amended = !work.labels || (loose && !recovered.marks.empty()) ||
                           work.document().recipe != Recipe{} ||
                           work.document().setup != document::Setup{};
    session.recovery.adoptOffer();
    if (work.perImage() && work.labelsUnsaved()) {
        goToFrame(session, work.labels->files.unsavedImages().front());
    }
}

void install(Session& session, Loaded& loaded) {
    if (session.work.frame() != nullptr) {
        session.work.project.imageSize = session.work.frame()->format().size();
    }
    const bool keptSize = session.work.stack && loaded.stack && !loaded.project &&
                          session.work.document().setup.pixelSize;
    const bool newRegions = loaded.project || !loaded.regions.empty();
    if (loaded.project) {
        installProject(session, loaded);
    }
    session.givenSetup = {};
    if (!loaded.projectPath.empty() || loaded.project) {
        session.work.project.path = loaded.projectPath;
        session.work.project.stamp = loaded.projectStamp;
    }
    if (loaded.stack) {
        session.work.project.amended |=
            !std::exchange(session.work.project.missingImage, {}).empty();
        setStack(session, std::move(loaded.stack));
        followLabels(session.work, session.notices);
    }
    if (session.work.stack && session.work.project.imageSize) {
        checkSize(session, *session.work.project.imageSize);
    }
    if (!loaded.regions.empty() || !loaded.marks.empty() || loaded.labels) {
        installRegions(session, loaded);
    }
    if (loaded.project && session.work.stack) {
        const bool own =
            document::isSameFile(session.work.stack->given().front(), loaded.project->image);
        restoreView(session, loaded.options, own ? loaded.project->view : std::nullopt);
    }
    tellOfSetup(session, keptSize, newRegions);
    for (const std::string& file : loaded.shaders) {
        session.work.shaders.trust(file);
        addStep(session.work.editor, {.name = "shader", .file = file});
    }
}

} // namespace txs::viewer
