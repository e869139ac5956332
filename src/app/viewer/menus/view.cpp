#include "viewer/menus/menus.hpp"
#include "viewer/side_panels.hpp"

namespace txs::viewer {
namespace {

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

void togglePanel(Session& s, std::string_view name) {
    if (s.showsPanel(name)) {
        s.panels.close(name);
    } else {
        s.showPanel(name);
        s.panels.keep(name);
    }
}

} // namespace

Menu viewCommands() {
    const auto zoom = [](std::string_view label, std::string_view keys, double factor) {
        return Command{"View", label, keys,
                       [factor](Session& s) {
                           s.look.view.setZoom(s.look.view.zoom() * factor,
                                               s.look.view.canvasCentre());
                       },
                       hasImage};
    };
    return {{"View", "Fit", "F 0", [](Session& s) { s.look.view.fit(); }, hasImage},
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
                 const SampleType type = s.work.frame()->format().type;
                 const double low = isFloating(type) ? Number() : lowestSample(type);
                 s.look.display.activeWindow() = {low, low + fullScale(type)};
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
            {"View", "Hold the whole frame", "", [](Session& s) { s.work.stack->holdWhole(); },
             [](const Session& s) {
                 return hasImage(s) && s.work.frame()->pyramid && s.work.frame()->fitsInMemory();
             }},
            toggle(
                "View", "Region names", "N", [](auto& s) -> auto& { return s.settings.names; })};
}

Menu windowCommands() {
    const auto size = [](std::string_view label, float scale) {
        return Command{"Window", label,
                       "",       [scale](Session& s) { s.settings.scale = scale; },
                       nullptr,  [scale](const Session& s) { return s.settings.scale == scale; }};
    };
    Menu all;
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

} // namespace txs::viewer
