#include "viewer/commands.hpp"

#include <stdexcept>

#include "document/snippets.hpp"
#include "viewer/session/batches.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/exports.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/recovery.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

using document::ShapeRole;
using document::Tool;
using List = std::vector<Command>;

bool hasImage(const Session& s) {
    return s.stack != nullptr;
}
bool hasFrames(const Session& s) {
    return s.stack && s.stack->hasManyFrames();
}
bool hasRegions(const Session& s) {
    return !s.document().items.empty();
}
bool hasMasks(const Session& s) {
    return hasImage(s) && hasRegions(s);
}
bool hasSelection(const Session& s) {
    return !s.editor.selection().empty();
}
bool hasOneSelected(const Session& s) {
    return s.editor.selected() != nullptr;
}
bool hasProfile(const Session& s) {
    return s.profile.has_value();
}

/// A switch for the flag that `pick` returns.
template <typename Pick>
Command toggle(std::string_view menu, std::string_view label, std::string_view keys, Pick pick) {
    return {menu,    label,
            keys,    [pick](Session& s) { pick(s) = !pick(s); },
            nullptr, [pick](const Session& s) { return pick(s); }};
}

List fileCommands() {
    return {{"File", "Open…", "Ctrl+O", [](Session& s) { askToOpen(s, FileRequest::Kind::Open); }},
            {"File", "Open folder…", "Ctrl+Shift+O",
             [](Session& s) { askToOpen(s, FileRequest::Kind::OpenFolder); }},
            {"File", "Open the sample", "", [](Session& s) { open(s, {.sample = true}); }},
            {"File", "Import regions…", "Ctrl+I", askToImportRegions},
            {"File", "Restore unsaved work", "Ctrl+R", acceptRecovery,
             [](const Session& s) { return s.recovery.orphan != nullptr; }},
            {"File"},
            {"File", "Save project", "Ctrl+S", [](Session& s) { save(s, false); }},
            {"File", "Save project as…", "Ctrl+Shift+S", [](Session& s) { save(s, true); }},
            {"File"},
            {"File", "Close", "Ctrl+W", closeWork},
            {"File", "Quit", "Ctrl+Q",
             [](Session& s) { afterSettlingWork(s, [&s] { s.quitting = true; }); }}};
}

List editCommands() {
    return {{"Edit", "Undo", "Ctrl+Z", undo,
             [](const Session& s) { return s.editor.canUndo() || !s.tools.draft().empty(); }},
            {"Edit", "Redo", "Ctrl+Shift+Z Ctrl+Y", redo,
             [](const Session& s) { return s.editor.canRedo(); }},
            {"Edit"},
            {"Edit", "Select all", "Ctrl+A", [](Session& s) { s.editor.selectAll(); }, hasRegions},
            {"Edit", "Next region", "Tab", [](Session& s) { s.editor.selectNext(1); }, hasRegions},
            {"Edit", "Previous region", "Shift+Tab", [](Session& s) { s.editor.selectNext(-1); },
             hasRegions},
            {"Edit"},
            {"Edit", "Paste regions", "Ctrl+V", pasteRegions, hasImage},
            {"Edit", "Duplicate", "Ctrl+D", duplicate, hasSelection},
            {"Edit", "Delete", "Delete Backspace", deleteSelected,
             [](const Session& s) { return hasSelection(s) || !s.tools.draft().empty(); }},
            {"Edit", "Rename", "F2", rename, hasOneSelected},
            {"Edit", "Hide or show", "O", toggleVisible, hasSelection},
            {"Edit", "Switch fill rule", "U", switchRule, hasSelection},
            {" Edit", "Nudge (Shift: by 10)", "Alt+Arrows"}};
}

List drawCommands() {
    const auto tool = [](std::string_view label, std::string_view key, Tool which) {
        return Command{"Draw",  label,
                       key,     [which](Session& s) { s.tools.pick(which); },
                       nullptr, [which](const Session& s) { return s.tools.tool() == which; }};
    };
    const auto role = [](std::string_view label, std::string_view key, ShapeRole which) {
        return Command{"Draw",
                       label,
                       key,
                       [which](Session& s) { toggleRole(s, which); },
                       hasOneSelected,
                       [which](const Session& s) { return s.tools.role == which; }};
    };
    return {tool("Select", "V", Tool::Select),
            tool("Polygon", "P", Tool::Polygon),
            tool("Rectangle", "R", Tool::Rectangle),
            tool("Ellipse", "E", Tool::Ellipse),
            tool("Freehand", "L", Tool::Freehand),
            {"Draw"},
            role("Add a part", "A", ShapeRole::Part),
            role("Cut a hole", "H", ShapeRole::Hole),
            {" Draw", "Close the polygon", "Enter", confirm},
            {" Draw", "Cancel, or deselect", "Esc", escape},
            {"Draw"},
            toggle(
                "Draw", "Snap to whole pixels", "S",
                [](auto& s) -> auto& { return s.tools.snapping.pixels; }),
            toggle(
                "Draw", "Snap to vertices", "Shift+S",
                [](auto& s) -> auto& { return s.tools.snapping.vertices; }),
            toggle(
                "Draw", "Mark where the rules differ", "D",
                [](auto& s) -> auto& { return s.showDisagreement; })};
}

Command layoutCommand(std::string_view menu, std::string_view label, std::string_view key,
                      Layout layout) {
    return {menu,     label,
            key,      [layout](Session& s) { toggleLayout(s, layout); },
            hasImage, [layout](const Session& s) { return s.layout == layout; }};
}

List filterCommands() {
    const auto fill = [](std::string_view label, std::string_view key, bool outside) {
        return Command{"Filter",
                       label,
                       key,
                       [outside](Session& s) { toggleFill(s, outside); },
                       nullptr,
                       [outside](const Session& s) {
                           return s.document().recipe.fill &&
                                  s.document().recipe.fill->outside == outside;
                       }};
    };
    return {{"Filter", "Add filter…", "Ctrl+F", askForFilter},
            {"Filter", "Add shader…", "Ctrl+G",
             [](Session& s) {
                 askToAddShader(s, [&s](const FilterStep& step) { addStep(s, step, false); });
             }},
            {"Filter", "Run as fragment passes", "G", switchStage, nullptr,
             [](const Session& s) { return s.document().recipe.stage == Stage::Fragment; }},
            {"Filter", "Limit to the regions", "I", toggleLimit, nullptr,
             [](const Session& s) { return s.document().recipe.limitToRegions; }},
            fill("Fill inside", "X", false),
            fill("Fill outside", "Shift+X", true),
            {"Filter"},
            layoutCommand("Filter", "Before and after", "B", Layout::BeforeAfter),
            {"Filter", "Pin the chain as B", "Ctrl+P", pinRival, hasImage},
            layoutCommand("Filter", "Wipe A and B", "W", Layout::Wipe),
            layoutCommand("Filter", "Difference of A and B", "Shift+W", Layout::Difference),
            {"Filter"},
            {"Filter", "Profile the whole trip", "F9", runProfile, hasImage}};
}

List stackCommands() {
    using Kind = document::ProjectionKind;
    return {{"Stack", "Play", "Space", [](Session& s) { s.stack->playing = !s.stack->playing; },
             hasFrames, [](const Session& s) { return s.stack && s.stack->playing; }},
            {"Stack", "Next frame", "Right PageDown .", [](Session& s) { s.stack->step(1); },
             hasFrames},
            {"Stack", "Previous frame", "Left PageUp ,", [](Session& s) { s.stack->step(-1); },
             hasFrames},
            {"Stack", "First frame", "Home", [](Session& s) { s.stack->go({}); }, hasFrames},
            {"Stack", "Last frame", "End", [](Session& s) { s.stack->goToEnd(); }, hasFrames},
            {"Stack"},
            {"Stack", "Measure all", "M", [](Session& s) { measureAll(s); }, hasFrames},
            {"Stack", "Show the plot", "Shift+M", [](Session& s) { s.showPlot = !s.showPlot; },
             [](const Session& s) { return s.measurement != nullptr; },
             [](const Session& s) { return s.showPlot; }},
            {"Stack", "Mean projection", "J", [](Session& s) { projectFrames(s, Kind::Mean); },
             hasFrames},
            {"Stack", "Maximum projection", "Shift+J",
             [](Session& s) { projectFrames(s, Kind::Maximum); }, hasFrames}};
}

List viewCommands() {
    const auto zoom = [](std::string_view label, std::string_view keys, double factor) {
        return Command{
            "View", label, keys,
            [factor](Session& s) { s.view.setZoom(s.view.zoom() * factor, s.view.canvasCentre()); },
            hasImage};
    };
    const auto tab = [](std::string_view label, std::string_view key, bool left) {
        return Command{" View", label, key, [=](Session& s) {
                           s.settings.panels = true;
                           (left ? s.settings.leftTab : s.settings.rightTab) =
                               label.substr(0, label.find(' '));
                       }};
    };
    return {
        {"View", "Fit", "F 0", [](Session& s) { s.view.fit(); }, hasImage},
        {"View", "Actual pixels", "1", [](Session& s) { s.view.setZoom(1, s.view.canvasCentre()); },
         hasImage},
        zoom("Zoom in", "+ =", 2),
        zoom("Zoom out", "-", 0.5),
        {"View", "Zoom to the selection", "Z", zoomToSelection, hasSelection},
        {"View"},
        {"View", "Auto contrast", "C", autoContrast, hasImage},
        {"View", "Full range", "Shift+C", fullRange, hasImage},
        {"View", "Next channel", "K", nextChannel, hasImage},
        {"View", "Next colour map", "Shift+K", nextColorMap, hasImage},
        {"View"},
        toggle(
            "View", "Timing overlay", "T", [](auto& s) -> auto& { return s.settings.timings; }),
        toggle(
            "View", "Region names", "N", [](auto& s) -> auto& { return s.settings.names; }),
        toggle(
            "View", "Side panels", "Ctrl+B", [](auto& s) -> auto& { return s.settings.panels; }),
        tab("Filters panel", "Alt+1", true),
        tab("Compare panel", "Alt+2", true),
        tab("Frames panel", "Alt+3", true),
        tab("Regions panel", "Alt+4", false),
        tab("Sums panel", "Alt+5", false),
        tab("Profile panel", "Alt+6", false),
        {"View", "Shortcuts", "? F1", [](Session& s) { s.ask = Session::Ask::Shortcuts; }}};
}

List exportCommands() {
    const auto regions = [](std::string_view label, std::string_view key, io::RegionFormat format) {
        return Command{"Export", label, key, [format](Session& s) { exportRegions(s, format); },
                       hasMasks};
    };
    const auto copy = [](std::string_view label, std::string_view key, auto toText,
                         const char* as) {
        return Command{"Export", label, key, [=](Session& s) { copyRegions(s, toText, as); },
                       hasRegions};
    };
    return {{"Export", "Processed frame…", "Ctrl+E", exportImage, hasImage},
            {"Export", "Mask…", "Ctrl+M", [](Session& s) { exportMask(s, false); }, hasMasks},
            {"Export", "Labels…", "Ctrl+L", [](Session& s) { exportMask(s, true); }, hasMasks},
            {"Export", "Table…", "Ctrl+T", exportTable, hasImage},
            {"Export", "Trace of the profile…", "Shift+F9", exportTrace, hasProfile},
            {"Export"},
            regions("Regions as LabelMe…", "Ctrl+1", io::RegionFormat::LabelMe),
            regions("Regions as COCO…", "Ctrl+2", io::RegionFormat::Coco),
            regions("Regions as YOLO…", "Ctrl+3", io::RegionFormat::Yolo),
            regions("Regions as GeoJSON…", "Ctrl+4", io::RegionFormat::GeoJson),
            regions("Regions as ImageJ…", "Ctrl+5", io::RegionFormat::ImageJ),
            {"Export"},
            copy("Copy as JSON", "Ctrl+C", document::toJson, "JSON"),
            copy("Copy as NumPy", "Ctrl+Shift+N", document::toNumpy, "NumPy"),
            copy("Copy as cv::Point vector", "Ctrl+Shift+V", document::toCpp, "C++"),
            {"Export", "Copy the command line", "Ctrl+Shift+C", copyCommandLine, hasImage},
            {"Export", "Copy the comparison", "Ctrl+Shift+D", copyComparison,
             [](const Session& s) {
                 return s.settled() && s.results->comparison && s.results->comparison->rival;
             }},
            {"Export", "Copy the profile", "Ctrl+Shift+P",
             [](Session& s) { copyText(s, document::report(*s.profile), "the profile"); },
             hasProfile}};
}

} // namespace

std::string Command::hint() const {
    return std::string(label) + (keys.empty() ? "" : " (" + std::string(firstKey()) + ")");
}

void Command::invoke(Session& session) const {
    if (isEnabled(session)) {
        session.attempt([&] { run(session); });
    }
}

const Command& command(std::string_view label) {
    for (const Command& candidate : commands()) {
        if (candidate.label == label) {
            return candidate;
        }
    }
    throw std::logic_error("no command is called " + std::string(label));
}

std::span<const Command> commands() {
    static const List all = [] {
        List joined;
        for (const List& menu : {fileCommands(), editCommands(), drawCommands(), filterCommands(),
                                 stackCommands(), viewCommands(), exportCommands()}) {
            joined.insert(joined.end(), menu.begin(), menu.end());
        }
        return joined;
    }();
    return all;
}

} // namespace txs::viewer
