#include "viewer/panels/chain_editor.hpp"

#include <cfloat>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "document/paths.hpp"
#include "filters/step_text.hpp"
#include "io/paths.hpp"
#include "viewer/session/editing.hpp"
#include "viewer/ui/bridge.hpp"

namespace txs::viewer {
namespace {

using ui::px;

enum class StepAction : std::uint8_t { None, Earlier, Later, Remove };

StepAction editStepHeader(FilterStep& step, bool first, bool last, std::optional<double> seconds) {
    const float right = ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x;
    const float buttons = 3 * ImGui::GetFrameHeight();
    ImGui::Checkbox("##enabled", &step.enabled);
    ui::tooltip("Run this step");
    ImGui::SameLine();
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const std::string time = seconds && step.enabled ? engine::formatSeconds(*seconds) : "";
    const float end = ImGui::GetWindowPos().x + right - buttons;
    ui::drawText(*ImGui::GetWindowDrawList(), {end - px(2), at.y + ImGui::GetFrameHeight() / 2},
                 {1, 0.5F}, time, ui::color::dim);
    ImGui::PushClipRect(
        at, {end - ui::measure(time, ui::Font::Small).x - px(6), at.y + ImGui::GetFrameHeight()},
        true);
    ui::text(step.file.empty()
                 ? step.name
                 : document::fileName(step.file) + (step.source.empty() ? "" : ", as pinned"),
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

/// It takes what is typed whenever that is a list which the step accepts.
void editList(FilterStep& step, const filters::Parameter& parameter) {
    const std::string& key = parameter.name;
    std::string text = step.lists.contains(key)
                           ? fmt::format("{}", fmt::join(step.lists.at(key), "/"))
                       : step.values.contains(key) ? fmt::format("{}", step.values.at(key))
                                                   : "";
    const std::string hint = parameter.optional ? "" : fmt::format("{}", parameter.defaultValue);
    if (ui::textField("##list", text, hint.c_str())) {
        try {
            FilterStep typed = filters::parse({.name = step.name, .parameters = {parameter}},
                                              text.empty() ? "" : key + "=" + text);
            step.values.erase(key);
            step.lists.erase(key);
            step.values.merge(typed.values);
            step.lists.merge(typed.lists);
        } catch (const UsageError&) {
            return; // It is half typed.
        }
    }
    ui::tooltip(parameter.help + "\nPart several numbers with slashes.");
}

/// Some settings exclude each other, as resize's sizes do. The latest one stays.
void dropRivalsOf(const std::string& key, FilterStep& step) {
    for (const filters::Parameter& other : filters::parametersOf(step)) {
        try {
            filters::validate(step);
            return;
        } catch (const UsageError&) {
            if (other.optional && other.name != key) {
                step.values.erase(other.name);
            }
        }
    }
}

void editFlag(FilterStep& step, const filters::Parameter& parameter) {
    const auto set = step.values.find(parameter.name);
    bool on = (set != step.values.end() ? set->second : parameter.defaultValue) != 0;
    if (ImGui::Checkbox("##flag", &on)) {
        step.values[parameter.name] = on ? 1 : 0;
    }
    ui::tooltip(parameter.help);
}

void editChoice(FilterStep& step, const filters::Parameter& parameter) {
    const auto set = step.choices.find(parameter.name);
    const std::string now = set != step.choices.end() ? set->second : parameter.choices.front();
    if (ImGui::BeginCombo("##choice", now.c_str())) {
        for (const std::string& choice : parameter.choices) {
            if (ImGui::Selectable(choice.c_str(), choice == now)) {
                step.choices[parameter.name] = choice;
            }
        }
        ImGui::EndCombo();
    }
    ui::tooltip(parameter.help);
}

} // namespace

void ChainEditor::editImage(FilterStep& step, const filters::Parameter& parameter) {
    const ImGuiID id = ImGui::GetID("##image");
    if (picked && picked->first == id) {
        step.images[parameter.name] = {.path = std::exchange(picked, std::nullopt)->second};
    }
    const auto set = step.images.find(parameter.name);
    const Operand now = set != step.images.end() ? set->second : Operand();
    const bool isFile = now.kind == Operand::Kind::File;
    const auto take = [this, id](const std::string& path) { picked = {id, path}; };
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    dialogs.dropTargets.push_back(
        {{static_cast<int>(corner.x), static_cast<int>(corner.y),
          static_cast<int>(ImGui::CalcItemWidth()), static_cast<int>(ImGui::GetFrameHeight())},
         take});
    const std::string name = isFile ? document::fileName(now.path) : now.text();
    if (ImGui::BeginCombo("##image", name.empty() ? "Choose or drop an image" : name.c_str())) {
        for (const char* word : {"input", "previous"}) {
            if (ImGui::Selectable(word, now.text() == word)) {
                step.images[parameter.name] = Operand::named(word);
            }
        }
        if (ImGui::Selectable("An image file…", !now.path.empty())) {
            dialogs.fileRequest = {
                FileRequest::Kind::Open,
                "Choose an image for " + step.name,
                {},
                step.file.empty() ? "It has the frame's size, and its channels or else one." : "",
                take};
        }
        ImGui::EndCombo();
    }
    ui::tooltip((now.path.empty() ? parameter.help : now.path) + "\nAn image may be dropped here.");
}

void ChainEditor::editNumber(FilterStep& step, const filters::Parameter& parameter) const {
    const SampleType type = work.stack ? work.frame()->format().type : SampleType::U8;
    const double unit = parameter.sampleUnits ? fullScale(type) : 1;
    const auto set = step.values.find(parameter.name);
    double value = set != step.values.end() ? set->second : parameter.defaultValue * unit;
    document::Interval range{parameter.sliderMin * unit, parameter.sliderMax * unit};
    if (parameter.sampleUnits && type != SampleType::U8) {
        // 12-bit data would otherwise lie in the slider's first sixteenth.
        range = display.activeWindow();
    }
    if (parameter.pixelUnits) {
        const Size frame = work.stack ? work.frame()->format().size() : Size{1024, 1024};
        range.high = std::max(frame.width, frame.height);
    }
    const bool whole = parameter.whole || (parameter.sampleUnits && !isFloating(type));
    const bool unset = parameter.optional && set == step.values.end();
    value = unset ? range.high : value;
    if (ImGui::SliderScalar("##value", ImGuiDataType_Double, &value, &range.low, &range.high,
                            unset   ? "not set"
                            : whole ? "%.0f"
                                    : "%.4g") &&
        std::isfinite(value)) {
        step.values[parameter.name] =
            std::clamp(whole ? std::round(value) : value, parameter.min, parameter.max);
        dropRivalsOf(parameter.name, step);
    }
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) {
        step.values.erase(parameter.name);
    }
    ui::tooltip(parameter.help + (parameter.help.empty() ? "" : "\n") +
                "Ctrl+click to type. Right-click to reset.");
}

void ChainEditor::editParameter(FilterStep& step, const filters::Parameter& parameter) {
    ImGui::PushID(parameter.name.c_str());
    ui::label(parameter.name);
    if (parameter.kind == filters::Parameter::Kind::Number) {
        const bool flag = parameter.whole && parameter.min == 0 && parameter.max == 1;
        flag ? editFlag(step, parameter) : editNumber(step, parameter);
    } else if (parameter.kind == filters::Parameter::Kind::List) {
        editList(step, parameter);
    } else if (parameter.kind == filters::Parameter::Kind::Choice) {
        editChoice(step, parameter);
    } else {
        editImage(step, parameter);
    }
    ImGui::PopID();
}

void ChainEditor::editStepBody(FilterStep& step) {
    if (!work.shaders.untrusted({step}).empty()) {
        ui::paragraph("This shader is code, and has not been run.", ui::color::warning);
        if (ImGui::Button("Run it")) {
            actions.request([this, step] { work.shaders.trust(step); });
        }
    } else if (step.enabled && !step.file.empty()) {
        editShader(step);
    } else if (step.enabled) {
        for (const filters::Parameter& parameter : filters::parametersOf(step)) {
            editParameter(step, parameter);
        }
    }
}

/// `spec` is a filter as `-f` takes it.
void ChainEditor::addFromText(const std::string& spec, const Add& add) {
    if (spec == "shader") {
        askToAddShader(dialogs, work.shaders, add);
        return;
    }
    FilterStep step = spec.find(':') == std::string::npos ? filters::newStep(filters::find(spec))
                                                          : filters::parse(spec);
    if (!step.file.empty()) {
        work.shaders.trust(step.file);
        step = work.shaders.settled(std::move(step));
    }
    for (auto& [key, operand] : step.images) {
        operand.path = operand.path.empty() ? "" : io::absolutePath(operand.path);
    }
    add(step);
}

void ChainEditor::draw(FilterChain& chain, const char* tip, const Add& add) {
    for (std::size_t i = 0; i < chain.size(); ++i) {
        ImGui::PushID(static_cast<int>(i));
        const StepAction action =
            editStepHeader(chain[i], i == 0, i + 1 == chain.size(),
                           passes != nullptr ? passes->secondsOf(i) : std::nullopt);
        editStepBody(chain[i]);
        if (cropping != nullptr && chain[i].name == "crop" && chain[i].enabled) {
            if (ui::litButton("Drag it on the picture", *cropping == i, -FLT_MIN)) {
                *cropping = *cropping == i ? std::nullopt : std::optional(i);
            }
        }
        ImGui::Separator();
        ImGui::PopID();
        if (action == StepAction::Remove) {
            chain.erase(chain.begin() + static_cast<std::ptrdiff_t>(i));
        } else if (action != StepAction::None) {
            std::swap(chain[i], chain[action == StepAction::Earlier ? i - 1 : i + 1]);
        }
    }
    if (ImGui::Button("Add filter…", {ImGui::GetContentRegionAvail().x, 0}) ||
        dialogs.take(Ask::AddFilter)) {
        FilterPicker::open();
    }
    ui::tooltip(tip);
    if (std::exchange(steps, chain.size()) + 1 == chain.size() && chain.size() > 1) {
        ImGui::SetScrollHereY(1);
    }
    if (const std::string chosen = picker.draw(); !chosen.empty()) {
        if (chosen == "crop" && cropping != nullptr) {
            actions.request([this, place = chain.size()] { *cropping = place; });
        }
        actions.request([this, chosen, add] { addFromText(chosen, add); });
    }
}

} // namespace txs::viewer
