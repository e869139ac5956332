#pragma once

#include "viewer/session/session.hpp"

namespace txs::viewer {

using PathTest = std::function<bool(const std::string&)>;

// Each may ask first. `then` runs only once all is written.

/// Ctrl+S: writes the regions back to where they came from, and the project if there is one.
void save(Session& session, const std::function<void()>& then = {});
void saveLabels(Session& session, const std::function<void()>& then = {});
/// Asks for a name if there is none, or if `rename`.
void saveProject(Session& session, bool rename, const std::function<void()>& then = {});

/// Runs `then` at once, or after the user has saved or discarded their work.
void afterSettlingWork(Session& session, const std::function<void()>& then);
void closeWork(Session& session);
/// A dialog whose answer is never an input, nor a file that was read unless `mayReplace` it.
void askToWrite(Session& session, std::string title, const std::string& suffix, std::string hint,
                const std::function<void(const std::string&)>& write,
                const PathTest& mayReplace = {});

} // namespace txs::viewer
