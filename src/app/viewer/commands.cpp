#include "viewer/commands.hpp"

#include <stdexcept>
#include <utility>

#include "viewer/menus/menus.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/session/projecting.hpp"

namespace txs::viewer {

std::string Command::hint() const {
    return std::string(label) + (keys.empty() ? "" : " (" + std::string(firstKey()) + ")");
}

void Actions::request(const Command& it) {
    request([this, &it] {
        if (enabled(it)) {
            it.run(session_);
        }
    });
}

void Actions::requestOpening(const std::string& path) {
    request([this, path] { open(session_, {{path}}); });
}

void Actions::requestDevice(const WorkDevice& device) {
    request([this, device] { useDevice(session_, device); });
}

void Actions::requestProjection(const std::optional<engine::ProjectionSpec>& spec) {
    request([this, spec] {
        if (hasImage(session_)) {
            showProjection(session_, spec);
        }
    });
}

void Actions::runRequested() {
    for (const std::function<void()>& action : std::exchange(requested_, {})) {
        session_.notices.attempt(action);
    }
}

const Command& command(std::string_view label) {
    for (const Command& candidate : commands()) {
        if (candidate.label == label) {
            return candidate;
        }
    }
    throw std::logic_error("no command is called " + std::string(label));
}

std::vector<std::string_view> menuNames() {
    std::vector<std::string_view> names;
    for (const Command& action : commands()) {
        if (std::ranges::count(names, action.group()) == 0) {
            names.push_back(action.group());
        }
    }
    return names;
}

std::span<const Command> commands() {
    static const Menu all = [] {
        Menu joined;
        for (const Menu& menu : {fileCommands(), editCommands(), drawCommands(), filterCommands(),
                                 compareCommands(), stackCommands(), measureCommands(),
                                 viewCommands(), exportCommands(), windowCommands()}) {
            joined.insert(joined.end(), menu.begin(), menu.end());
        }
        return joined;
    }();
    return all;
}

} // namespace txs::viewer
