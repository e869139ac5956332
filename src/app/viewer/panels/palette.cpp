#include <cfloat>

#include "document/paths.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/ui/bridge.hpp"

namespace txs::viewer {
namespace {

using ui::px;

struct PaletteEntry {
    std::string label{};
    /// Its menu, or what else tells it from the others.
    std::string note{};
    std::string_view key{};
    std::function<void()> request{};
    bool enabled = true;
    bool checked = false;
    int distance = 0;
    /// It is found by these too.
    std::string_view words{};
};

bool startsWord(std::string_view text, std::string_view word) {
    return ui::matches(" " + std::string(text), " " + std::string(word));
}

/// Nothing unless each typed word is in it. Else lower for a closer match.
std::optional<int> distanceOf(const PaletteEntry& entry, std::string_view typed) {
    const std::string_view label = entry.label;
    int distance = ui::matches(typed, label)                           ? 0
                   : ui::matches(label.substr(0, typed.size()), typed) ? 1
                                                                       : 2;
    while (!typed.empty()) {
        const std::string_view word = typed.substr(0, typed.find(' '));
        typed.remove_prefix(std::min(word.size() + 1, typed.size()));
        if (startsWord(label, word)) {
            continue;
        }
        if (ui::matches(label, word)) {
            distance += 2;
        } else if (startsWord(entry.note, word) || startsWord(entry.words, word) ||
                   startsWord(entry.key, word)) {
            distance += 3;
        } else {
            return std::nullopt;
        }
    }
    return distance;
}

void drawEntry(const PaletteEntry& entry) {
    const float keyWidth = ui::measure(entry.key, ui::Font::Mono).x + px(16);
    const ImVec2 end =
        ImGui::GetCursorScreenPos() + ImVec2(ImGui::GetContentRegionAvail().x, px(1));
    const auto room = [&] { return ImGui::GetContentRegionAvail().x - keyWidth; };
    ui::text(ui::fitted(entry.label, room(), ui::Font::Body), !entry.enabled  ? ui::color::faint
                                                              : entry.checked ? ui::color::accent
                                                                              : ui::color::text);
    ImGui::SameLine();
    ui::text(ui::fitted(entry.note, room(), ui::Font::Body),
             entry.enabled ? ui::color::dim : ui::color::faint);
    ui::drawText(*ImGui::GetWindowDrawList(), end, {1, 0}, entry.key,
                 entry.enabled ? ui::color::accent : ui::color::faint, ui::Font::Mono);
}

struct Palette {
    document::Editor& editor;
    const std::vector<std::string>& recent;
    Dialogs& dialogs;
    Actions& actions;

    void draw();
    [[nodiscard]] std::vector<PaletteEntry> everything() const;
    [[nodiscard]] std::vector<PaletteEntry> found() const;
    /// True if a row was clicked.
    bool drawList(const std::vector<PaletteEntry>& entries, bool retyped);

    std::string typed_{};
    std::size_t chosen_ = 0;
};

std::vector<PaletteEntry> Palette::everything() const {
    std::vector<PaletteEntry> all;
    for (const Command& action : commands()) {
        if (action.run) {
            all.push_back({std::string(action.label), std::string(action.group()),
                           action.firstKey(), [this, &action] { actions.request(action); },
                           actions.enabled(action), actions.checked(action)});
        }
    }
    for (const filters::Definition& filter : filters::catalogue()) {
        const auto add = [this, &filter] { addStep(editor, filters::newStep(filter)); };
        // A shader needs its file, which "Add shader…" asks for.
        if (filter.name != "shader") {
            all.push_back(
                {"Add " + filter.name, filter.summary, "", [this, add] { actions.request(add); }});
            all.back().words = filter.words;
        }
    }
    for (const std::string& path : recent) {
        all.push_back({"Open " + document::fileName(path), document::folderOf(path), "",
                       [this, path] { actions.requestOpening(path); }});
    }
    return all;
}

std::vector<PaletteEntry> Palette::found() const {
    std::vector<PaletteEntry> entries;
    for (PaletteEntry& entry : everything()) {
        if (const std::optional<int> distance = distanceOf(entry, typed_)) {
            entry.distance = *distance;
            entries.push_back(std::move(entry));
        }
    }
    // What was named in full comes first even if it cannot run, so that Enter runs nothing else.
    std::ranges::stable_sort(entries, {}, [](const PaletteEntry& entry) {
        return std::pair(!entry.enabled && entry.distance > 0, entry.distance);
    });
    return entries;
}

bool Palette::drawList(const std::vector<PaletteEntry>& entries, bool retyped) {
    constexpr std::size_t mostRows = 12;
    const std::size_t count = entries.size();
    const bool down = ui::keyPressed(GLFW_KEY_DOWN);
    const bool up = ui::keyPressed(GLFW_KEY_UP);
    chosen_ = retyped ? 0 : (chosen_ + (down ? 1 : up ? count - 1 : 0)) % count;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(10), px(8)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(8), px(4)});
    const float row = ImGui::GetTextLineHeightWithSpacing();
    ImGui::BeginChild("entries", {0, row * static_cast<float>(std::min(count, mostRows))}, false,
                      ImGuiWindowFlags_AlwaysUseWindowPadding);
    ImGui::PopStyleVar();
    if (up || down || retyped) {
        ui::revealRow(chosen_, row);
    }
    bool clicked = false;
    ui::visibleRows(count, [&](std::size_t index) {
        if (ui::listRow(index == chosen_)) {
            chosen_ = index;
            clicked = true;
        }
        drawEntry(entries[index]);
    });
    ImGui::EndChild();
    ImGui::PopStyleVar();
    return clicked;
}

void Palette::draw() {
    if (dialogs.take(Ask::Palette)) {
        ImGui::OpenPopup("palette");
        typed_.clear();
    }
    if (!ImGui::IsPopupOpen("palette")) {
        return;
    }
    const float screen = ImGui::GetIO().DisplaySize.x;
    const float width = std::min(px(560), screen - px(24));
    ImGui::SetNextWindowPos({std::round((screen - width) / 2), px(44)});
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, FLT_MAX});
    if (!ImGui::BeginPopup("palette")) {
        return;
    }
    const bool appearing = ImGui::IsWindowAppearing();
    if (appearing) {
        ui::Bridge::focusNextItem();
    }
    ImGui::SetNextItemWidth(-FLT_MIN);
    const bool retyped =
        ui::textField("##palette", typed_, "Type an action, a filter or a recent file");
    const bool entered = ui::keyPressed(GLFW_KEY_ENTER);
    const std::vector<PaletteEntry> entries = found();
    if (entries.empty()) {
        ui::text("Nothing goes by that name", ui::color::dim);
    } else if ((drawList(entries, retyped || appearing) || entered) && entries[chosen_].enabled) {
        entries[chosen_].request();
        ImGui::CloseCurrentPopup();
    }
    if (entered) {
        // The field has lost the keys.
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

} // namespace

Panel commandPalette(document::Editor& editor, const std::vector<std::string>& recent,
                     Dialogs& dialogs, Actions& actions) {
    return panelOf(Palette{editor, recent, dialogs, actions});
}

} // namespace txs::viewer
