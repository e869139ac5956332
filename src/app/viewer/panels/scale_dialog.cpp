#include <fmt/core.h>

#include "core/error.hpp"
#include "core/parse_number.hpp"
#include "viewer/input.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/bridge.hpp"

namespace txs::viewer {
namespace {

using ui::px;

bool scaleField(const char* label, std::string& text, const char* hint) {
    ui::label(label);
    return ui::textField(fmt::format("##{}", label).c_str(), text, hint,
                         ImGuiInputTextFlags_AutoSelectAll);
}

struct ScaleDialog {
    Work& work;
    Dialogs& dialogs;

    void draw();
    void start();
    void calibrateByLine();
    /// Nothing unless the fields make a size.
    [[nodiscard]] std::optional<PixelSize> typed() const;

    std::string width_{};
    std::string height_{};
    std::string unit_{};
    std::string length_{};
};

void ScaleDialog::start() {
    const std::optional<PixelSize> size = work.pixelSize();
    width_ = size ? fmt::format("{}", size->x) : "";
    height_ = size && size->y != size->x ? fmt::format("{}", size->y) : "";
    unit_ = size ? size->unit : "µm";
    length_.clear();
}

std::optional<PixelSize> ScaleDialog::typed() const {
    const std::string& height = height_.empty() ? width_ : height_;
    try {
        return parseNumber(width_) && parseNumber(height)
                   ? std::optional(parsePixelSize(fmt::format("{}x{} {}", width_, height, unit_)))
                   : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

/// As with a ruler or a stage micrometer in the picture.
void ScaleDialog::calibrateByLine() {
    const Mark* line = work.line();
    const double pixels = line != nullptr ? document::lengthOf(*line, {}) : 0;
    if (pixels == 0) {
        return;
    }
    ui::paragraph(fmt::format("Or give the true length of the line, which is {} pixels long.",
                              ui::brief(pixels)));
    if (scaleField("Length", length_, "")) {
        if (const std::optional<double> length = parseNumber(length_)) {
            width_ = fmt::format("{:.8g}", *length / pixels);
            height_.clear();
        }
    }
}

void ScaleDialog::draw() {
    const bool asked = dialogs.take(Ask::PixelSize);
    if (asked) {
        start();
    }
    if (!beginDialog("pixel size", work.stack && (asked || ImGui::IsPopupOpen("pixel size")),
                     px(440))) {
        return;
    }
    const std::optional<PixelSize>& own = work.frame()->metadata().pixelSize;
    ui::text("Pixel size", ui::color::text, ui::Font::Strong);
    ui::paragraph(own ? fmt::format("The file says {} × {} {}.", ui::brief(own->x, 6),
                                    ui::brief(own->y, 6), own->unit)
                      : "The file gives none.");
    if (ImGui::IsWindowAppearing()) {
        ui::Bridge::focusNextItem();
    }
    scaleField("Width", width_, "0.65");
    scaleField("Height", height_, "The same");
    scaleField("Unit", unit_, "µm");
    calibrateByLine();

    const std::optional<PixelSize> size = typed();
    if (!size && !width_.empty()) {
        ui::paragraph("Give numbers above 0, with a point for decimals.", ui::color::error);
    }
    ImGui::Dummy({0, px(6)});
    ImGui::BeginDisabled(!size);
    const bool set = ui::primaryButton("Set (Enter)") || (size && ui::keyPressed(GLFW_KEY_ENTER));
    ImGui::EndDisabled();
    ImGui::SameLine();
    document::Setup setup = work.document().setup;
    ImGui::BeginDisabled(!setup.pixelSize);
    const bool reset = ImGui::Button("Use the file's");
    ImGui::EndDisabled();
    ImGui::SameLine();
    if (set || reset) {
        setup.pixelSize = set ? size : std::nullopt;
        work.editor.setSetup(std::move(setup));
    }
    if (ImGui::Button("Cancel (Esc)") || ui::keyPressed(GLFW_KEY_ESCAPE) || set || reset) {
        ImGui::CloseCurrentPopup();
    }
    ImGui::EndPopup();
}

} // namespace

Panel scaleDialog(Work& work, Dialogs& dialogs) {
    return panelOf(ScaleDialog{work, dialogs});
}

} // namespace txs::viewer
