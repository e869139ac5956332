#include <cfloat>
#include <utility>

#include "core/parse_number.hpp"
#include "io/strings.hpp"
#include "viewer/panels/panels.hpp"
#include "viewer/ui/legends.hpp"
#include "viewer/ui/long_list.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// An empty field is no bound.
void editBound(const char* id, const char* hint, std::string& typed, std::optional<double>& bound) {
    if (!ImGui::IsAnyItemActive() && !bound) {
        typed.clear();
    }
    const bool wrong = !typed.empty() && !bound;
    ImGui::PushStyleColor(ImGuiCol_Text, wrong ? ui::color::error : ui::color::text);
    if (ui::textField(id, typed, hint, ImGuiInputTextFlags_AutoSelectAll)) {
        bound = parseNumber(typed);
    }
    ImGui::PopStyleColor();
}

struct FramesPanel {
    const Work& work;
    const document::Display& display;
    Browsing& browsing;
    const Measuring& measuring;
    Actions& actions;

    void draw();
    void chooseFigure();
    void chooseBounds();
    void drawRow(Stack& stack, std::size_t row, bool current) const;
    void drawList(Stack& stack);

    std::string typedFigure_{};
    std::string typedLeast_{};
    std::string typedMost_{};
    std::optional<std::size_t> revealedRow_{};
    std::optional<FrameQuery> revealedQuery_{};
    std::uint64_t revealedList_ = 0;
    ui::LongList rows_{};
    ui::Decimals decimals_{};
};

void FramesPanel::chooseFigure() {
    FrameQuery& query = browsing.query;
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - ImGui::GetFrameHeight() - px(4));
    const std::string title =
        "Sort by " + (query.figure.empty() ? "name" : columnTitle(query.figure));
    if (ImGui::BeginCombo("##figure", title.c_str(), ImGuiComboFlags_HeightLargest)) {
        std::optional<std::string> picked;
        if (ImGui::MenuItem("name", nullptr, query.figure.empty())) {
            picked = "";
        }
        if (ImGui::MenuItem(std::string(regionCountFigure).c_str(), nullptr,
                            query.figure == regionCountFigure, work.perImage())) {
            picked = regionCountFigure;
        }
        ui::tooltip("How many regions each image of a data set has");
        const std::optional<SideB>& side = work.document().sideB;
        if (ImGui::MenuItem(std::string(scoreFigure).c_str(), nullptr, query.figure == scoreFigure,
                            side && !side->regions.empty())) {
            picked = scoreFigure;
        }
        ui::tooltip("How well the regions of side B match each frame's own");
        ImGui::Separator();
        if (const auto column = drawColumnMenu({query.figure}, false, typedFigure_)) {
            picked = column;
        }
        if (picked) {
            query = {query.text, *picked, query.channel, {query.order.descending}};
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndCombo();
    }
    ui::tooltip("A figure is of the whole frame, as it is stored");
    ImGui::SameLine(0, px(4));
    query.order.descending ^=
        ui::iconButton("direction", query.order.descending ? ui::Icon::Down : ui::Icon::Up);
    ui::tooltip(query.order.descending ? "The greatest first" : "The least first");
}

void FramesPanel::chooseBounds() {
    FrameQuery& query = browsing.query;
    const ImageFormat& format = work.frame()->format();
    const bool channels = query.figure != regionCountFigure && query.figure != scoreFigure &&
                          (format.channels > 1 || query.channel != Survey::highestChannel);
    const float width = ui::share(channels ? 3 : 2, px(4));
    ImGui::SetNextItemWidth(width);
    editBound("##least", "At least", typedLeast_, query.order.least);
    ImGui::SameLine(0, px(4));
    ImGui::SetNextItemWidth(width);
    editBound("##most", "At most", typedMost_, query.order.most);
    if (!channels) {
        return;
    }
    const auto nameOf = [&](int channel) -> std::string {
        return channel == Survey::highestChannel  ? "Highest"
               : channel == Survey::lowestChannel ? "Lowest"
               : channel < format.channels ? channelName(format, channel, work.frame()->labels())
                                           : std::to_string(channel);
    };
    ImGui::SameLine(0, px(4));
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (ImGui::BeginCombo("##channel", nameOf(query.channel).c_str())) {
        for (int channel = Survey::lowestChannel; channel < format.channels; ++channel) {
            if (ImGui::Selectable(nameOf(channel).c_str(), channel == query.channel)) {
                query.channel = channel;
            }
        }
        ImGui::EndCombo();
    }
    ui::tooltip("One channel's figure, or the highest or lowest of the colour channels'");
}

void FramesPanel::drawRow(Stack& stack, std::size_t row, bool current) const {
    const engine::Position position = browsing.positionOf(row);
    if (ui::listRow(current)) {
        stack.playing = false;
        stack.go(position);
    }
    float room = ImGui::GetContentRegionAvail().x - px(4);
    const auto fromRight = [&](const std::string& words, ImU32 color, ui::Font font) {
        const ImVec2 at =
            ImGui::GetCursorScreenPos() + ImVec2(room, ImGui::GetTextLineHeight() / 2);
        ui::drawText(*ImGui::GetWindowDrawList(), {at.x, std::round(at.y)}, {1, 0.5F}, words, color,
                     font);
        room -= ui::measure(words, font).x + px(8);
    };
    if (!browsing.query.figure.empty()) {
        fromRight(decimals_.text(browsing.figureOf(row)), ui::color::text, ui::Font::Mono);
    }
    const bool changed =
        work.perImage() && work.labels->files.isUnsaved(stack.inputs()->path(position.input));
    if (changed) {
        fromRight("changed", ui::color::warning, ui::Font::Small);
    }
    ui::text(ui::fitted(browsing.nameOf(row), room, ui::Font::Body),
             changed ? ui::color::warning : ui::color::text);
}

void FramesPanel::drawList(Stack& stack) {
    const std::optional<std::size_t> current = browsing.rowAt(stack.position());
    const std::vector<std::uint32_t>& rows = browsing.list().rows();
    const float height = ImGui::GetTextLineHeightWithSpacing();
    if (std::exchange(revealedList_, browsing.revision()) != browsing.revision() &&
        std::exchange(revealedQuery_, browsing.query) != browsing.query) {
        // What a new order is for is at its top.
        ImGui::SetScrollY(0);
        revealedRow_ = browsing.query == FrameQuery{} ? std::nullopt : current;
    }
    if (current && std::exchange(revealedRow_, current) != current) {
        if (const auto place = browsing.list().placeOf(*current)) {
            rows_.reveal(*place, rows.size(), height, 0);
        }
    }
    // A few rows stand for the rest, so that all have the same decimals.
    decimals_ = ui::Decimals(browsing.query.figure == scoreFigure ? 3 : 5);
    for (std::size_t place = 0; !browsing.query.figure.empty() && place < rows.size();
         place += rows.size() / 100 + 1) {
        decimals_.note(browsing.figureOf(rows[place]));
    }
    rows_.draw(rows.size(), height,
               [&](std::size_t place) { drawRow(stack, rows[place], rows[place] == current); });
}

void FramesPanel::draw() {
    if (!work.stack || !browsing.isOf(*work.stack)) {
        ui::paragraph("Open a folder, a stack or a video to list its frames here.");
        return;
    }
    commandButton(actions, "Measure all", nullptr, ui::share(2));
    ImGui::SameLine();
    commandButton(actions, "Mean projection", "Mean", ui::share(2));
    ImGui::SameLine();
    commandButton(actions, "Maximum projection", "Max", -FLT_MIN);
    int page = browsing.showSummary ? 1 : 0;
    ui::segmented("page", {"List", "Summary"}, page);
    browsing.showSummary = page == 1;
    if (browsing.stopped()) {
        ImGui::AlignTextToFramePadding();
        ui::text("Stopped before the end", ui::color::warning);
        ImGui::SameLine();
        if (ImGui::Button("Read them all", {-FLT_MIN, 0})) {
            actions.request([this] { browsing.forget(); });
        }
    }
    if (browsing.showSummary) {
        ImGui::BeginChild("summary");
        drawSummary(browsing, measuring, work, display);
        ImGui::EndChild();
        return;
    }
    const char* noun = browsing.listsFiles() ? "file" : "frame";
    const float half = std::floor((ImGui::GetContentRegionAvail().x - px(4)) * 0.44F);
    ImGui::SetNextItemWidth(half);
    ui::textField("##filter", browsing.query.text, "Find by name");
    ImGui::SameLine(0, px(4));
    chooseFigure();
    if (!browsing.query.figure.empty()) {
        chooseBounds();
    }
    const std::size_t shown = browsing.list().rows().size();
    ui::text(fmt::format("{}{}{}", shown == browsing.rowCount() ? "" : fmt::format("{} of ", shown),
                         io::counted(browsing.rowCount(), noun),
                         browsing.reading() ? " so far" : ""),
             ui::color::dim, ui::Font::Small);
    ui::tooltip("Up and Down go through this list");
    ImGui::BeginChild("list");
    drawList(*work.stack);
    ImGui::EndChild();
}

} // namespace

float framesPanelHeight(const Browsing& browsing) {
    constexpr std::size_t fewRows = 8;
    if (browsing.showSummary || browsing.stopped() || browsing.rowCount() > fewRows) {
        return 0;
    }
    const float controls = browsing.query.figure.empty() ? 3 : 4;
    return controls * ImGui::GetFrameHeightWithSpacing() + px(8) +
           static_cast<float>(browsing.rowCount() + 1) * ImGui::GetTextLineHeightWithSpacing();
}

Panel framesPanel(const Work& work, const document::Display& display, Browsing& browsing,
                  const Measuring& measuring, Actions& actions) {
    return panelOf(FramesPanel{work, display, browsing, measuring, actions});
}

} // namespace txs::viewer
