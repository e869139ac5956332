#include "viewer/side_panels.hpp"

#include "viewer/panels/chain_editor.hpp"
#include "viewer/panels/timings.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {
namespace {

ChainEditor stepsOf(Session& s, Actions& actions) {
    return {s.work, s.look.display, s.dialogs, actions};
}

Panel makeFilters(Session& s, Actions& actions) {
    return [&, steps = stepsOf(s, actions)]() mutable {
        steps.cropping = &s.look.cropping;
        drawFilters(s.work.editor, s.look, s.live, steps, actions);
    };
}

bool hasRecipe(const Session& s) {
    return !s.work.document().recipe.chain.empty() || s.work.document().recipe.fill;
}

Panel makeCompare(Session& s, Actions& actions) {
    return [&, steps = stepsOf(s, actions)]() mutable {
        if (const std::optional<SideB>& side = s.work.document().sideB;
            side && !side->regions.empty()) {
            drawScores(s.work.editor, s.live, s.browsing, actions);
        } else {
            drawCompare(s.work.editor, s.look, s.live, steps, actions);
        }
    };
}

Panel makeFrames(Session& s, Actions& actions) {
    return framesPanel(s.work, s.look.display, s.browsing, s.measuring, actions);
}

bool hasFiles(const Session& s) {
    return s.work.stack && s.work.stack->inputs()->size() > 1;
}

Panel makeRegions(Session& s, Actions& actions) {
    return [&s, &actions,
            table = regionTable(s.work, s.live, s.settings.columns, actions, s.look.view)] {
        table();
        drawDetails(s.work.editor, s.live, s.dialogs, actions);
    };
}

/// In a data set it stays for an image with no labels, or each step would move the picture.
bool hasRows(const Session& s) {
    return !s.work.document().items.empty() || s.work.perImage();
}

Panel makeObjects(Session& s, Actions& actions) {
    return objectsPanel(s.work, s.look, s.live, s.settings.columns, stepsOf(s, actions), actions);
}

bool findsObjects(const Session& s) {
    return s.work.stack && !s.work.document().setup.empty();
}

Panel makeLine(Session& s, Actions& actions) {
    return [&] { drawLinePanel(s.work, s.live, s.look.display, actions); };
}

/// It is there before the first line is, so that the plot follows that drag too.
bool hasLine(const Session& s) {
    return s.work.stack &&
           (s.work.line() != nullptr || s.work.tools.tool() == document::Tool::Line);
}

Panel makeSums(Session& s, Actions& /*actions*/) {
    return [&] { drawSums(s.live); };
}

Panel makeProfile(Session& s, Actions& actions) {
    return [&] {
        if (const Frame* frame = s.work.frame(); frame != nullptr && frame->pyramid) {
            ui::paragraph(frame->whyNot("a profile"), ui::color::warning);
        } else {
            drawProfile(s.live.results->passes, s.profiling, actions);
        }
    };
}

Panel makeDisplay(Session& s, Actions& actions) {
    return displayPanel(s.look, s.live, s.settings, actions);
}

} // namespace

std::span<const SidePanel> sidePanels() {
    using ui::Icon;
    static const std::vector<SidePanel> all{
        {"Filters panel", "Alt+1", Icon::Sliders, makeFilters, hasRecipe, true},
        {"Compare panel", "Alt+2", Icon::Compare, makeCompare,
         [](const Session& s) { return s.look.comparing() || s.work.document().sideB; }, true},
        {"Frames panel", "Alt+3", Icon::Frames, makeFrames, hasFiles, true, true, 0,
         [](const Session& s) { return framesPanelHeight(s.browsing); }},
        {"Regions panel", "Alt+4", Icon::Table, makeRegions, hasRows, false, true},
        {"Objects panel", "Alt+8", Icon::Objects, makeObjects, findsObjects, false, true, 365},
        {"Line panel", "Alt+9", Icon::Curve, makeLine, hasLine},
        {"Sums panel", "Alt+5", Icon::Sum, makeSums},
        {"Profile panel", "T Alt+6", Icon::Stopwatch, makeProfile,
         [](const Session& s) { return s.profiling.latest || !s.profiling.task.expired(); }},
        {"Display panel", "Alt+7", Icon::Contrast, makeDisplay, nullptr, true}};
    return all;
}

} // namespace txs::viewer
