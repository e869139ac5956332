#include "viewer/session/comparing.hpp"

#include <utility>

#include "document/paths.hpp"
#include "viewer/session/session.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {
namespace {

void showComparison(Session& session) {
    setLayout(session, session.look.comparing() ? session.look.layout : Layout::Wipe);
}

/// Where the divider and its tags leave the pixel in sight.
Point clearPlace(const Look& look) {
    const Rect& canvas = look.view.canvas();
    Point place = look.view.canvasCentre();
    if (const std::optional<int> divider = look.divider()) {
        place.x = (*divider + (look.split >= 0.5 ? canvas.x : canvas.right())) / 2.0;
    }
    return place;
}

} // namespace

std::optional<Rival> Comparing::rival(const Session& session) const {
    const Look& look = session.look;
    if (!look.comparing()) {
        return std::nullopt;
    }
    Rival rival{session.work.document().sideB.value_or(SideB{}), session.work.stack->inputs(),
                reloads};
    rival.side.chain = session.work.shaders.resolve(rival.side.chain);
    if (const document::Item* selected = session.work.editor.selected()) {
        rival.region = selected->id;
    }
    if (look.layout == Layout::Difference) {
        rival.mapChannel = look.display.channel;
    }
    return rival;
}

void Comparing::seekWorst(Session& session) {
    showComparison(session);
    seeking_ = true;
}

bool Comparing::goToWorst(Session& session) {
    // Large enough for a float's digits.
    const double closeZoom = ui::px(88);
    Look& look = session.look;
    const ErrorTable* errors = session.live.results->comparison.errors.get();
    look.marksWorst = true;
    if (errors == nullptr) {
        return false;
    }
    const std::optional<engine::PixelPlace> worst = errors->of(look.display.channel).worst();
    if (!worst) {
        session.notices.post(Severity::Done, errors->region != 0 ? "No pixel differs in this region"
                                                                 : "No pixel differs");
        return true;
    }
    look.view.closeIn({worst->x + 0.5, worst->y + 0.5}, closeZoom, clearPlace(look));
    return true;
}

bool Comparing::update(Session& session) {
    const std::optional<SideB>& side = session.work.document().sideB;
    // Opening a project, undo and redo bring a side B or take it away, as a command does.
    bool changed = side != known_;
    if (changed) {
        side && side->regions.empty()
            ? showComparison(session)
            : setLayout(session, session.look.comparing() ? Layout::Single : session.look.layout);
        known_ = side;
    }
    // Panels that came with a project or a first region must not crowd out the errors.
    if (const ErrorTable* errors = session.live.results->comparison.errors.get()) {
        const std::optional<document::RegionId> before = std::exchange(region_, errors->region);
        if ((!before || (before == 0U && errors->region != 0)) &&
            session.panels.isOpen("Compare")) {
            session.panels.show("Compare");
            changed = true;
        }
    }
    if (const bool scored = session.live.results->score != nullptr;
        std::exchange(scored_, scored) != scored && scored && session.panels.isOpen("Compare")) {
        session.panels.show("Compare");
        changed = true;
    }
    if (seeking_ && session.settled() &&
        (!session.work.stack || session.live.request.rival == rival(session))) {
        seeking_ = false;
        return goToWorst(session) || changed;
    }
    return changed;
}

void setLayout(Session& session, Layout layout) {
    Look& look = session.look;
    const bool compared = look.comparing();
    look.layout = layout;
    look.marksWorst = look.marksWorst && look.comparing();
    if (look.comparing() && !compared) {
        session.panels.show("Compare");
    }
}

void flipSides(Session& session) {
    session.look.showsB = session.look.layout != Layout::Flip || !session.look.showsB;
    setLayout(session, Layout::Flip);
}

void compareWith(Session& session, const std::string& path) {
    if (!document::pathExists(path)) {
        throw FileError(path, "there is no such file or folder to compare with; check the path");
    }
    session.work.editor.setSideB(SideB{.path = path});
    session.work.editor.commit();
    showComparison(session);
    session.panels.show("Compare");
}

void askToCompare(Session& session, FileRequest::Kind kind) {
    const bool folder = kind == FileRequest::Kind::OpenFolder;
    session.dialogs.fileRequest = {
        kind,
        folder ? "Compare with a folder" : "Compare with a file",
        {},
        folder ? "Each image is compared with the one of its name there."
               : "An image or a stack of the same size becomes side B.",
        [&session](const std::string& path) { compareWith(session, path); }};
}

void pinChain(Session& session) {
    SideB side = session.work.document().sideB.value_or(SideB{});
    side.path.clear();
    side.regions.clear();
    side.chain = session.work.shaders.pin(session.work.document().recipe.chain);
    session.work.editor.setSideB(std::move(side));
    showComparison(session);
    session.panels.show("Compare");
}

} // namespace txs::viewer
