#pragma once

#include <vector>

#include "viewer/commands.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {

using Menu = std::vector<Command>;

Menu fileCommands();
Menu editCommands();
Menu drawCommands();
Menu filterCommands();
Menu compareCommands();
Menu stackCommands();
Menu measureCommands();
Menu viewCommands();
Menu exportCommands();
Menu windowCommands();

// What the menus share.

inline bool hasImage(const Session& s) {
    return s.work.stack != nullptr;
}

inline bool hasRegions(const Session& s) {
    return !s.work.document().items.empty();
}

inline bool hasSelection(const Session& s) {
    return !s.work.editor.selection().empty();
}

inline void askPanel(Session& s, std::string_view panel, Ask ask) {
    s.showPanel(panel);
    s.dialogs.ask = ask;
}

/// A switch for the flag that `pick` returns.
template <typename Pick>
Command toggle(std::string_view menu, std::string_view label, std::string_view keys, Pick pick) {
    return {menu,    label,
            keys,    [pick](Session& s) { pick(s) = !pick(s); },
            nullptr, [pick](const Session& s) { return pick(s); }};
}

} // namespace txs::viewer
