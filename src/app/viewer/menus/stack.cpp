#include "engine/picture/frame_regions.hpp"
#include "viewer/menus/menus.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/keyframes.hpp"
#include "viewer/session/labels.hpp"
#include "viewer/session/objects.hpp"
#include "viewer/session/projecting.hpp"

namespace txs::viewer {
namespace {

using engine::StackAxis;

bool hasFrames(const Session& s) {
    return s.work.stack && s.work.stack->hasManyFrames();
}

bool canKey(const Session& s) {
    return takesKeyframes(s.work) && hasSelection(s);
}

bool hasSlices(const Session& s) {
    return hasImage(s) && s.work.stack->stored().metadata().depth > 1;
}

/// The plot fits a selection's traces alone, and the region that was drawn last is still selected.
void measureAndPlotAll(Session& s) {
    s.work.editor.select({});
    s.work.stack->leaveDerived();
    followLabels(s.work, s.notices);
    measureAll(s);
}

bool showsObjects(const Session& s) {
    return hasImage(s) && s.work.document().setup.objects;
}

template <StackAxis Axis> bool projectsAlong(const Session& s) {
    return hasImage(s) && s.work.stack->stored().projection &&
           s.work.stack->stored().projection->along.value_or(Axis) == Axis;
}

template <StackAxis Axis> bool canProjectAlong(const Session& s) {
    if (!hasImage(s) || s.work.frame()->projection) {
        return hasImage(s);
    }
    const Frame& frame = s.work.stack->stored();
    return frame.framesAlong(frame.metadata().depth > 0 ? std::optional(Axis) : std::nullopt) > 1;
}

bool canTie(const Session& s) {
    return hasImage(s) && !s.work.editor.selection().empty() && !s.work.frame()->projection &&
           s.work.frame()->info().frames > 1;
}

bool isTied(const Session& s) {
    return !s.work.editor.selection().empty() &&
           firstSelected(s.work.editor).position != StackPosition{};
}

void toggleTie(Session& s) {
    const Frame& frame = *s.work.frame();
    const StackPosition to =
        isTied(s) ? StackPosition{} : engine::positionOf(frame.info(), frame.position.frame);
    for (const document::RegionId id : s.work.editor.selection()) {
        s.work.editor.change(id, [&](Region& it) { it.position = to; });
    }
    s.work.byPosition |= to != StackPosition{} && !s.work.perImage();
}

template <ExactWork::Part... parts> Command resuming(std::string_view label) {
    return {"Measure", label, "", [](Session& s) { (s.live.exact.resume(parts), ...); },
            [](const Session& s) { return (s.live.exact.standingOf(parts).stopped() || ...); }};
}

} // namespace

Menu stackCommands() {
    using Kind = engine::ProjectionKind;
    return {
        {"Stack", "Play", "Space",
         [](Session& s) { s.work.stack->playing = !s.work.stack->playing; }, hasFrames,
         [](const Session& s) { return s.work.stack && s.work.stack->playing; }},
        {"Stack", "Next frame", "Right PageDown .", [](Session& s) { s.work.stack->step(1); },
         hasFrames},
        {"Stack", "Previous frame", "Left PageUp ,", [](Session& s) { s.work.stack->step(-1); },
         hasFrames},
        {"Stack", "Next slice", "]", [](Session& s) { s.work.stack->stepSlice(1); }, hasSlices},
        {"Stack", "Previous slice", "[", [](Session& s) { s.work.stack->stepSlice(-1); },
         hasSlices},
        {"Stack", "Next in the list", "Down", [](Session& s) { s.browsing.step(*s.work.stack, 1); },
         hasFrames},
        {"Stack", "Previous in the list", "Up",
         [](Session& s) { s.browsing.step(*s.work.stack, -1); }, hasFrames},
        {"Stack", "First frame", "Home", [](Session& s) { s.work.stack->go({}); }, hasFrames},
        {"Stack", "Last frame", "End", [](Session& s) { s.work.stack->goToEnd(); }, hasFrames},
        {"Stack"},
        {"Stack", "Keyframe", "Shift+F", [](Session& s) { toggleKeyframe(s.work, s.notices); },
         canKey, [](const Session& s) { return isOnKeyframe(s.work); }},
        {"Stack", "Next keyframe", "Alt+F", [](Session& s) { stepToKeyframe(s.work, 1); }, canKey},
        {"Stack", "Previous keyframe", "Alt+D", [](Session& s) { stepToKeyframe(s.work, -1); },
         canKey},
        {"Stack"},
        {"Stack", "Measure all", "M", measureAndPlotAll, hasFrames},
        {"Stack", "Show the plot", "Shift+M",
         [](Session& s) { s.measuring.showPlot = !s.measuring.showPlot; },
         [](const Session& s) { return s.measuring.latest != nullptr; },
         [](const Session& s) { return s.measuring.showPlot; }},
        {"Stack", "Mean projection", "J", [](Session& s) { projectFrames(s, Kind::Mean); },
         hasFrames},
        {"Stack", "Maximum projection", "Shift+J",
         [](Session& s) { projectFrames(s, Kind::Maximum); }, hasFrames},
        {"Stack", "Minimum projection", "Alt+J",
         [](Session& s) { projectFrames(s, Kind::Minimum); }, hasFrames},
        {"Stack", "Deviation projection", "Ctrl+J",
         [](Session& s) { projectFrames(s, Kind::Deviation); }, hasFrames},
        {"Stack", "Sum projection", "Ctrl+Alt+J", [](Session& s) { projectFrames(s, Kind::Sum); },
         hasFrames}};
}

Menu measureCommands() {
    using Part = ExactWork::Part;
    return {
        {"Measure", "Pixel size…", "Ctrl+U", [](Session& s) { s.dialogs.ask = Ask::PixelSize; },
         hasImage},
        {"Measure", "Scale bar", "Alt+B", [](Session& s) { s.look.scaleBar = !s.look.scaleBar; },
         [](const Session& s) { return s.work.pixelSize().has_value(); },
         [](const Session& s) { return s.look.scaleBar && s.work.pixelSize(); }},
        {"Measure"},
        {"Measure", "Find objects", "Shift+O", toggleObjects, hasImage, showsObjects},
        {"Measure", "Make regions of the objects", "Shift+R", makeRegionsOfObjects, showsObjects},
        {"Measure"},
        resuming<Part::Whole>("Measure the whole frame"),
        resuming<Part::Objects>("Search at full resolution"),
        resuming<Part::Regions, Part::Pyramid>("Resume what was cancelled"),
        {"Measure"},
        {"Measure", "Project along Z", "Alt+Z",
         [](Session& s) { toggleProjection(s, StackAxis::Z); }, canProjectAlong<StackAxis::Z>,
         projectsAlong<StackAxis::Z>},
        {"Measure", "Project along T", "Alt+T",
         [](Session& s) { toggleProjection(s, StackAxis::T); }, canProjectAlong<StackAxis::T>,
         projectsAlong<StackAxis::T>},
        {"Measure"},
        // A data set's files are read by the command line's choice.
        {"Measure", "Keep regions to their planes", "Alt+O",
         [](Session& s) { s.work.byPosition = !s.work.byPosition; },
         [](const Session& s) { return hasImage(s) && !s.work.perImage(); },
         [](const Session& s) { return s.work.byPosition; }},
        {"Measure", "Tie it to this plane", "Alt+P", toggleTie, canTie, isTied}};
}

} // namespace txs::viewer
