#include "viewer/session/opening.hpp"

#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/rescale.hpp"
#include "document/paths.hpp"
#include "viewer/session/loading.hpp"
#include "viewer/session/recovery.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

void askForImage(Session& session) {
    const std::string name = document::fileName(session.project.missingImage);
    const auto locate = [&session, name] {
        session.fileRequest = {
            FileRequest::Kind::Open, "Locate " + name, {}, {}, [&session](const std::string& path) {
                open(session, {{path}});
            }};
    };
    session.prompts.push_back(
        {"Where is " + name + "?",
         fmt::format(
             "The project's image cannot be opened at {}. Its regions and filters are here.",
             session.project.missingImage),
         {{"Locate the image", locate}, {"Not now"}}});
}

/// Regions drawn on an image of another size are never measured on this one without a word.
void checkSize(Session& session, Size drawnOn) {
    const Size size = session.frame()->image.format().size();
    if (drawnOn == size || session.document().items.empty()) {
        return;
    }
    const auto fit = [&session, drawnOn, size] {
        // All of them first, since one may pass a limit.
        std::vector<Region> regions = session.document().regions();
        for (Region& region : regions) {
            rescale(region, drawnOn, size);
        }
        for (std::size_t i = 0; i < regions.size(); ++i) {
            session.editor.change(session.document().items[i].id,
                                  [&](Region& it) { it = std::move(regions[i]); });
        }
        session.editor.commit();
    };
    if (session.options.regionOptions.rescale) {
        fit();
        return;
    }
    const auto remove = [&session] {
        session.editor.selectAll();
        session.editor.deleteSelected();
    };
    const bool turned = drawnOn == Size{size.height, size.width};
    session.prompts.push_back(
        {"The regions were drawn on another size",
         fmt::format("They were drawn on {}×{}, and this image is {}×{}.{}", drawnOn.width,
                     drawnOn.height, size.width, size.height,
                     turned ? " If they were drawn without its EXIF orientation, start the viewer "
                              "with --no-orient."
                            : ""),
         {{"Rescale them", fit}, {"Remove them", remove, GLFW_KEY_R}, {"Keep as they are"}}});
}

void installProject(Session& session, Loaded& loaded) {
    Project& project = *loaded.project;
    for (Region& region : project.regions) {
        region.rule = session.options.regionOptions.rule.value_or(region.rule);
    }
    session.tools.cancel();
    session.editor.reset(std::move(project.recipe), std::move(project.regions));
    session.project = {.saved = session.document(), .imageSize = project.imageSize};
    session.followed = {};
    if (!loaded.stack && !project.image.empty()) {
        setStack(session, nullptr);
        session.project.missingImage = project.image;
        askForImage(session);
    }
    askToRunShaders(session);
}

void installRegions(Session& session, Loaded& loaded) {
    // Regions that are still only their file's are no unsaved work.
    const bool first = session.document().items.empty() && !hasUnsavedWork(session);
    session.editor.append(std::move(loaded.regions));
    session.editor.commit();
    if (first) {
        session.project.saved = session.document();
        session.followed = {loaded.origin.source, loaded.origin.set, session.document().items};
    }
}

void install(Session& session, Loaded& loaded) {
    if (session.frame() != nullptr) {
        session.project.imageSize = session.frame()->image.format().size();
    }
    if (loaded.project) {
        installProject(session, loaded);
    }
    if (!loaded.projectPath.empty() || loaded.project) {
        session.project.path = loaded.projectPath;
    }
    if (loaded.stack) {
        session.project.amended |= !std::exchange(session.project.missingImage, {}).empty();
        setStack(session, std::move(loaded.stack));
        followRegions(session);
    }
    if (session.stack && session.project.imageSize) {
        checkSize(session, *session.project.imageSize);
    }
    if (!loaded.regions.empty() || loaded.origin.source) {
        installRegions(session, loaded);
    }
    for (const std::string& file : loaded.shaders) {
        session.shaders.trust(file);
        Recipe recipe = session.document().recipe;
        recipe.chain.push_back({.name = "shader", .file = file});
        session.editor.setRecipe(std::move(recipe));
    }
}

void finishOpening(Session& session, const OpenRequest& request,
                   const std::shared_ptr<Loaded>& loaded) {
    for (const std::string& error : loaded->errors) {
        session.notices.post(Severity::Failure, error);
    }
    if (!request.recovered && !request.sample) {
        if (loaded->project) {
            session.settings.addRecent(loaded->projectPath);
        } else if (loaded->stack) {
            session.settings.addRecent(loaded->stack->given().front());
        }
    }
    const auto proceed = [&session, loaded, recovered = request.recovered.has_value()] {
        install(session, *loaded);
        if (recovered) {
            // The crashed window's folder becomes this one's, so the work is never on no disk.
            session.project.amended = true;
            dropAutosave(session);
            session.recovery.own = std::move(session.recovery.orphan);
        }
    };
    if (loaded->project) {
        afterSettlingWork(session, proceed);
    } else {
        proceed();
    }
}

} // namespace

void open(Session& session, OpenRequest request) {
    cancel(session.opening);
    const std::string label = "Opening " + leadingName(request);
    session.opening = session.tasks.start(
        label,
        [&session, request = std::move(request), options = session.options,
         shown = session.stack ? session.stack->frame() : nullptr](Task&) -> Task::Finish {
            auto loaded = std::make_shared<Loaded>(load(request, options, shown.get()));
            return [&session, request, loaded] { finishOpening(session, request, loaded); };
        });
}

void setStack(Session& session, std::shared_ptr<Stack> stack) {
    session.tools.cancel();
    // Its loader may be in the middle of a long decode.
    session.tasks.start({}, [old = std::exchange(session.stack, std::move(stack))](Task&) mutable {
        old.reset();
        return nullptr;
    });
    cancel(session.measuring);
    if (!session.stack) {
        // An export in the middle of its dialog has lost its image.
        session.fileRequest.reset();
    }
    session.measurement.reset();
    session.showPlot = false;
    session.profile.reset();
    session.results = std::make_shared<Results>();
    session.contrastPending = true;
    session.display.channel = -1;
    session.view.fit();
    if (session.stack && session.stack->inputs()->size() > 1) {
        session.settings.leftTab = "Frames";
    }
}

void followRegions(Session& session) {
    FollowedRegions& followed = session.followed;
    if (!followed.source || followed.items != session.document().items) {
        followed = {};
        return;
    }
    const Frame& frame = *session.frame();
    std::shared_ptr<const io::RegionSet> set = std::make_shared<io::RegionSet>();
    try {
        set = followed.source->regionsFor({frame.path, frame.image.format().size()});
    } catch (const Error& error) {
        session.notices.post(Severity::Warning, error.what());
    }
    session.project.imageSize = frame.image.format().size();
    if (std::exchange(followed.set, set) != set && set->regions != session.document().regions()) {
        session.tools.cancel();
        session.editor.reset(session.document().recipe, set->regions);
        followed.items = session.document().items;
        session.project.saved.items = followed.items;
    }
}

void askToOpen(Session& session, FileRequest::Kind kind) {
    const bool folder = kind == FileRequest::Kind::OpenFolder;
    session.fileRequest = {kind,
                           folder ? "Open a folder of frames" : "Open",
                           {},
                           folder ? "Its images, and those in the folders below, become frames."
                                  : "An image, a stack, a project, a region file or a shader.",
                           [&session](const std::string& path) { open(session, {{path}}); }};
}

void askToImportRegions(Session& session) {
    session.fileRequest = {
        FileRequest::Kind::Open,
        "Import regions",
        {},
        "LabelMe, COCO, YOLO, GeoJSON, ImageJ, CSV, points or a label image.",
        [&session](const std::string& path) { open(session, {.regions = path}); }};
}

void pasteRegions(Session& session) {
    const char* text = glfwGetClipboardString(nullptr);
    const auto source = io::openRegionBytes(text != nullptr ? text : "", "the clipboard",
                                            session.options.regionOptions);
    const Frame& frame = *session.frame();
    for (Region region : source->regionsFor({frame.path, frame.image.format().size()})->regions) {
        if (region.name.find_first_not_of("0123456789") == std::string::npos) {
            region.name.clear();
        }
        session.editor.add(std::move(region));
    }
}

void askToAddShader(Session& session, const std::function<void(FilterStep)>& add) {
    session.fileRequest = {FileRequest::Kind::Open,
                           "Add a shader",
                           {},
                           "A GLSL file that defines vec4 shade(ivec2 p). Saving it reloads it.",
                           [&session, add](const std::string& path) {
                               session.shaders.trust(path);
                               add({.name = "shader", .file = path});
                           }};
}

void askToRunShaders(Session& session) {
    const std::vector<std::string> files =
        session.shaders.untrusted(session.document().recipe.chain);
    if (files.empty()) {
        return;
    }
    std::string text = "A shader is code, and a bad one can hang the GPU. This project names:\n";
    for (const std::string& file : files) {
        text += '\n';
        text += file;
    }
    const auto trust = [&session, files] {
        for (const std::string& file : files) {
            session.shaders.trust(file);
        }
    };
    session.prompts.push_back(
        {"Run this project's shader?", text, {{"Run it", trust}, {"Leave it off"}}});
}

} // namespace txs::viewer
