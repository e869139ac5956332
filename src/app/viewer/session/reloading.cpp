#include "viewer/session/reloading.hpp"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "viewer/session/session.hpp"

namespace txs::viewer {
namespace {

/// Playback reads each frame as it is then, and a projection is no file.
std::optional<document::FileVersion> watchedOfA(const Session& session) {
    const Stack* stack = session.work.stack.get();
    if (stack == nullptr || stack->playing || stack->loading() ||
        !stack->frame()->derived.empty()) {
        return std::nullopt;
    }
    return stack->error().empty()
               ? stack->frame()->version
               : document::FileVersion{stack->inputs()->path(stack->position().input)};
}

std::optional<document::FileVersion> watchedOfB(const Session& session) {
    const Partner& partner = session.live.results->comparison.partner;
    if (!session.work.stack || !session.live.answered() || partner.source.path.empty()) {
        return std::nullopt;
    }
    return partner.source;
}

} // namespace

bool Reloading::update(Session& session, double now) {
    if (const auto shown = watchedOfA(session); shown && a_.due(*shown, now)) {
        session.work.stack->reload();
    }
    if (const auto shown = watchedOfB(session); shown && b_.due(*shown, now)) {
        ++session.comparing.reloads;
    }
    // A file that is only in the middle of being written is not worth a word.
    std::vector<std::string> outdated;
    if (session.work.stack && a_.overdue() && !session.work.stack->reloadError().empty()) {
        outdated.push_back(session.work.stack->reloadError());
    }
    if (const Partner& partner = session.live.results->comparison.partner;
        b_.overdue() && partner.frame && !partner.error.empty()) {
        outdated.push_back(partner.error);
    }
    return std::exchange(session.live.outdated, outdated) != outdated;
}

double Reloading::nextLook(const Session& session) const {
    return std::min(watchedOfA(session) ? a_.nextLook() : INFINITY,
                    watchedOfB(session) ? b_.nextLook() : INFINITY);
}

void followReload(Session& session, const Frame& before) {
    const Frame& now = *session.work.frame();
    if (before.version.path != now.version.path || before.version.stamp == now.version.stamp) {
        return;
    }
    session.measuring.drop();
    session.browsing.forget();
    const Size from = before.format().size();
    const Size to = now.format().size();
    if (from != to && !session.work.document().items.empty()) {
        session.notices.post(Severity::Warning,
                             fmt::format("{}: it has changed from {}x{} to {}x{}; the regions stay "
                                         "where they were",
                                         now.path, from.width, from.height, to.width, to.height));
    }
}

} // namespace txs::viewer
