#include <cmath>

#include "document/corrections.hpp"
#include "viewer/menus/menus.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/opening.hpp"

namespace txs::viewer {
namespace {

using document::ShapeRole;
using document::Tool;

bool hasOneSelected(const Session& s) {
    return s.work.editor.selected() != nullptr;
}

bool hasSeveralSelected(const Session& s) {
    return s.work.editor.selection().size() > 1;
}

Command correction(std::string_view label, std::string_view key, void (*edit)(document::Editor&),
                   bool (*enabled)(const Session&) = hasSeveralSelected) {
    return {"Edit", label, key,
            [edit](Session& s) {
                s.work.tools.cancel();
                edit(s.work.editor);
            },
            enabled};
}

/// Enter: closes the polygon, or takes the offer of recovered work.
void confirm(Session& s) {
    if (s.work.tools.draft().size() >= 3) {
        s.work.tools.finish();
    } else if (!s.work.tools.draft().empty()) {
        s.notices.post(Severity::Done, "A polygon needs three vertices");
    } else if (s.recovery.offer() != nullptr && s.work.tools.tool() == Tool::Select &&
               !s.work.unsaved()) {
        command("Restore unsaved work").run(s);
    }
}

/// `image` is one that undo or redo has changed, and that is not on screen.
void showChanged(Session& s, const std::optional<std::string>& image) {
    if (image && s.work.labels) {
        goToFrame(s, s.work.labels->edited.at(*image));
    }
}

void undo(Session& s) {
    if (!s.work.tools.retract() && !s.work.tools.cancel()) {
        showChanged(s, s.work.editor.undo());
    }
}

void redo(Session& s) {
    s.work.tools.cancel();
    showChanged(s, s.work.editor.redo());
}

void duplicate(Session& s) {
    const double offset = std::max(1.0, std::round(16 / s.look.view.imageZoom()));
    s.work.editor.duplicateSelected({offset, offset});
}

} // namespace

Menu editCommands() {
    return {
        {"Edit", "Undo", "Ctrl+Z", undo,
         [](const Session& s) { return s.work.editor.canUndo() || !s.work.tools.draft().empty(); }},
        {"Edit", "Redo", "Ctrl+Shift+Z Ctrl+Y", redo,
         [](const Session& s) { return s.work.editor.canRedo(); }},
        {"Edit"},
        {"Edit", "Select all", "Ctrl+A", [](Session& s) { s.work.editor.selectAll(); }, hasRegions},
        {"Edit", "Next region", "Tab", [](Session& s) { s.work.editor.selectNext(1); }, hasRegions},
        {"Edit", "Previous region", "Shift+Tab", [](Session& s) { s.work.editor.selectNext(-1); },
         hasRegions},
        {"Edit"},
        {"Edit", "Paste regions", "Ctrl+V", pasteRegions, hasImage},
        {"Edit", "Duplicate", "Ctrl+D", duplicate, hasSelection},
        {"Edit", "Delete", "Delete Backspace", [](Session& s) { deleteSelected(s.work); },
         [](const Session& s) {
             return hasSelection(s) || s.work.editor.selectedMark() ||
                    !s.work.tools.draft().empty();
         }},
        {"Edit"},
        correction("Merge", "Shift+U", document::mergeSelected),
        correction("Subtract from the first", "Shift+H", document::subtractSelected),
        correction("Intersect the first", "Shift+N", document::intersectSelected),
        correction("Separate the pieces", "Shift+Y", document::separateSelected, hasSelection),
        {"Edit"},
        {"Edit", "Rename", "F2", [](Session& s) { askPanel(s, "Regions", Ask::Rename); },
         hasOneSelected},
        {"Edit", "Choose the class…", "Q", [](Session& s) { s.dialogs.ask = Ask::Class; },
         [](const Session& s) { return hasSelection(s) && s.work.editor.fresh.className; }},
        {"Edit", "Make a polygon", "Y", [](Session& s) { makePolygons(s.work.editor); },
         hasSelection},
        {"Edit", "Hide or show", "O", [](Session& s) { toggleVisible(s.work.editor); },
         hasSelection},
        {"Edit", "Only measure it", "Shift+I", [](Session& s) { toggleProcessed(s.work.editor); },
         hasSelection,
         [](const Session& s) {
             return hasSelection(s) && !firstSelected(s.work.editor).processed;
         }},
        {"Edit", "Switch fill rule", "U", [](Session& s) { switchRule(s.work.editor); },
         hasSelection},
        {" Edit", "Nudge (Shift: by 10)", "Alt+Arrows"}};
}

Menu drawCommands() {
    const auto tool = [](std::string_view label, std::string_view key, Tool which) {
        return Command{"Draw",  label,
                       key,     [which](Session& s) { s.work.tools.pick(which); },
                       nullptr, [which](const Session& s) { return s.work.tools.tool() == which; }};
    };
    const auto role = [](std::string_view label, std::string_view key, ShapeRole which) {
        return Command{"Draw",
                       label,
                       key,
                       [which](Session& s) { toggleRole(s.work.tools, which); },
                       hasOneSelected,
                       [which](const Session& s) { return s.work.tools.role == which; }};
    };
    return {tool("Select", "V", Tool::Select),
            tool("Polygon", "P", Tool::Polygon),
            tool("Rectangle", "R", Tool::Rectangle),
            tool("Ellipse", "E", Tool::Ellipse),
            tool("Freehand", "L", Tool::Freehand),
            tool("Line", "Shift+L", Tool::Line),
            tool("Wand", "Shift+A", Tool::Wand),
            {"Draw"},
            tool("Brush", "3", Tool::Brush),
            tool("Eraser", "4", Tool::Eraser),
            tool("Knife", "5", Tool::Knife),
            toggle(
                "Draw", "Keep out of other regions", "Alt+N",
                [](auto& s) -> auto& { return s.work.tools.brush.keepsOut; }),
            {"Draw"},
            role("Add a part", "A", ShapeRole::Part),
            role("Cut a hole", "H", ShapeRole::Hole),
            {" Draw", "Close the polygon", "Enter", confirm},
            {" Draw", "Cancel, or deselect", "Esc",
             [](Session& s) {
                 s.notices.clear();
                 s.profiling.picture.clear();
                 s.look.cropping.reset();
                 escape(s.work);
             }},
            {"Draw"},
            toggle(
                "Draw", "Snap to whole pixels", "S",
                [](auto& s) -> auto& { return s.work.tools.snapping.pixels; }),
            toggle(
                "Draw", "Snap to vertices", "Shift+S",
                [](auto& s) -> auto& { return s.work.tools.snapping.vertices; }),
            toggle(
                "Draw", "Mark where the rules differ", "D",
                [](auto& s) -> auto& { return s.look.showDisagreement; })};
}

} // namespace txs::viewer
