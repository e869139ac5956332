#pragma once

#include "document/projection.hpp"
#include "viewer/session/session.hpp"

namespace txs::viewer {

// Those that throw Error are called through Session::attempt. All need an open image.

// batches.cpp

/// The recipe with its shaders' sources. Throws Error if one has not been agreed to.
Recipe runnableRecipe(const Session& session);

/// Whether the last "Measure all" was of the present regions and filters.
bool measurementIsCurrent(const Session& session);
/// `then` runs if it reaches its end.
void measureAll(Session& session, const std::function<void()>& then = {});
void projectFrames(Session& session, document::ProjectionKind kind);
void runProfile(Session& session);

// exports.cpp

void exportImage(Session& session);
void exportMask(Session& session, bool labels);
void exportTable(Session& session);
void exportRegions(Session& session, io::RegionFormat format);
void exportTrace(Session& session);

void copyText(Session& session, const std::string& text, const std::string& what);
/// The selected regions, or all if none is selected.
void copyRegions(Session& session, std::string (*toText)(const std::vector<Region>&),
                 const char* as);
void copyCommandLine(Session& session);
void copyComparison(Session& session);

} // namespace txs::viewer
