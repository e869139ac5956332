#include "viewer/sidebar.hpp"

#include <utility>

#include "viewer/session/session.hpp"

namespace txs::viewer {
namespace {

using ui::px;

constexpr float headingHeight = 30;
/// Below a panel's content.
constexpr float footHeight = 8;
/// The least in which a panel that has to scroll is of use.
constexpr float usefulHeight = 230;

} // namespace

Sidebar::Sidebar(Session& session, Actions& actions) : session_(session) {
    for (const SidePanel& kind : sidePanels()) {
        sections_.push_back({&kind, kind.make(session, actions)});
    }
}

void Sidebar::follow() {
    // A panel moves the picture, which must not happen under the hand.
    if (session_.work.tools.dragging() || !session_.work.tools.draft().empty()) {
        return;
    }
    for (const SidePanel& kind : sidePanels()) {
        session_.panels.follow(kind.name(), kind.filled != nullptr && kind.filled(session_));
    }
}

bool Sidebar::takeResize() {
    return std::exchange(resized_, false);
}

std::vector<std::size_t> Sidebar::openOn(bool left) const {
    std::vector<std::size_t> open;
    for (std::size_t i = 0; i < sections_.size() && session_.settings.panels; ++i) {
        const SidePanel& kind = *sections_[i].kind;
        if (session_.panels.isOpen(kind.name()) &&
            left == (kind.left && session_.settings.bothSides)) {
            open.push_back(i);
        }
    }
    return open;
}

void Sidebar::drawHeading(std::string_view name, bool first) {
    document::PanelStates& panels = session_.panels;
    const bool unfolded = panels.isUnfolded(name);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float side = px(22);
    const ImVec2 size(ImGui::GetContentRegionAvail().x - side, px(headingHeight));
    if (ImGui::InvisibleButton("fold", size)) {
        unfolded ? panels.fold(name) : panels.show(name);
    }
    const ImU32 color = unfolded || ImGui::IsItemHovered() ? ui::color::text : ui::color::dim;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    if (!first) {
        const float left = ImGui::GetWindowPos().x;
        ImGui::GetBackgroundDrawList()->AddRectFilled(
            {left, at.y}, {left + ImGui::GetWindowWidth(), at.y + 1}, ui::color::line);
    }
    const ImVec2 middle = at + ImVec2(px(6), std::round(size.y / 2));
    ui::drawIcon(list, unfolded ? ui::Icon::Down : ui::Icon::Next, middle, px(14), ui::color::dim);
    ui::drawText(list, middle + ImVec2(px(12), 0), {0, 0.5F}, name, color, ui::Font::Strong);
    ImGui::SetCursorScreenPos(at + ImVec2(size.x, std::round((size.y - side) / 2)));
    if (ui::iconButton("close", ui::Icon::Close, false, side)) {
        panels.close(name);
    }
    ui::tooltip("Close it");
    ImGui::SetCursorScreenPos(at + ImVec2(0, size.y));
}

void Sidebar::drawContent(Section& section, int height) {
    const ImVec2 below = ImGui::GetCursorScreenPos() + ImVec2(0, static_cast<float>(height));
    ImGui::BeginChild("content", {0, std::max(1.0F, static_cast<float>(height) - px(footHeight))});
    section.panel();
    const auto used = static_cast<int>(
        std::ceil(ImGui::GetCursorPosY() - ImGui::GetStyle().ItemSpacing.y + px(footHeight + 1)));
    if (!section.kind->list && std::exchange(section.height, used) != used) {
        resized_ = true;
    }
    ImGui::EndChild();
    ImGui::SetCursorScreenPos(below);
}

void Sidebar::draw(bool left) {
    const std::vector<std::size_t> open = openOn(left);
    std::vector<document::PanelStates::Need> needs;
    for (const std::size_t index : open) {
        const Section& section = sections_[index];
        const SidePanel& kind = *section.kind;
        const auto useful = static_cast<int>(px(usefulHeight));
        const int whole = kind.most != nullptr ? static_cast<int>(kind.most(session_))
                          : kind.list          ? 0
                          : section.height > 0 ? section.height
                                               : useful;
        needs.push_back({kind.name(), whole > 0 ? std::min(whole, useful) : useful, whole,
                         static_cast<int>(px(kind.ample))});
    }
    const float room =
        ImGui::GetWindowHeight() - px(headingHeight) * static_cast<float>(open.size());
    const std::vector<int> heights = session_.panels.share(needs, static_cast<int>(room));
    ImGui::SetCursorPosY(0);
    for (std::size_t i = 0; i < open.size(); ++i) {
        ImGui::PushID(static_cast<int>(open[i]));
        drawHeading(needs[i].name, i == 0);
        if (heights[i] > 0) {
            drawContent(sections_[open[i]], heights[i]);
        }
        ImGui::PopID();
    }
    // ImGui wants an item wherever the cursor has been put.
    ImGui::Dummy({0, 0});
}

} // namespace txs::viewer
