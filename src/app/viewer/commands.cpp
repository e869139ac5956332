#include "viewer/commands.hpp"

#include <cmath>
#include <stdexcept>
#include <utility>

#include "document/snippets.hpp"
#include "viewer/measure_commands.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/exports.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/projecting.hpp"
#include "viewer/session/saving.hpp"
#include "viewer/session/view_exports.hpp"
#include "viewer/side_panels.hpp"

namespace txs::viewer {
namespace {

using document::ShapeRole;
using document::Tool;
using List = std::vector<Command>;

bool hasImage(const Session& s) {
    return s.work.stack != nullptr;
}
bool hasFrames(const Session& s) {
    return s.work.stack && s.work.stack->hasManyFrames();
}
bool hasSlices(const Session& s) {
    return hasImage(s) && s.work.frame()->metadata().depth > 1;
}
bool hasRegions(const Session& s) {
    return !s.work.document().items.empty();
}
bool hasMasks(const Session& s) {
    return hasImage(s) && hasRegions(s);
}
bool hasAreas(const Session& s) {
    return hasImage(s) && (hasRegions(s) || s.work.document().setup.objects);
}
bool hasSelection(const Session& s) {
    return !s.work.editor.selection().empty();
}
bool hasOneSelected(const Session& s) {
    return s.work.editor.selected() != nullptr;
}
bool hasProfile(const Session& s) {
    return s.profiling.latest.has_value();
}

bool hasOffer(const Session& s) {
    return s.recovery.offer() != nullptr;
}

void restore(Session& s) {
    open(s, {.recovered = *s.recovery.offer()});
}

/// Enter: closes the polygon, or takes the offer of recovered work.
void confirm(Session& s) {
    if (s.work.tools.draft().size() >= 3) {
        s.work.tools.finish();
    } else if (!s.work.tools.draft().empty()) {
        s.notices.post(Severity::Done, "A polygon needs three vertices");
    } else if (hasOffer(s) && s.work.tools.tool() == Tool::Select && !s.work.unsaved()) {
        restore(s);
    }
}

void undo(Session& s) {
    if (!s.work.tools.retract() && !s.work.tools.cancel()) {
        goToImage(s, s.work.editor.undo().value_or(""));
    }
}

void redo(Session& s) {
    s.work.tools.cancel();
    goToImage(s, s.work.editor.redo().value_or(""));
}

void duplicate(Session& s) {
    const double offset = std::max(1.0, std::round(16 / s.look.view.zoom()));
    s.work.editor.duplicateSelected({offset, offset});
}

void askPanel(Session& s, std::string_view panel, Ask ask) {
    s.showPanel(panel);
    s.dialogs.ask = ask;
}

void togglePanel(Session& s, std::string_view name) {
    if (s.showsPanel(name)) {
        s.panels.close(name);
    } else {
        s.showPanel(name);
        s.panels.keep(name);
    }
}

void nextDevice(Session& s) {
    const std::vector<WorkDevice>& all = workDevices();
    const auto present = std::ranges::find(all, s.live.device.other, &WorkDevice::other);
    useDevice(s, all[static_cast<std::size_t>(present - all.begin() + 1) % all.size()]);
    s.notices.post(Severity::Done, "The work is now done on " + s.live.device.name());
}

/// The plot fits a selection's traces alone, and the region that was drawn last is still selected.
void measureAndPlotAll(Session& s) {
    s.work.editor.select({});
    measureAll(s);
}

void zoomToSelection(Session& s) {
    Rect area;
    for (const document::RegionId id : s.work.editor.selection()) {
        area = enclose(area, s.work.document().find(id)->bounds);
    }
    s.look.view.frame(area);
}

void nextChannel(Session& s) {
    const int channels = s.live.results->processed ? s.live.results->processed->format.channels : 1;
    const int next = s.look.display.channel + 1;
    s.look.display.show(next < channels && channels > 1 ? next : -1);
}

void expose(Session& s, double stops) {
    s.look.exposure() =
        std::clamp(s.look.exposure() + stops, -document::mostStops, document::mostStops);
}

void nextColorMap(Session& s) {
    const std::size_t next = static_cast<std::size_t>(s.look.display.map) + 1;
    s.look.display.map = static_cast<document::ColorMap>(next % document::colorMapNames.size());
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
            {"File", "Restore unsaved work", "Ctrl+R", restore, hasOffer},
            {"File"},
            {"File", "Save", "Ctrl+S", [](Session& s) { save(s); }},
            {"File", "Save project as…", "Ctrl+Shift+S", [](Session& s) { saveProject(s, true); }},
            {"File"},
            {"File", "Close", "Ctrl+W", closeWork},
            {"File", "Quit", "Ctrl+Q",
             [](Session& s) { afterSettlingWork(s, [&s] { s.quitting = true; }); }}};
}

List editCommands() {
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

List drawCommands() {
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
            role("Add a part", "A", ShapeRole::Part),
            role("Cut a hole", "H", ShapeRole::Hole),
            {" Draw", "Close the polygon", "Enter", confirm},
            {" Draw", "Cancel, or deselect", "Esc",
             [](Session& s) {
                 s.notices.clear();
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

Command layoutCommand(std::string_view menu, std::string_view label, std::string_view key,
                      Layout layout) {
    return {menu,
            label,
            key,
            [layout](Session& s) { setLayout(s, s.look.layout == layout ? Layout::Single : layout); },
            hasImage,
            [layout](const Session& s) { return s.look.layout == layout; }};
}

List filterCommands() {
    const auto fill = [](std::string_view label, std::string_view key, bool outside) {
        return Command{"Filter",
                       label,
                       key,
                       [outside](Session& s) { toggleFill(s.work.editor, outside); },
                       nullptr,
                       [outside](const Session& s) {
                           return s.work.document().recipe.fill &&
                                  s.work.document().recipe.fill->outside == outside;
                       }};
    };
    return {{"Filter", "Add filter…", "Ctrl+F",
             [](Session& s) { askPanel(s, "Filters", Ask::AddFilter); }},
            {"Filter", "Add shader…", "Ctrl+G",
             [](Session& s) {
                 askToAddShader(s.dialogs, s.work.shaders,
                                [&s](const FilterStep& step) { addStep(s.work.editor, step); });
             }},
            {"Filter", "Run as fragment passes", "G",
             [](Session& s) { switchStage(s.work.editor); }, nullptr,
             [](const Session& s) { return s.work.document().recipe.stage == Stage::Fragment; }},
            {"Filter", "Next device", "Shift+G", nextDevice},
            {"Filter", "Limit to the regions", "I", [](Session& s) { toggleLimit(s.work.editor); },
             nullptr, [](const Session& s) { return s.work.document().recipe.limitToRegions; }},
            fill("Fill inside", "X", false),
            fill("Fill outside", "Shift+X", true),
            {"Filter"},
            layoutCommand("Filter", "Before and after", "B", Layout::BeforeAfter),
            {"Filter"},
            {"Filter", "Profile the whole trip", "F9", runProfile, hasImage}};
}

List compareCommands() {
    using Kind = FileRequest::Kind;
    return {{"Compare", "Compare with a file…", "Ctrl+Shift+B",
             [](Session& s) { askToCompare(s, Kind::Open); }, hasImage},
            {"Compare", "Compare with a folder…", "",
             [](Session& s) { askToCompare(s, Kind::OpenFolder); }, hasImage},
            {"Compare", "Pin the chain as B", "Ctrl+P", pinChain, hasImage},
            {"Compare", "Remove side B", "", [](Session& s) { s.work.editor.setSideB({}); },
             [](const Session& s) { return s.work.document().sideB.has_value(); }},
            {"Compare"},
            {"Compare", "Flip between A and B", "Shift+B 2", flipSides, hasImage},
            layoutCommand("Compare", "Wipe A and B", "W", Layout::Wipe),
            layoutCommand("Compare", "Difference of A and B", "Shift+W", Layout::Difference),
            {"Compare"},
            {"Compare", "Go to the worst pixel", "Shift+Z",
             [](Session& s) { s.comparing.seekWorst(s); }, hasImage}};
}

List stackCommands() {
    using Kind = engine::ProjectionKind;
    return {{"Stack", "Play", "Space",
             [](Session& s) { s.work.stack->playing = !s.work.stack->playing; }, hasFrames,
             [](const Session& s) { return s.work.stack && s.work.stack->playing; }},
            {"Stack", "Next frame", "Right PageDown .", [](Session& s) { s.work.stack->step(1); },
             hasFrames},
            {"Stack", "Previous frame", "Left PageUp ,", [](Session& s) { s.work.stack->step(-1); },
             hasFrames},
            {"Stack", "Next slice", "]", [](Session& s) { s.work.stack->stepSlice(1); }, hasSlices},
            {"Stack", "Previous slice", "[", [](Session& s) { s.work.stack->stepSlice(-1); },
             hasSlices},
            {"Stack", "Next in the list", "Down",
             [](Session& s) { s.browsing.step(*s.work.stack, 1); }, hasFrames},
            {"Stack", "Previous in the list", "Up",
             [](Session& s) { s.browsing.step(*s.work.stack, -1); }, hasFrames},
            {"Stack", "First frame", "Home", [](Session& s) { s.work.stack->go({}); }, hasFrames},
            {"Stack", "Last frame", "End", [](Session& s) { s.work.stack->goToEnd(); }, hasFrames},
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
             [](Session& s) { projectFrames(s, Kind::Deviation); }, hasFrames}};
}

List viewCommands() {
    const auto zoom = [](std::string_view label, std::string_view keys, double factor) {
        return Command{"View", label, keys,
                       [factor](Session& s) {
                           s.look.view.setZoom(s.look.view.zoom() * factor,
                                               s.look.view.canvasCentre());
                       },
                       hasImage};
    };
    return {
        {"View", "Fit", "F 0", [](Session& s) { s.look.view.fit(); }, hasImage},
        {"View", "Actual pixels", "1",
         [](Session& s) { s.look.view.setZoom(1, s.look.view.canvasCentre()); }, hasImage},
        zoom("Zoom in", "+ =", 2),
        zoom("Zoom out", "-", 0.5),
        {"View", "Zoom to the selection", "Z", zoomToSelection, hasSelection},
        {"View"},
        {"View", "Auto contrast", "C", [](Session& s) { s.look.autoContrast(*s.live.results); },
         hasImage},
        {"View", "Auto contrast for every channel", "Alt+C",
         [](Session& s) { s.look.contrastPending = true; },
         [](const Session& s) { return hasImage(s) && !s.look.display.channels.empty(); }},
        {"View", "Full range", "Shift+C",
         [](Session& s) {
             s.look.display.activeWindow() = {0, fullScale(s.work.frame()->image.format().type)};
             s.look.display.exposure = 0;
         },
         hasImage},
        {"View", "More exposure", "Shift+E", [](Session& s) { expose(s, 0.5); }, hasImage},
        {"View", "Less exposure", "Alt+E", [](Session& s) { expose(s, -0.5); }, hasImage},
        {"View", "Reset the exposure", "Alt+0", [](Session& s) { s.look.exposure() = 0; },
         hasImage},
        toggle(
            "View", "Linear light as sRGB", "Alt+L",
            [](auto& s) -> auto& { return s.look.display.srgb; }),
        {"View", "Next channel", "K", nextChannel, hasImage},
        {"View", "A colour for each channel", "Alt+K",
         [](Session& s) { s.look.toggleChannels(*s.live.results); }, hasImage,
         [](const Session& s) { return !s.look.display.channels.empty(); }},
        {"View", "Next colour map", "Shift+K", nextColorMap, hasImage},
        {"View"},
        toggle(
            "View", "Region names", "N", [](auto& s) -> auto& { return s.settings.names; })};
}

List windowCommands() {
    const auto size = [](std::string_view label, float scale) {
        return Command{"Window", label,
                       "",       [scale](Session& s) { s.settings.scale = scale; },
                       nullptr,  [scale](const Session& s) { return s.settings.scale == scale; }};
    };
    List all;
    for (const SidePanel& panel : sidePanels()) {
        all.push_back({"Window", panel.label, panel.keys,
                       [&panel](Session& s) { togglePanel(s, panel.name()); }, nullptr,
                       [&panel](const Session& s) { return s.showsPanel(panel.name()); }});
    }
    all.insert(
        all.end(),
        {{"Window"},
         toggle(
             "Window", "Side panels", "Ctrl+B", [](auto& s) -> auto& { return s.settings.panels; }),
         toggle(
             "Window", "Panels on both sides", "",
             [](auto& s) -> auto& { return s.settings.bothSides; }),
         toggle(
             "Window", "Timing table", "T", [](auto& s) -> auto& { return s.timingTable; }),
         toggle(
             "Window", "Timing bar", "Shift+T",
             [](auto& s) -> auto& { return s.settings.timings; }),
         {"Window"},
         size("Interface size: automatic", 0),
         size("Interface size: 100%", 1),
         size("Interface size: 125%", 1.25F),
         size("Interface size: 150%", 1.5F),
         size("Interface size: 200%", 2),
         size("Interface size: 300%", 3),
         {"Window"},
         {"Window", "Find a command…", "Ctrl+K /",
          [](Session& s) { s.dialogs.ask = Ask::Palette; }},
         {"Window", "Shortcuts", "? F1", [](Session& s) { s.dialogs.ask = Ask::Shortcuts; }}});
    return all;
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
            {"Export", "Stack or projection…", "Ctrl+Shift+J", exportStack, hasImage},
            {"Export", "Figure…", "Ctrl+Shift+E", exportFigure, hasImage},
            {"Export", "Mask…", "Ctrl+M", [](Session& s) { exportMask(s, false); }, hasAreas},
            {"Export", "Labels…", "Ctrl+L", [](Session& s) { exportMask(s, true); }, hasAreas},
            {"Export", "Table…", "Ctrl+T", exportTable, hasImage},
            {"Export", "Line profiles…", "Ctrl+Shift+L", exportLineProfiles,
             [](const Session& s) { return hasImage(s) && s.work.line() != nullptr; }},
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
             [](const Session& s) { return s.settled() && s.live.results->comparison.errors; }},
            {"Export", "Copy the profile", "Ctrl+Shift+P",
             [](Session& s) { copyText(s, document::report(*s.profiling.latest), "the profile"); },
             hasProfile}};
}

} // namespace

std::string Command::hint() const {
    return std::string(label) + (keys.empty() ? "" : " (" + std::string(firstKey()) + ")");
}

void Actions::request(const Command& it) {
    request([this, &it] {
        if (enabled(it)) {
            it.run(session_);
        }
    });
}

void Actions::requestOpening(const std::string& path) {
    request([this, path] { open(session_, {{path}}); });
}

void Actions::requestDevice(const WorkDevice& device) {
    request([this, device] { useDevice(session_, device); });
}

void Actions::requestProjection(const std::optional<engine::ProjectionSpec>& spec) {
    request([this, spec] {
        if (hasImage(session_)) {
            showProjection(session_, spec);
        }
    });
}

void Actions::runRequested() {
    for (const std::function<void()>& action : std::exchange(requested_, {})) {
        session_.notices.attempt(action);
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

std::vector<std::string_view> menuNames() {
    std::vector<std::string_view> names;
    for (const Command& action : commands()) {
        if (std::ranges::count(names, action.group()) == 0) {
            names.push_back(action.group());
        }
    }
    return names;
}

std::span<const Command> commands() {
    static const List all = [] {
        List joined;
        for (const List& menu : {fileCommands(), editCommands(), drawCommands(), filterCommands(),
                                 compareCommands(), stackCommands(), measureCommands(),
                                 viewCommands(), exportCommands(), windowCommands()}) {
            joined.insert(joined.end(), menu.begin(), menu.end());
        }
        return joined;
    }();
    return all;
}

} // namespace txs::viewer
