#include <utility>

#include <fmt/core.h>

#include "core/error.hpp"
#include "viewer/input.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/session/options.hpp"

namespace txs::viewer {
namespace {

using ui::px;

struct OptionsDialog {
    Dialogs& dialogs;
    std::function<engine::OptionTexts()> current;
    std::function<void(const engine::OptionTexts&)> apply;

    void draw();
    void drawField(const engine::OptionField& field);
    /// Why the options cannot be used, or nothing.
    [[nodiscard]] std::string mistake() const;

    engine::OptionTexts texts_{};
};

void OptionsDialog::drawField(const engine::OptionField& field) {
    const std::string label(field.label);
    std::string text = texts_.text(field.flag);
    bool given = texts_.has(field.flag);
    if (field.value.empty()) {
        ImGui::Checkbox(label.c_str(), &given);
    } else {
        ImGui::AlignTextToFramePadding();
        ui::text(label, ui::color::dim);
        ImGui::SameLine(px(130));
        ImGui::SetNextItemWidth(-FLT_MIN);
        const std::string id = "##" + label;
        if (field.group != engine::OptionGroup::RegionFile || field.choices.empty()) {
            ui::textField(id.c_str(), text,
                          field.flag == "--max-pixels" ? "1073741824" : "As the file has it",
                          ImGuiInputTextFlags_AutoSelectAll);
        } else if (ImGui::BeginCombo(id.c_str(), given ? text.c_str() : "As the file has it")) {
            text = ImGui::Selectable("As the file has it", !given) ? "" : text;
            for (const std::string& choice : field.choices) {
                text = ImGui::Selectable(choice.c_str(), choice == text) ? choice : text;
            }
            ImGui::EndCombo();
        }
        given = !text.empty();
    }
    ui::tooltip(field.help);
    texts_.options.erase(std::string(field.flag));
    if (given) {
        texts_.set(field.flag, text);
    }
}

std::string OptionsDialog::mistake() const {
    for (const auto& [flag, values] : texts_.options) {
        try {
            engine::parseOptions({{{flag, values}}});
        } catch (const Error& error) {
            const std::string_view cause = error.what();
            const std::string_view label = engine::findOption(flag)->label;
            return cause.starts_with(flag) ? fmt::format("{}{}", label, cause.substr(flag.size()))
                                           : fmt::format("{}: {}", label, cause);
        }
    }
    return {};
}

void OptionsDialog::draw() {
    const bool asked = dialogs.take(Ask::ReadingOptions);
    if (asked) {
        texts_ = current();
    }
    if (!beginDialog("reading options", asked || ImGui::IsPopupOpen("reading options"), px(440))) {
        return;
    }
    ui::text("Reading options", ui::color::text, ui::Font::Strong);
    ui::paragraph("What is open is read again.");
    std::string_view heading;
    for (const engine::OptionField& field : engine::optionTable()) {
        if (!isReadingOption(field)) {
            continue;
        }
        const std::string_view own =
            field.group == engine::OptionGroup::RegionFile ? "Region files" : "Images";
        if (std::exchange(heading, own) != own) {
            ui::heading(own);
        }
        drawField(field);
    }
    const std::string wrong = mistake();
    if (!wrong.empty()) {
        ui::paragraph(wrong, ui::color::error);
    }
    ImGui::Dummy({0, px(6)});
    ImGui::BeginDisabled(!wrong.empty());
    const bool set =
        ui::primaryButton("Apply (Enter)") || (wrong.empty() && ui::keyPressed(GLFW_KEY_ENTER));
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (ImGui::Button("Cancel (Esc)") || ui::keyPressed(GLFW_KEY_ESCAPE) || set) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
    if (set) {
        apply(texts_);
    }
}

} // namespace

Panel optionsDialog(Dialogs& dialogs, std::function<engine::OptionTexts()> current,
                    std::function<void(const engine::OptionTexts&)> apply) {
    return panelOf(OptionsDialog{dialogs, std::move(current), std::move(apply)});
}

} // namespace txs::viewer
