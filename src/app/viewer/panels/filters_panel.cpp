#include "viewer/panels/chain_editor.hpp"
#include "viewer/session/editing.hpp"

namespace txs::viewer {
namespace {

using ui::px;

void editFill(const Look& look, const Results& results, std::optional<Fill>& fill) {
    int where = !fill ? 0 : fill->outside ? 2 : 1;
    ui::label("Fill");
    if (ui::segmented("fill", {"None", "Inside", "Outside"}, where)) {
        fill = where == 0 ? std::nullopt
                          : std::optional(Fill{fill.value_or(Fill{}).values, where == 2});
    }
    ui::tooltip("Sets the pixels inside or outside the regions, after the filters (X, Shift+X)");
    if (!fill || !results.processed) {
        return;
    }
    const ImageFormat& format = results.processed->format;
    const bool floats = isFloating(format.type);
    const double low = lowestSample(format.type);
    const double high = highestSample(format.type);
    std::vector<double> values(fill->values.begin(), fill->values.end());
    const auto colors =
        static_cast<std::size_t>(format.colorChannels() <= 4 ? format.colorChannels() : 1);
    if (values.size() != static_cast<std::size_t>(format.channels) || colors == 1) {
        values.resize(colors, values.empty() ? 0 : values.back());
    }
    ui::label("Value");
    if (ImGui::DragScalarN(
            "##fill", ImGuiDataType_Double, values.data(), static_cast<int>(values.size()),
            static_cast<float>(look.display.activeWindow().width() / 256), floats ? nullptr : &low,
            floats ? nullptr : &high, floats ? "%.4g" : "%.0f", ImGuiSliderFlags_AlwaysClamp)) {
        const bool same = values.size() == colors &&
                          std::count(values.begin(), values.end(), values[0]) == std::ssize(values);
        fill->values.assign(values.begin(), same ? values.begin() + 1 : values.end());
    }
    ui::tooltip("In sample units, for each channel. Drag, or double-click to type.");
    if (!results.fillError.empty()) {
        ui::paragraph(results.fillError, ui::color::error);
    }
}

void chooseDevice(const Evaluation& live, Actions& actions) {
    const std::vector<WorkDevice>& all = workDevices();
    std::vector<std::string> names;
    std::vector<const char*> labels;
    names.reserve(all.size());
    int chosen = -1;
    for (const WorkDevice& candidate : all) {
        const bool present = candidate.other == live.device.other;
        chosen = present ? static_cast<int>(names.size()) : chosen;
        labels.push_back(names.emplace_back((present ? live.device : candidate).name()).c_str());
    }
    ui::label("Device");
    if (ui::segmented("device", labels, chosen)) {
        actions.requestDevice(all.at(static_cast<std::size_t>(chosen)));
    }
    ui::tooltip("Where the filters, the figures, the exports and \"Measure all\" run (Shift+G)");
    if (live.deviceOn(live.request.frame.get(), live.request.recipe.chain) != live.device) {
        ui::paragraph("The CPU works on a frame this large, but for shaders.", ui::color::dim,
                      ui::Font::Small);
    }
}

} // namespace

void drawFilters(document::Editor& editor, const Look& look, const Evaluation& live,
                 ChainEditor& steps, Actions& actions) {
    Recipe recipe = editor.document().recipe;
    if (recipe.chain.empty()) {
        ui::paragraph("Filters run in order, and the figures are of their result.");
    }
    steps.passes = &live.results->passes;
    steps.draw(recipe.chain, "Add a built-in filter or your own shader (Ctrl+F)",
               [&editor](const FilterStep& step) { addStep(editor, step); });
    ImGui::Dummy({0, px(2)});
    chooseDevice(live, actions);
    const std::optional<Stage> fixed = steps.fixedStage(recipe.chain);
    int stage = static_cast<int>(fixed.value_or(recipe.stage));
    ui::label("Stage");
    ImGui::BeginDisabled(fixed || !live.device.can().shaders);
    if (ui::segmented("stage", {"Fragment", "Compute"}, stage)) {
        recipe.stage = static_cast<Stage>(stage);
    }
    ImGui::EndDisabled();
    ui::tooltip(fixed ? "The shader is written for this stage"
                      : "The kind of GL pass that runs each filter (G)");
    int limited = recipe.limitToRegions ? 1 : 0;
    ui::label("Apply to");
    ui::segmented("limit", {"Frame", "Regions"}, limited);
    ui::tooltip("With Regions, the filters change only the pixels inside them (I)");
    recipe.limitToRegions = limited == 1;
    editFill(look, *live.results, recipe.fill);
    editor.setRecipe(std::move(recipe));
}

} // namespace txs::viewer
