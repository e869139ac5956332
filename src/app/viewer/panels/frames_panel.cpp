#include <cfloat>

#include "viewer/panels/panels.hpp"

namespace txs::viewer {
namespace {

bool listsFiles(const Stack& stack) {
    return stack.inputs()->size() > 1 || stack.frame()->info.frames == 1;
}

std::size_t rowCount(const Stack& stack) {
    return listsFiles(stack) ? stack.inputs()->size() : stack.frame()->info.frames;
}

std::string rowName(const Stack& stack, std::size_t row) {
    return listsFiles(stack) ? stack.inputs()->relativePath(row) : fmt::format("frame {}", row);
}

struct FramesPanel {
    const Work& work;
    Actions& actions;

    void draw();
    void drawList(Stack& stack);

    std::weak_ptr<const engine::InputList> listed_{};
    std::string filter_{};
    /// The rows that match, while there is a filter.
    std::vector<std::size_t> matches_{};
    std::optional<std::size_t> revealed_{};
};

void FramesPanel::drawList(Stack& stack) {
    const bool files = listsFiles(stack);
    const std::size_t current = files ? stack.position().input : stack.position().frame;
    if (revealed_ != current) {
        revealed_ = current;
        const auto match =
            std::lower_bound(matches_.begin(), matches_.end(), current) - matches_.begin();
        ui::revealRow(filter_.empty() ? current : static_cast<std::size_t>(match),
                      ImGui::GetTextLineHeightWithSpacing());
    }
    ui::visibleRows(filter_.empty() ? rowCount(stack) : matches_.size(), [&](std::size_t shown) {
        const std::size_t row = filter_.empty() ? shown : matches_[shown];
        if (ui::listRow(row == current)) {
            stack.go(files ? engine::Position{row, 0} : engine::Position{0, row});
        }
        const float right = ImGui::GetContentRegionAvail().x;
        const bool changed =
            work.perImage() && work.labels->set->isUnsaved(stack.inputs()->path(files ? row : 0));
        const float mark = changed ? ui::measure("changed", ui::Font::Small).x : 0;
        if (changed) {
            ui::drawText(*ImGui::GetWindowDrawList(),
                         ImGui::GetCursorScreenPos() + ImVec2(right - ui::px(4), ui::px(1)), {1, 0},
                         "changed", ui::color::warning);
        }
        ui::text(ui::fitted(rowName(stack, row), right - mark - ui::px(8), ui::Font::Body),
                 changed ? ui::color::warning : ui::color::text);
    });
}

void FramesPanel::draw() {
    if (!work.stack) {
        ui::paragraph("Open a folder or a stack to list its frames here.");
        return;
    }
    Stack& stack = *work.stack;
    if (listed_.lock() != stack.inputs()) {
        filter_.clear();
        revealed_.reset();
        listed_ = stack.inputs();
    }
    const float quarter =
        std::floor((ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 4);
    commandButton(actions, "Measure all", nullptr, 2 * quarter, true);
    ImGui::SameLine();
    commandButton(actions, "Mean projection", "Mean", quarter);
    ImGui::SameLine();
    commandButton(actions, "Maximum projection", "Max", quarter);

    ImGui::SetNextItemWidth(-FLT_MIN);
    const std::string hint =
        fmt::format("Filter {} {}", rowCount(stack), listsFiles(stack) ? "files" : "frames");
    if (ui::textField("##filter", filter_, hint.c_str())) {
        matches_.clear();
        for (std::size_t row = 0; !filter_.empty() && row < rowCount(stack); ++row) {
            if (ui::matches(rowName(stack, row), filter_)) {
                matches_.push_back(row);
            }
        }
        revealed_.reset();
    }
    ImGui::BeginChild("list");
    drawList(stack);
    ImGui::EndChild();
}

} // namespace

Panel framesPanel(const Work& work, Actions& actions) {
    return panelOf(FramesPanel{work, actions});
}

} // namespace txs::viewer
