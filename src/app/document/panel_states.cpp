#include "document/panel_states.hpp"

#include <algorithm>

namespace txs::document {

PanelStates::PanelStates(const std::vector<std::string>& kept) {
    std::for_each(kept.rbegin(), kept.rend(), [this](const std::string& name) { keep(name); });
}

void PanelStates::show(std::string_view name) {
    const auto present = std::ranges::find(open_, name, &Entry::name);
    const Entry shown{std::string(name), present != open_.end() && present->kept};
    close(name);
    open_.insert(open_.begin(), shown);
}

void PanelStates::keep(std::string_view name) {
    show(name);
    open_.front().kept = true;
}

void PanelStates::fold(std::string_view name) {
    for (Entry& entry : open_) {
        entry.folded = entry.folded || entry.name == name;
    }
}

void PanelStates::close(std::string_view name) {
    std::erase_if(open_, [&](const Entry& entry) { return entry.name == name; });
}

void PanelStates::follow(std::string_view name, bool filled) {
    if (filled && !filled_.contains(name)) {
        filled_.emplace(name);
        show(name);
    } else if (!filled && filled_.erase(std::string(name)) > 0) {
        std::erase_if(open_, [&](const Entry& entry) { return entry.name == name && !entry.kept; });
    }
}

bool PanelStates::isOpen(std::string_view name) const {
    return std::ranges::find(open_, name, &Entry::name) != open_.end();
}

bool PanelStates::isUnfolded(std::string_view name) const {
    const auto entry = std::ranges::find(open_, name, &Entry::name);
    return entry != open_.end() && !entry->folded && !entry->crowded;
}

std::vector<std::string> PanelStates::kept() const {
    std::vector<std::string> names;
    for (const Entry& entry : open_) {
        if (entry.kept) {
            names.push_back(entry.name);
        }
    }
    return names;
}

std::vector<int> PanelStates::share(const std::vector<Need>& needs, int room) {
    std::vector<int> heights(needs.size());
    std::vector<std::size_t> unfolded;
    room = std::max(room, 1);
    for (Entry& entry : open_) {
        const auto need = std::ranges::find(needs, entry.name, &Need::name);
        if (need == needs.end() || entry.folded) {
            continue;
        }
        entry.crowded = need->least > room && !unfolded.empty();
        if (!entry.crowded) {
            unfolded.push_back(static_cast<std::size_t>(need - needs.begin()));
            const int wanted =
                std::max({need->least, need->ample, unfolded.size() == 1 ? need->most : 0});
            heights[unfolded.back()] = std::min(wanted, room);
            room -= heights[unfolded.back()];
        }
    }
    int lists = 0;
    for (const std::size_t index : unfolded) {
        const int more = std::clamp(needs[index].most - heights[index], 0, room);
        heights[index] += more;
        room -= more;
        lists += needs[index].most == 0 ? 1 : 0;
    }
    for (const std::size_t index : unfolded) {
        if (needs[index].most == 0) {
            const int more = room / lists--;
            heights[index] += more;
            room -= more;
        }
    }
    return heights;
}

} // namespace txs::document
