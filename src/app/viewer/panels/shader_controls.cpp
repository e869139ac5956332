#include <algorithm>
#include <array>
#include <cmath>

#include "dialects/description.hpp"
#include "viewer/panels/chain_editor.hpp"
#include "viewer/session/shaders.hpp"

namespace txs::viewer {
namespace {

using dialects::Input;

double componentOf(const FilterStep& step, const Input& input, std::size_t component) {
    const auto set = step.values.find(input.key(component));
    return set != step.values.end() ? set->second : input.defaults[component];
}

/// For the last item.
void helpAndReset(FilterStep& step, const Input& input, std::string_view more = "") {
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right)) {
        for (std::size_t component = 0; component < input.defaults.size(); ++component) {
            step.values.erase(input.key(component));
        }
    }
    ui::tooltip(fmt::format("{}{}{}Right-click to reset.", input.help,
                            input.help.empty() ? "" : "\n", more));
}

void editSwitch(FilterStep& step, const Input& input) {
    for (std::size_t component = 0; component < input.defaults.size(); ++component) {
        if (component > 0) {
            ImGui::SameLine();
        }
        bool on = componentOf(step, input, component) != 0;
        if (ImGui::Checkbox(fmt::format("##{}", component).c_str(), &on)) {
            step.values[input.key(component)] = on ? 1 : 0;
        }
        helpAndReset(step, input);
    }
}

void editColor(FilterStep& step, const Input& input) {
    std::array<float, 4> color{};
    for (std::size_t component = 0; component < input.defaults.size(); ++component) {
        color.at(component) = static_cast<float>(componentOf(step, input, component));
    }
    const std::array before = color;
    ImGui::ColorEdit4("##color", color.data(),
                      ImGuiColorEditFlags_Float | ImGuiColorEditFlags_NoInputs |
                          ImGuiColorEditFlags_NoOptions | ImGuiColorEditFlags_NoTooltip |
                          ImGuiColorEditFlags_NoSidePreview |
                          (input.defaults.size() == 4 ? ImGuiColorEditFlags_AlphaBar
                                                      : ImGuiColorEditFlags_NoAlpha));
    for (std::size_t component = 0; color != before && component < input.defaults.size();
         ++component) {
        step.values[input.key(component)] = std::round(color.at(component) * 1e4) / 1e4;
    }
    helpAndReset(step, input);
}

void editMenu(FilterStep& step, const Input& input) {
    const double now = componentOf(step, input, 0);
    const auto chosen = std::ranges::find(input.choices, now, &Input::Choice::value);
    const std::string shown = chosen != input.choices.end() ? chosen->label : ui::brief(now);
    // ImGui would cut a label at its `##`.
    if (ImGui::BeginCombo("##menu", shown.substr(0, shown.find("##")).c_str())) {
        for (const Input::Choice& choice : input.choices) {
            ImGui::PushID(&choice);
            if (ui::listRow(choice.value == now)) {
                step.values[input.name] = choice.value;
            }
            ImGui::PopID();
            ui::text(choice.label);
        }
        ImGui::EndCombo();
    }
    helpAndReset(step, input);
}

/// Shadertoy's pointer also holds where it was pressed.
void setPoint(FilterStep& step, const Input& input, const std::array<double, 2>& place) {
    for (std::size_t component = 0; component < input.defaults.size(); ++component) {
        step.values[input.key(component)] = place.at(component % 2);
    }
}

void editPoint(FilterStep& step, const Input& input) {
    std::array place{componentOf(step, input, 0), componentOf(step, input, 1)};
    const double speed = input.high.empty() ? 1 : (input.high[0] - input.low[0]) / 400;
    if (ImGui::DragScalarN("##point", ImGuiDataType_Double, place.data(), 2,
                           static_cast<float>(speed), nullptr, nullptr, "%.4g") &&
        std::isfinite(place[0] + place[1])) {
        setPoint(step, input, place);
    }
    helpAndReset(step, input, "Drag its ring on the picture. ");
}

void editTime(FilterStep& step, const FilterStep& resolved, const Input& input, Work& work,
              Actions& actions) {
    const bool running = work.shaders.clock.has_value();
    if (ui::iconButton("run", running ? ui::Icon::Pause : ui::Icon::Play, running)) {
        actions.request([&work] { toggleShaderTime(work); });
    }
    ui::tooltip(running ? "Stop time" : "Let time run");
    ImGui::SameLine();
    ImGui::SetNextItemWidth(-FLT_MIN);
    double seconds = componentOf(resolved, input, 0);
    ImGui::BeginDisabled(running);
    if (ImGui::DragScalar("##time", ImGuiDataType_Double, &seconds, 0.02F, nullptr, nullptr,
                          work.stack && work.frame()->info().frames > 1 ? "frame's %+.2f s"
                                                                        : "%.2f s") &&
        std::isfinite(seconds)) {
        step.values[input.name] = seconds;
    }
    helpAndReset(step, input, "Drag, or double-click to type. ");
    ImGui::EndDisabled();
}

/// Where a point's values lie on a frame.
struct PointScale {
    const Input& input;
    Size frame;
    bool upright;

    [[nodiscard]] bool ranged(std::size_t axis) const {
        return !input.high.empty() && input.high[axis] != input.low[axis];
    }
    [[nodiscard]] double low(std::size_t axis) const { return ranged(axis) ? input.low[axis] : 0; }
    [[nodiscard]] double span(std::size_t axis) const {
        return ranged(axis) ? input.high[axis] - input.low[axis]
               : axis == 0  ? frame.width
                            : frame.height;
    }
    [[nodiscard]] Point toImage(double x, double y) const {
        const double share = (y - low(1)) / span(1);
        return {(x - low(0)) / span(0) * frame.width, (upright ? 1 - share : share) * frame.height};
    }
    [[nodiscard]] std::array<double, 2> toValues(Point at) const {
        const double share = std::clamp(at.y / frame.height, 0.0, 1.0);
        const auto tidy = [](double value) { return std::round(value * 1e4) / 1e4; };
        return {tidy(low(0) + std::clamp(at.x / frame.width, 0.0, 1.0) * span(0)),
                tidy(low(1) + (upright ? 1 - share : share) * span(1))};
    }
};

void dragPoint(FilterStep& step, const PointScale& scale, const document::View& view,
               const std::string& id) {
    const Input& input = scale.input;
    const float radius = ui::px(7);
    const ImVec2 reach(1.5F * radius, 1.5F * radius);
    const ImVec2 first = topLeft(view.canvas()) + reach;
    const ImVec2 last = bottomRight(view.canvas()) - reach;
    ImVec2 at = toVec(
        view.toWindow(scale.toImage(componentOf(step, input, 0), componentOf(step, input, 1))));
    // One that is out of sight waits at the edge.
    at = {std::max(first.x, std::min(at.x, last.x)), std::max(first.y, std::min(at.y, last.y))};
    ImGui::SetNextWindowPos(at - reach);
    ImGui::SetNextWindowSize(reach * 2);
    ImGui::Begin(id.c_str(), nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoFocusOnAppearing |
                     ImGuiWindowFlags_NoBringToFrontOnFocus | ImGuiWindowFlags_NoNav);
    ImGui::InvisibleButton("ring", reach * 2);
    const bool lit = ImGui::IsItemHovered() || ImGui::IsItemActive();
    if (ImGui::IsItemActive() && ImGui::IsMouseDragging(0, 0)) {
        const ImVec2 mouse = ImGui::GetIO().MousePos;
        setPoint(step, input, scale.toValues(view.toImage({mouse.x, mouse.y})));
    }
    ImGui::End();
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    list.PushClipRect(topLeft(view.canvas()), bottomRight(view.canvas()));
    list.AddCircle(at, radius, IM_COL32_BLACK, 0, ui::px(4));
    list.AddCircle(at, radius, lit ? ui::color::accent : IM_COL32_WHITE, 0, ui::px(2));
    const bool onRight = at.x > view.canvasCentre().x;
    ui::drawTag(list, at + ImVec2(onRight ? -reach.x : reach.x, 0), {onRight ? 1.0F : 0.0F, 0.5F},
                input.name, ui::color::text);
    list.PopClipRect();
}

} // namespace

void ChainEditor::editShader(FilterStep& step) {
    const FilterStep resolved = work.shaders.resolve(step);
    const auto shader = dialects::describe(resolved.source);
    std::vector<filters::Parameter> rest = filters::parametersOf(resolved);
    const auto plainly = [&](const std::string& key) {
        if (const auto found = std::ranges::find(rest, key, &filters::Parameter::name);
            found != rest.end()) {
            editParameter(step, *found);
            rest.erase(found);
        }
    };
    for (const dialects::Sampler& sampler : shader->samplers) {
        if (!sampler.readsFrame && sampler.imported.empty()) {
            plainly(sampler.name);
        }
    }
    for (const Input& input : shader->inputs) {
        const bool seldom = input.uniform.empty() && input.control != Input::Control::Time;
        for (std::size_t component = 0; !seldom && component < input.defaults.size(); ++component) {
            if (input.control == Input::Control::Slider) {
                plainly(input.key(component));
            }
            std::erase_if(rest,
                          [&](const auto& other) { return other.name == input.key(component); });
        }
        if (seldom || input.control == Input::Control::Slider) {
            continue;
        }
        ImGui::PushID(input.name.c_str());
        ui::label(input.name);
        switch (input.control) {
        case Input::Control::Switch:
            editSwitch(step, input);
            break;
        case Input::Control::Color:
            editColor(step, input);
            break;
        case Input::Control::Menu:
            editMenu(step, input);
            break;
        case Input::Control::Point:
            editPoint(step, input);
            break;
        default:
            editTime(step, resolved, input, work, actions);
            break;
        }
        ImGui::PopID();
    }
    if (!rest.empty() && ImGui::TreeNodeEx("More", ImGuiTreeNodeFlags_NoTreePushOnOpen)) {
        for (const filters::Parameter& parameter : rest) {
            editParameter(step, parameter);
        }
    }
}

std::optional<Stage> ChainEditor::fixedStage(const FilterChain& chain) const {
    std::optional<Stage> fixed;
    for (const FilterStep& step : chain) {
        if (!step.enabled) {
            continue;
        }
        const std::optional<Stage> own =
            step.file.empty() ? std::nullopt
                              : dialects::describe(work.shaders.resolve(step).source)->code.stage;
        if (!own || own != fixed.value_or(*own)) {
            return std::nullopt;
        }
        fixed = own;
    }
    return fixed;
}

void drawShaderPoints(Work& work, const document::View& view) {
    Recipe recipe = work.document().recipe;
    // The canvas would show other positions than the shader's.
    if (!work.stack || filters::firstThatMoves(recipe.chain) != nullptr) {
        return;
    }
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {0, 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowMinSize, {1, 1});
    for (std::size_t index = 0; index < recipe.chain.size(); ++index) {
        FilterStep& step = recipe.chain[index];
        if (!step.enabled || step.file.empty()) {
            continue;
        }
        const auto shader = dialects::describe(work.shaders.resolve(step).source);
        for (const Input& input : shader->inputs) {
            if (input.control == Input::Control::Point) {
                dragPoint(step, {input, work.frame()->format().size(), shader->upright()}, view,
                          fmt::format("point {} {}", index, input.name));
            }
        }
    }
    ImGui::PopStyleVar(2);
    work.editor.setRecipe(std::move(recipe));
}

} // namespace txs::viewer
