#include "viewer/panels/panels.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/ui/bridge.hpp"

namespace txs::viewer {
namespace {

using ui::px;

struct ClassPicker {
    Work& work;
    Dialogs& dialogs;
    std::string typed{};
    std::size_t chosen = 0;

    /// The present class while nothing is typed. Else the closest first, and the new one last.
    [[nodiscard]] std::vector<std::string> choices() const {
        const std::set<std::string>& known = work.labels->classes;
        const std::string& present =
            work.document().find(*work.editor.selection().begin())->region->name;
        const auto rank = [&](const std::string& name) {
            return name == (typed.empty() ? present : typed)          ? 0
                   : ui::matches(typed, name)                         ? 1
                   : ui::matches(name.substr(0, typed.size()), typed) ? 2
                                                                      : 3;
        };
        std::vector<std::string> names;
        std::copy_if(known.begin(), known.end(), std::back_inserter(names),
                     [&](const std::string& name) { return ui::matches(name, typed); });
        std::stable_sort(names.begin(), names.end(),
                         [&](auto& a, auto& b) { return rank(a) < rank(b); });
        if (!typed.empty() && !known.contains(typed)) {
            names.push_back(typed);
        }
        return names;
    }

    /// True if a row was clicked.
    bool drawList(const std::vector<std::string>& names) {
        const std::size_t count = std::max<std::size_t>(names.size(), 1);
        const bool down = ui::keyPressed(GLFW_KEY_DOWN);
        const bool up = ui::keyPressed(GLFW_KEY_UP);
        chosen = (chosen + (down ? 1 : up ? count - 1 : 0)) % count;
        const float row = ImGui::GetTextLineHeightWithSpacing();
        ImGui::BeginChild("classes", {px(240), row * static_cast<float>(std::clamp<std::size_t>(
                                                         work.labels->classes.size() + 1, 2, 9))});
        if (up || down || ImGui::IsWindowAppearing()) {
            ui::revealRow(chosen, row);
        }
        bool clicked = false;
        ui::visibleRows(names.size(), [&](std::size_t index) {
            if (ui::listRow(index == chosen)) {
                chosen = index;
                clicked = true;
            }
            ui::swatch(ui::rgb(document::paletteColor(work.editor.shades->peek(names[index]))));
            ImGui::SameLine();
            ui::text(names[index]);
            if (!work.labels->classes.contains(names[index])) {
                ImGui::SameLine();
                ui::text("new class", ui::color::warning);
            }
        });
        ImGui::EndChild();
        return clicked;
    }

    void draw() {
        if (dialogs.take(Ask::Class)) {
            ImGui::OpenPopup("class");
            typed.clear();
            chosen = 0;
        }
        if (!ImGui::BeginPopup("class")) {
            return;
        }
        if (!work.labels || work.editor.selection().empty()) {
            ImGui::CloseCurrentPopup();
            ImGui::EndPopup();
            return;
        }
        if (ImGui::IsWindowAppearing()) {
            ui::Bridge::focusNextItem();
        }
        ImGui::SetNextItemWidth(px(240));
        chosen = ui::textField("##class", typed, "Type a class, then Enter") ? 0 : chosen;
        const std::vector<std::string> names = choices();
        if ((drawList(names) || ui::keyPressed(GLFW_KEY_ENTER)) && !names.empty()) {
            setClass(work, names[chosen]);
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndPopup();
    }
};

} // namespace

Panel classPicker(Work& work, Dialogs& dialogs) {
    return panelOf(ClassPicker{work, dialogs});
}

} // namespace txs::viewer
