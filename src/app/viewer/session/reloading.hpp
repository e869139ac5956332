#pragma once

#include "document/file_watch.hpp"

namespace txs::viewer {

struct Frame;
struct Session;

/// Has the files on screen read again when they change.
class Reloading {
public:
    /// True if the window needs drawing again.
    bool update(Session& session, double now);
    /// May be infinite.
    [[nodiscard]] double nextLook(const Session& session) const;

private:
    document::FileWatch a_;
    document::FileWatch b_;
};

/// Drops the figures that were of `before`, if the frame on screen is a newer version of it.
void followReload(Session& session, const Frame& before);

} // namespace txs::viewer
