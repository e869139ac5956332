#include <array>

#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

double lastRunSeconds(const Results& results) {
    double total = 1e-12;
    for (const document::StageHistory& stage : results.timings) {
        total += stage.seconds.back();
    }
    return total;
}

std::string shareText(const document::StageHistory& stage, double total) {
    return fmt::format("{:.0f}%", 100 * stage.seconds.back() / total);
}

void drawHistory(const document::StageHistory& stage) {
    const float height = ImGui::GetTextLineHeight() - px(3);
    ImVec2 foot = ImGui::GetCursorScreenPos() + ImVec2(0, height + px(1));
    const double longest = *std::max_element(stage.seconds.begin(), stage.seconds.end());
    for (const double seconds : stage.seconds) {
        const float bar =
            std::max(1.0F, static_cast<float>(seconds / std::max(longest, 1e-9)) * height);
        ImGui::GetWindowDrawList()->AddRectFilled(foot - ImVec2(0, bar), foot + ImVec2(px(2), 0),
                                                  stageColor(stage.kind));
        foot.x += px(3);
    }
}

void drawStageRows(const Results& results, bool fenced) {
    const int figures = fenced ? 4 : 3;
    if (!ImGui::BeginTable("stages", figures + 2, ImGuiTableFlags_SizingFixedFit)) {
        return;
    }
    // Fixed widths, so that the table keeps still while its figures change.
    ImGui::TableSetupColumn("stage");
    for (int column = 0; column < figures; ++column) {
        ImGui::TableSetupColumn("", 0,
                                ui::measure(column == 0 ? "100% " : "00.0 ms ", ui::Font::Mono).x);
    }
    ImGui::TableSetupColumn("history", 0, 16 * px(3));
    const auto cells = [&](const std::array<std::string, 4>& texts, ImU32 color) {
        for (int column = 0; column < figures; ++column) {
            ImGui::TableNextColumn();
            ui::figure(texts.at(static_cast<std::size_t>(column)),
                       column < 2 ? color : ui::color::dim);
        }
        ImGui::TableNextColumn();
    };
    ImGui::TableNextColumn();
    cells({"share", "last", "median", "query"}, ui::color::dim);
    const double total = lastRunSeconds(results);
    for (const document::StageHistory& stage : results.timings) {
        ImGui::TableNextColumn();
        ui::swatch(stageColor(stage.kind));
        ImGui::SameLine();
        ui::text(stage.name, ui::color::text, ui::Font::Small);
        cells({shareText(stage, total), document::formatSeconds(stage.seconds.back()),
               document::formatSeconds(stage.median()),
               stage.querySeconds ? document::formatSeconds(*stage.querySeconds) : ""},
              ui::color::text);
        drawHistory(stage);
    }
    ImGui::EndTable();
}

} // namespace

void drawTimingBar(const Results& results, Actions& actions) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size(ImGui::GetContentRegionAvail().x, ImGui::GetTextLineHeight());
    const Command& table = command("Timing table");
    if (ImGui::InvisibleButton("timings", size)) {
        actions.request(table);
    }
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const double total = lastRunSeconds(results);
    const float width = size.x - ui::measure(" 00.0 ms", ui::Font::Mono).x;
    std::string tip = "The last time of each stage.";
    float left = at.x;
    double before = 0;
    for (const document::StageHistory& stage : results.timings) {
        before += stage.seconds.back();
        const float right = at.x + std::round(static_cast<float>(before / total) * width);
        // A gap parts two stages of one colour.
        list.AddRectFilled({left, at.y + px(5)},
                           {right - (right - left > 2 ? 1.0F : 0.0F), at.y + size.y - px(5)},
                           stageColor(stage.kind));
        if (ImGui::IsMouseHoveringRect({left, at.y}, {right, at.y + size.y})) {
            tip =
                fmt::format("{}: {}, {}.", stage.name,
                            document::formatSeconds(stage.seconds.back()), shareText(stage, total));
        }
        left = right;
    }
    ui::drawText(list, at + ImVec2(size.x, px(1)), {1, 0}, document::formatSeconds(total),
                 ImGui::IsItemHovered() || actions.checked(table) ? ui::color::text
                                                                  : ui::color::dim,
                 ui::Font::Mono);
    ui::tooltip(fmt::format("{} Click for the table ({}).", tip, table.firstKey()));
}

void drawTimingTable(const Rect& canvas, const Results& results) {
    ImGui::SetNextWindowPos(bottomRight(canvas) - ImVec2(px(8), px(8)), ImGuiCond_Always, {1, 1});
    ImGui::Begin("timing table", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoInputs |
                     ImGuiWindowFlags_AlwaysAutoResize | ImGuiWindowFlags_NoFocusOnAppearing);
    const bool fenced = results.clock == Clock::Fence;
    drawStageRows(results, fenced);
    ui::text(fenced                        ? "Fence clock: this driver's timer queries are false"
             : results.clock == Clock::Gpu ? "GPU clock: timer queries"
                                           : "CPU clock",
             fenced ? ui::color::warning : ui::color::good, ui::Font::Small);
    ui::text(results.worker.name(), ui::color::dim, ui::Font::Small);
    ImGui::End();
}

} // namespace txs::viewer
