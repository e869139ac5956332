#include "viewer/measure_commands.hpp"

#include "engine/frame_regions.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/objects.hpp"
#include "viewer/session/projecting.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {
namespace {

using engine::StackAxis;

bool showsImage(const Session& s) {
    return s.work.stack != nullptr;
}

bool showsObjects(const Session& s) {
    return showsImage(s) && s.work.document().setup.objects;
}

template <StackAxis Axis> bool projectsAlong(const Session& s) {
    return showsImage(s) && s.work.frame()->projection &&
           s.work.frame()->projection->along.value_or(Axis) == Axis;
}

template <StackAxis Axis> bool canProjectAlong(const Session& s) {
    if (!showsImage(s) || s.work.frame()->projection) {
        return showsImage(s);
    }
    const Metadata& axes = s.work.frame()->metadata();
    return (axes.depth == 0        ? s.work.frame()->info.frames
            : Axis == StackAxis::Z ? axes.depth
                                   : axes.timePoints) > 1;
}

bool canTie(const Session& s) {
    return showsImage(s) && !s.work.editor.selection().empty() && !s.work.frame()->projection &&
           s.work.frame()->info.frames > 1;
}

bool isTied(const Session& s) {
    return !s.work.editor.selection().empty() &&
           firstSelected(s.work.editor).position != StackPosition{};
}

void toggleTie(Session& s) {
    const Frame& frame = *s.work.frame();
    const StackPosition to =
        isTied(s) ? StackPosition{} : engine::positionOf(frame.info, frame.position.frame);
    for (const document::RegionId id : s.work.editor.selection()) {
        s.work.editor.change(id, [&](Region& it) { it.position = to; });
    }
    s.work.byPosition |= to != StackPosition{} && !s.work.perImage();
}

} // namespace

std::vector<Command> measureCommands() {
    return {
        {"Measure", "Pixel size…", "Ctrl+U", [](Session& s) { s.dialogs.ask = Ask::PixelSize; },
         showsImage},
        {"Measure", "Scale bar", "Alt+B", [](Session& s) { s.look.scaleBar = !s.look.scaleBar; },
         [](const Session& s) { return s.work.pixelSize().has_value(); },
         [](const Session& s) { return s.look.scaleBar && s.work.pixelSize(); }},
        {"Measure"},
        {"Measure", "Find objects", "Shift+O", toggleObjects, showsImage, showsObjects},
        {"Measure", "Make regions of the objects", "Shift+R", makeRegionsOfObjects, showsObjects},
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
         [](const Session& s) { return showsImage(s) && !s.work.perImage(); },
         [](const Session& s) { return s.work.byPosition; }},
        {"Measure", "Tie it to this plane", "Alt+P", toggleTie, canTie, isTied}};
}

} // namespace txs::viewer
