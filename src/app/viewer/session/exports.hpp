#pragma once

#include "viewer/session/session.hpp"

namespace txs::viewer {

/// `write` runs on another thread, so it takes copies and not the session.
void writeInBackground(Session& session, const std::string& path,
                       const std::function<void(Task&)>& write);

// These need an open image, and may throw.

void exportImage(Session& session);
void exportMask(Session& session, bool labels);
void exportTable(Session& session);
/// The format is named as for `--to`.
void exportRegions(Session& session, std::string_view formatName);
void exportTrace(Session& session);

void copyText(Session& session, const std::string& text, const std::string& what);
/// The selected regions, or all if none is selected.
void copyRegions(Session& session, std::string (*toText)(const std::vector<Region>&),
                 const char* as);
void copyCommandLine(Session& session);
void copyComparison(Session& session);

} // namespace txs::viewer
