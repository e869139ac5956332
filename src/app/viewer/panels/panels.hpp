#pragma once

#include "viewer/commands.hpp"
#include "viewer/session/session.hpp"
#include "viewer/ui/widgets.hpp"

namespace txs::viewer {

// The panels that keep no state of their own. Each draws into the current ImGui window, and
// workspace.cpp gives it its place.

void drawMenuBar(Session& session);
void drawContextMenu(Session& session, bool opening);
void drawTransport(Session& session);
void drawFilters(Session& session);
void drawCompare(Session& session);
/// Of the selected region, or else of the whole frame.
void drawDetails(Session& session);
void drawSums(Session& session);
void drawProfile(Session& session);

// These make their own windows, over the canvas.

void drawWelcome(Session& session);
void drawMessages(Session& session);
void drawPrompt(Session& session);
void drawShortcuts(Session& session);

// What panels share.

/// The steps with their sliders, and a button that adds one. For side B if `rival`.
void editChain(Session& session, FilterChain& chain, bool rival);

/// A button for the command of that label. It shows `text`, or else the label.
void commandButton(Session& session, std::string_view label, const char* text = nullptr,
                   float width = 0, bool primary = false);
void commandIcon(Session& session, std::string_view label, ui::Icon icon, float side = 0);

/// Whether a command has asked for this, once.
bool takeAsk(Session& session, Session::Ask ask);

/// Opens, keeps or closes a dialog at the window's centre. If true, end it with ImGui::EndPopup.
bool beginDialog(const char* id, bool wanted, float width);

} // namespace txs::viewer
