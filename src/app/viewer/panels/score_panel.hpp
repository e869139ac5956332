#pragma once

#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// The Compare panel, while side B is regions.
void drawScores(document::Editor& editor, const Evaluation& live, const Browsing& browsing,
                Actions& actions);

} // namespace txs::viewer
