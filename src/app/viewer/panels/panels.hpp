#pragma once

#include "document/settings.hpp"
#include "engine/job/option_texts.hpp"
#include "viewer/commands.hpp"
#include "viewer/session/batches.hpp"
#include "viewer/session/browsing.hpp"
#include "viewer/session/dialogs.hpp"
#include "viewer/session/evaluation.hpp"
#include "viewer/session/look.hpp"
#include "viewer/session/recovery.hpp"
#include "viewer/ui/figures.hpp"

namespace txs::viewer {

struct ChainEditor;

// Each panel takes the parts of the session that it shows, and draws into the current ImGui
// window. side_panels.cpp or workspace.cpp gives it its place.

void drawMenuBar(document::Settings& settings, Actions& actions);
void drawContextMenu(Actions& actions, bool opening);
void drawTransport(const Work& work, Actions& actions);
void drawFilters(document::Editor& editor, const Look& look, const Evaluation& live,
                 ChainEditor& steps, Actions& actions);
void drawCompare(document::Editor& editor, Look& look, const Evaluation& live, ChainEditor& steps,
                 Actions& actions);
/// The Compare panel, while side B is regions.
void drawScores(document::Editor& editor, const Evaluation& live, const Browsing& browsing,
                Actions& actions);
/// Of the selected region, or else of the whole frame.
void drawDetails(document::Editor& editor, const Evaluation& live, Dialogs& dialogs,
                 Actions& actions);
void drawSummary(const Browsing& browsing, const Measuring& measuring, const Work& work,
                 const document::Display& display);
/// Each channel's switch, colour and window, if they have their own.
void drawChannels(document::Display& display, const Results& results);
void drawSums(const Evaluation& live);
/// The profile of the selected line.
void drawLinePanel(Work& work, const Evaluation& live, const document::Display& display,
                   Actions& actions);
/// The plot's background, baseline and axis, along the present line.
void drawTraceControls(Measuring& measuring, const Measurement::Traces& traces);
/// With its margin and its scroll bar.
float traceLegendWidth(const Measurement::Traces& traces);
void drawTraceLegend(document::Editor& editor, const Measurement::Traces& traces);
bool isTraceSelected(const document::Editor& editor, const Trace& trace);

/// One with a state of its own, which is drawn by calling it.
using Panel = std::function<void()>;

/// From a struct with a `draw()`, which need not be copyable.
template <typename State> Panel panelOf(State state) {
    return [held = std::make_shared<State>(std::move(state))] { held->draw(); };
}

/// The histogram, the window, the channel and the colour map.
Panel displayPanel(Look& look, const Evaluation& live, document::Settings& settings,
                   Actions& actions);
/// The files of a folder, or the frames of one stack, as a list to sort and narrow, and their
/// summary.
Panel framesPanel(const Work& work, const document::Display& display, Browsing& browsing,
                  const Measuring& measuring, Actions& actions);
/// What it needs for a few rows, or 0 if it can use any height.
float framesPanelHeight(const Browsing& browsing);
/// One row for each region, with the `columns` that are chosen there.
Panel regionTable(Work& work, const Evaluation& live, std::vector<std::string>& columns,
                  Actions& actions, document::View& view);
/// How objects are found, and their table.
Panel objectsPanel(Work& work, Look& look, const Evaluation& live,
                   std::vector<std::string>& columns, const ChainEditor& steps, Actions& actions);
Panel objectTable(Look& look, const Evaluation& live);
/// Each region's mean against the frame, from "Measure all".
Panel plotPanel(Measuring& measuring, Work& work, const Evaluation& live, Actions& actions);
/// The pixel under the pointer, what the tool does, work in progress, the zoom and the timings.
Panel statusBar(const Work& work, const Evaluation& live, Tasks& tasks, const document::View& view,
                const PixelUnder& pixel, const document::Settings& settings, Actions& actions);

// These make their own windows, over the canvas.

/// Answers the FileRequest. A whole path can be typed and entered at once.
Panel fileDialog(Dialogs& dialogs, const Work& work, Tasks& tasks, Actions& actions);
/// Gives the selected regions a class, when that is asked for.
Panel classPicker(Work& work, Dialogs& dialogs);
/// Finds any command, filter or recent file by typing.
Panel commandPalette(document::Editor& editor, const std::vector<std::string>& recent,
                     Dialogs& dialogs, Actions& actions);
Panel scaleDialog(Work& work, Dialogs& dialogs);
/// `apply` gets options that are valid.
Panel optionsDialog(Dialogs& dialogs, std::function<engine::OptionTexts()> current,
                    std::function<void(const engine::OptionTexts&)> apply);
/// A switch for each channel of a composite.
void drawPictureLegend(const Rect& canvas, document::Display& display, const Results& results);
/// Says so where the canvas shows a coarser level of a large frame.
void drawLevelTag(const Look& look, const Results& results);
void drawWelcome(const Work& work, const document::View& view,
                 const std::vector<std::string>& recent, Actions& actions);
void drawMessages(const Rect& canvas, const Stack* stack, const Evaluation& live,
                  const Notices& notices, Recovery& recovery, Actions& actions);
void drawPrompt(Dialogs& dialogs, Actions& actions);
void drawShortcuts(Dialogs& dialogs);

// What panels share.

/// A button for the command of that label. It shows `text`, or else the label.
void commandButton(Actions& actions, std::string_view label, const char* text = nullptr,
                   float width = 0, bool primary = false);
void commandIcon(Actions& actions, std::string_view label, ui::Icon icon, float side = 0);

/// In place of a large frame's figures: their progress, a button that starts them, or their error.
void drawStanding(const Standing& standing, ExactWork::Part part, const Evaluation& live,
                  Actions& actions);

/// A labelled value to drag, in stops. It leaves `spare` of the line free.
void editExposure(const char* label, double& stops, const char* tip, float spare = 0);

/// A table with a column for each channel. `scaled` adds the mean and deviation over full scale.
void drawStatistics(const ImageFormat& format, std::span<const ChannelLabel> labels,
                    const Statistics& statistics, ImU32 color, bool scaled = false,
                    std::optional<std::size_t> onlyChannel = {});
/// The catalogue as menu items, with a field for a name such as p0.5. Returns the one just picked.
/// `places` includes those that only say where a frame lies.
std::optional<std::string> drawColumnMenu(const std::vector<std::string>& chosen, bool places,
                                          std::string& typed);

/// That menu at the end of the line, under the names that are `shown`. It adds to `chosen` or takes
/// from it, and is then true.
bool chooseColumns(std::vector<std::string>& chosen, const std::vector<std::string>& shown,
                   bool places, std::string& typed, float width);
/// Beside a number of objects, "count" would not say of what.
inline std::string columnTitle(const std::string& name) {
    return name == "count" ? "pixels" : name;
}
/// Side B's name, and a button that removes it.
void drawSideBName(const std::string& name, const std::string& tip, Actions& actions);
/// Opens, keeps or closes a dialog at the window's centre. If true, end it with ImGui::EndPopup.
bool beginDialog(const char* id, bool wanted, float width);

} // namespace txs::viewer
