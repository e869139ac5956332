#pragma once

#include "viewer/session/session.hpp"

namespace txs::viewer {

/// Asks for a name if there is none, or if `rename`. `then` runs only once the file is written.
void save(Session& session, bool rename, const std::function<void()>& then = {});
/// Runs `then` at once, or after the user has saved or discarded their work.
void afterSettlingWork(Session& session, const std::function<void()>& then);
void closeWork(Session& session);
/// A dialog whose answer is never an input or a file that was read, unless a `project` is to
/// replace a project.
void askToWrite(Session& session, std::string title, const std::string& suffix, std::string hint,
                const std::function<void(const std::string&)>& write, bool project = false);

} // namespace txs::viewer
