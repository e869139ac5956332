#include "viewer/session/opening.hpp"

#include <utility>

#include <imgui.h>

#include "viewer/session/installing.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

void finishOpening(Session& session, const OpenRequest& request,
                   const std::shared_ptr<Loaded>& loaded, const std::function<void()>& then) {
    for (const std::string& error : loaded->errors) {
        session.notices.post(Severity::Failure, error);
    }
    // A second try would add these once more.
    const bool added = (loaded->project && loaded->stack) || loaded->labels ||
                       !loaded->regions.empty() || !loaded->marks.empty() ||
                       !loaded->shaders.empty() || request.recovered;
    session.failedRequest =
        loaded->errors.empty() || added ? nullptr : std::make_shared<OpenRequest>(request);
    if (!request.recovered && !request.sample) {
        if (loaded->project) {
            session.settings.addRecent(loaded->projectPath);
        } else if (loaded->stack) {
            const bool blank = loaded->stack->inputs()->isBlank();
            session.settings.addRecent((blank ? loaded->shaders : loaded->stack->given()).front());
        }
    }
    const auto proceed = [&session, loaded, recovered = request.recovered, sideB = request.compare,
                          found = request.found, then] {
        install(session, *loaded);
        if (recovered) {
            finishRecovering(session, recovered->project);
        }
        if (!sideB.empty()) {
            compareWith(session, sideB);
        }
        if (!found.empty()) {
            scoreAgainst(session, found);
        }
        if (then) {
            then();
        }
    };
    if (loaded->project) {
        afterSettlingWork(session, proceed);
    } else {
        proceed();
    }
}

} // namespace

void open(Session& session, OpenRequest request, const std::function<void()>& then) {
    cancel(session.work.opening);
    const std::string label = "Opening " + leadingName(request);
    session.work.opening = session.tasks.start(
        label,
        [&session, then, request = std::move(request), options = session.options,
         given = session.givenOptions,
         shown =
             session.work.stack ? session.work.stack->frame() : nullptr](Task&) -> Task::Finish {
            auto loaded = std::make_shared<Loaded>(load(request, options, given, shown.get()));
            return [&session, request, loaded, then] {
                finishOpening(session, request, loaded, then);
            };
        });
}

void setStack(Session& session, std::shared_ptr<Stack> stack) {
    session.work.tools.cancel();
    // Its loader may be in the middle of a long decode.
    session.tasks.start({},
                        [old = std::exchange(session.work.stack, std::move(stack))](Task&) mutable {
                            old.reset();
                            return nullptr;
                        });
    session.measuring.drop();
    session.restoring.reset();
    session.look.wanted.reset();
    if (!session.work.stack) {
        // An export in the middle of its dialog has lost its image.
        session.dialogs.fileRequest.reset();
    }
    session.profiling.latest.reset();
    session.profiling.picture.clear();
    session.live.results = std::make_shared<Results>();
    session.look.contrastPending = true;
    session.look.display.join();
    session.look.display.channel = -1;
    session.look.view.fit();
}

void goToFrame(Session& session, const io::RegionTarget& target) {
    if (const auto input = session.work.inputAt(target.imagePath)) {
        session.work.stack->playing = false;
        session.work.stack->go({*input, target.frame});
    } else if (!target.imagePath.empty()) {
        open(session, {.paths = {target.imagePath}, .position = {0, target.frame}});
    }
}

void askToOpen(Session& session, FileRequest::Kind kind) {
    const bool folder = kind == FileRequest::Kind::OpenFolder;
    session.dialogs.fileRequest = {
        kind,
        folder ? "Open a folder of frames" : "Open",
        {},
        folder ? "Its images, and those in the folders below, become frames."
               : "An image, a stack, a project, a region file or a shader.",
        [&session](const std::string& path) { open(session, {{path}}); }};
}

void askToImportRegions(Session& session) {
    session.dialogs.fileRequest = {
        FileRequest::Kind::Open,
        "Import regions",
        {},
        "LabelMe, COCO, YOLO, GeoJSON, ImageJ, CSV, points or a label image.",
        [&session](const std::string& path) { open(session, {.regions = path}); }};
}

void askToImportMask(Session& session) {
    session.dialogs.fileRequest = {
        FileRequest::Kind::Open,
        "Import a mask",
        {},
        "Its pixels that are not zero become one region.",
        [&session](const std::string& path) { open(session, {.mask = path}); }};
}

void pasteRegions(Session& session) {
    const char* text = ImGui::GetClipboardText();
    const Frame& frame = *session.work.frame();
    const bool own = text != nullptr && *text != 0 && session.work.copied.first == text;
    std::vector<Region> regions =
        own ? session.work.copied.second
            : io::openRegionBytes(text != nullptr ? text : "", "the clipboard",
                                  session.options.regionOptions)
                  ->regionsFor({frame.path, frame.format().size()})
                  ->regions;
    for (Region& region : regions) {
        if (own) {
            region.identity = region.identity.ofCopy();
            region.identity.imageId.clear();
            region.frames = {};
        }
        const bool isClass = own && session.work.editor.fresh.className;
        if (!isClass && region.name.find_first_not_of("0123456789") == std::string::npos) {
            region.name.clear();
        }
    }
    session.work.editor.add(std::move(regions));
}

} // namespace txs::viewer
