#pragma once

#include "filters/catalogue.hpp"
#include "viewer/panels/filter_picker.hpp"
#include "viewer/panels/panels.hpp"

namespace txs::viewer {

/// A chain's steps with their settings, and a button that adds one.
struct ChainEditor {
    using Add = std::function<void(const FilterStep&)>;

    Work& work;
    const document::Display& display;
    Dialogs& dialogs;
    Actions& actions;
    /// Look::cropping, if this is the chain that the canvas shows.
    std::optional<std::size_t>* cropping = nullptr;
    /// Likewise, and then each step shows its time.
    const PassFindings* passes = nullptr;
    FilterPicker picker{};
    /// An image that the file dialog has chosen, and the widget that asked for it.
    std::optional<std::pair<std::uint32_t, std::string>> picked{};

    /// As of the last `draw`.
    std::size_t steps = 0;

    /// The stage that every step runs at, where their shaders leave no choice.
    [[nodiscard]] std::optional<Stage> fixedStage(const FilterChain& chain) const;
    /// `add` is called after the frame, or once a shader's file has been chosen.
    void draw(FilterChain& chain, const char* tip, const Add& add);

private:
    void editNumber(FilterStep& step, const filters::Parameter& parameter) const;
    void editImage(FilterStep& step, const filters::Parameter& parameter);
    void editParameter(FilterStep& step, const filters::Parameter& parameter);
    void editShader(FilterStep& step);
    void editStepBody(FilterStep& step);
    void addFromText(const std::string& spec, const Add& add);
};

/// A ring to drag on the canvas, for each point that a shader takes.
void drawShaderPoints(Work& work, const document::View& view);

} // namespace txs::viewer
