#include <cmath>

#include "document/paths.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/session/opening.hpp"
#include "viewer/ui/bridge.hpp"

namespace txs::viewer {
namespace {

using ui::px;

void editParameter(const Session& session, FilterStep& step, const filters::Parameter& parameter) {
    const SampleType type = session.stack ? session.frame()->image.format().type : SampleType::U8;
    const double unit = parameter.sampleUnits ? fullScale(type) : 1;
    const auto set = step.values.find(parameter.name);
    double value = set != step.values.end() ? set->second : parameter.defaultValue * unit;
    document::Interval range{parameter.sliderMin * unit, parameter.sliderMax * unit};
    if (parameter.sampleUnits && type != SampleType::U8) {
        // 12-bit data would otherwise lie in the slider's first sixteenth.
        range = session.display.window;
    }
    const bool whole = parameter.whole || (parameter.sampleUnits && type != SampleType::F32);
    ImGui::PushID(parameter.name.c_str());
    ui::label(parameter.name);
    if (ImGui::SliderScalar("##value", ImGuiDataType_Double, &value, &range.low, &range.high,
                            whole ? "%.0f" : "%.4g") &&
        std::isfinite(value)) {
        step.values[parameter.name] =
            std::clamp(whole ? std::round(value) : value, parameter.min, parameter.max);
    }
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) {
        step.values.erase(parameter.name);
    }
    ui::tooltip(parameter.help + (parameter.help.empty() ? "" : "\n") +
                "Ctrl+click to type. Right-click to reset.");
    ImGui::PopID();
}

enum class StepAction : std::uint8_t { None, Earlier, Later, Remove };

StepAction editStepHeader(FilterStep& step, bool first, bool last) {
    const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
    const float buttons = 3 * ImGui::GetFrameHeight();
    ImGui::Checkbox("##enabled", &step.enabled);
    ui::tooltip("Run this step");
    ImGui::SameLine();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    ImGui::PushClipRect(
        at, {ImGui::GetWindowPos().x + right - buttons, at.y + ImGui::GetFrameHeight()}, true);
    ui::text(step.file.empty() ? step.name : document::fileName(step.file),
             step.enabled ? ui::color::text : ui::color::faint, ui::Font::Strong);
    ui::tooltip(step.file.empty() ? filters::find(step.name).summary : step.file);
    ImGui::PopClipRect();
    ImGui::SameLine(right - buttons);
    StepAction chosen = StepAction::None;
    const auto button = [&](const char* name, ui::Icon icon, StepAction action, bool disabled) {
        ImGui::BeginDisabled(disabled);
        chosen = ui::iconButton(name, icon) ? action : chosen;
        ImGui::EndDisabled();
        ui::tooltip(name);
    };
    button("Run it earlier", ui::Icon::Up, StepAction::Earlier, first);
    ImGui::SameLine(0, 0);
    button("Run it later", ui::Icon::Down, StepAction::Later, last);
    ImGui::SameLine(0, 0);
    button("Remove it", ui::Icon::Close, StepAction::Remove, false);
    return chosen;
}

void editStepBody(Session& session, FilterStep& step) {
    if (!session.shaders.untrusted({step}).empty()) {
        ui::paragraph("This shader is code, and has not been run.", ui::color::warning);
        if (ImGui::Button("Run it")) {
            session.attempt([&] { session.shaders.trust(step.file); });
        }
    } else if (step.enabled) {
        for (const filters::Parameter& parameter :
             filters::parametersOf(session.shaders.resolve(step))) {
            editParameter(session, step, parameter);
        }
    }
}

/// `text` is a filter as `-f` takes it, or the start of a filter's name.
void addFromText(Session& session, const std::string& text, bool rival) {
    const auto add = [&session, rival](const FilterStep& step) { addStep(session, step, rival); };
    std::string spec = text;
    for (const filters::Definition& filter : filters::catalogue()) {
        spec = spec == text && filter.name.starts_with(text) ? filter.name : spec;
    }
    if (spec == "shader") {
        askToAddShader(session, add);
        return;
    }
    const FilterStep step = filters::parse(spec);
    if (!step.file.empty()) {
        session.shaders.trust(step.file);
    }
    add(step);
}

void drawFilterPicker(Session& session, bool rival) {
    std::string& typed = session.typedFilter;
    if (ImGui::IsWindowAppearing()) {
        typed.clear();
        ui::Bridge::focusNextItem();
    }
    ImGui::SetNextItemWidth(px(460));
    std::string chosen;
    if (ui::textField("##spec", typed, "Type a name, or as for -f: gaussian:sigma=2",
                      ImGuiInputTextFlags_EnterReturnsTrue)) {
        chosen = typed;
    }
    for (const filters::Definition& filter : filters::catalogue()) {
        if (filter.name.starts_with(typed.substr(0, typed.find(':')))) {
            if (ImGui::Selectable(filter.name.c_str())) {
                chosen = filter.name;
            }
            ImGui::SameLine(px(96));
            ui::text(filter.summary, ui::color::dim);
        }
    }
    if (!chosen.empty()) {
        ImGui::CloseCurrentPopup();
        session.deferred.emplace_back(
            [&session, chosen, rival] { addFromText(session, chosen, rival); });
    }
}

void editFill(const Session& session, std::optional<Fill>& fill) {
    int where = !fill ? 0 : fill->outside ? 2 : 1;
    ui::label("Fill");
    if (ui::segmented("fill", {"None", "Inside", "Outside"}, where)) {
        fill = where == 0 ? std::nullopt
                          : std::optional(Fill{fill.value_or(Fill{}).values, where == 2});
    }
    ui::tooltip("Sets the pixels inside or outside the regions, after the filters (X, Shift+X)");
    if (!fill || !session.results->processed) {
        return;
    }
    const ImageFormat& format = session.results->processed->format;
    const bool floats = format.type == SampleType::F32;
    const double low = 0;
    const double high = fullScale(format.type);
    std::vector<double> values = fill->values;
    const auto colors =
        static_cast<std::size_t>(format.colorChannels() <= 4 ? format.colorChannels() : 1);
    if (values.size() != static_cast<std::size_t>(format.channels) || colors == 1) {
        values.resize(colors, values.empty() ? 0 : values.back());
    }
    ui::label("Value");
    if (ImGui::DragScalarN(
            "##fill", ImGuiDataType_Double, values.data(), static_cast<int>(values.size()),
            static_cast<float>(session.display.window.width() / 256), floats ? nullptr : &low,
            floats ? nullptr : &high, floats ? "%.4g" : "%.0f", ImGuiSliderFlags_AlwaysClamp)) {
        const bool same = values.size() == colors &&
                          std::count(values.begin(), values.end(), values[0]) == std::ssize(values);
        fill->values = same ? std::vector{values[0]} : values;
    }
    ui::tooltip("In sample units, for each channel. Drag, or double-click to type.");
    if (!session.results->fillError.empty()) {
        ui::paragraph(session.results->fillError, ui::color::error);
    }
}

} // namespace

void editChain(Session& session, FilterChain& chain, bool rival) {
    for (std::size_t i = 0; i < chain.size(); ++i) {
        ImGui::PushID(static_cast<int>(i));
        const StepAction action = editStepHeader(chain[i], i == 0, i + 1 == chain.size());
        editStepBody(session, chain[i]);
        ImGui::Separator();
        ImGui::PopID();
        if (action == StepAction::Remove) {
            chain.erase(chain.begin() + static_cast<std::ptrdiff_t>(i));
        } else if (action != StepAction::None) {
            std::swap(chain[i], chain[action == StepAction::Earlier ? i - 1 : i + 1]);
        }
    }
    if (ImGui::Button("Add filter…", {ImGui::GetContentRegionAvail().x, 0}) ||
        (!rival && takeAsk(session, Session::Ask::AddFilter))) {
        ImGui::OpenPopup("add filter");
    }
    ui::tooltip(rival ? "Add a step to side B"
                      : "Add a built-in filter or your own shader (Ctrl+F)");
    if (ImGui::IsPopupOpen("add filter")) {
        const ImVec2 below(ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + px(4));
        ImGui::SetNextWindowPos(
            {below.x, std::min(below.y, ImGui::GetIO().DisplaySize.y - px(290))});
    }
    if (ImGui::BeginPopup("add filter")) {
        drawFilterPicker(session, rival);
        ImGui::EndPopup();
    }
}

void drawFilters(Session& session) {
    Recipe recipe = session.document().recipe;
    if (recipe.chain.empty()) {
        ui::paragraph("Filters run in order on the GPU, and the figures are of their result.");
    }
    editChain(session, recipe.chain, false);
    ImGui::Dummy({0, px(2)});
    int stage = static_cast<int>(recipe.stage);
    ui::label("Stage");
    ui::segmented("stage", {"Fragment", "Compute"}, stage);
    ui::tooltip("The kind of GL pass that runs each filter (G)");
    recipe.stage = static_cast<Stage>(stage);
    int limited = recipe.limitToRegions ? 1 : 0;
    ui::label("Apply to");
    ui::segmented("limit", {"Frame", "Regions"}, limited);
    ui::tooltip("With Regions, the filters change only the pixels inside them (I)");
    recipe.limitToRegions = limited == 1;
    editFill(session, recipe.fill);
    session.editor.setRecipe(std::move(recipe));
}

} // namespace txs::viewer
