#include <cmath>

#include <fmt/core.h>

#include "io/strings.hpp"
#include "viewer/background/host_stages.hpp"
#include "viewer/panels/chain_editor.hpp"
#include "viewer/panels/object_controls.hpp"

namespace txs::viewer {
namespace {

using ui::px;

struct ObjectsPanel {
    enum class Page : std::uint8_t { Prepare, Find, Relate, Keep };

    Work& work;
    Look& look;
    const Evaluation& live;
    std::vector<std::string>& columns;
    ChainEditor steps;
    Actions& actions;
    Panel table;

    void draw();
    void drawPage(document::Setup& setup, const FoundObjects& found);
    void editPreparation(FilterChain& chain);
    void drawCount(const FoundObjects& found);

    Page page_ = Page::Find;
    ConditionEditor conditions_{};
    std::string typed_{};
};

void ObjectsPanel::drawCount(const FoundObjects& found) {
    const float half = ui::share(2);
    ImGui::AlignTextToFramePadding();
    ui::text(!found.error.empty() ? "No objects"
             : found.kept < found.candidates
                 ? fmt::format("{} of {} kept", found.kept, found.candidates)
                 : io::counted(found.kept, work.document().setup.objects ? "object" : "region"),
             live.slow() ? ui::color::faint : ui::color::text, ui::Font::Strong);
    std::vector<std::string> shown;
    for (const measures::Column& column : live.results->objects->columns.each()) {
        shown.push_back(column.name);
    }
    chooseColumns(columns, shown, false, typed_, half);
    ui::tooltip("The table's figures, besides the area");
    if (!found.error.empty()) {
        ui::paragraph(found.error, ui::color::error);
    }
}

void ObjectsPanel::editPreparation(FilterChain& chain) {
    if (chain.empty()) {
        ui::paragraph("Filters such as tophat help to find objects, and change no figure.");
    }
    steps.draw(chain, "Add a filter that comes before the finding", [this](const FilterStep& step) {
        engine::checkPreparation({step});
        document::Setup setup = work.document().setup;
        setup.prepare.push_back(step);
        work.editor.setSetup(std::move(setup));
    });
    ImGui::BeginDisabled(look.view.moves());
    ImGui::Checkbox("Show the prepared picture", &look.objectView.showsPrepared);
    ImGui::EndDisabled();
}

void ObjectsPanel::drawPage(document::Setup& setup, const FoundObjects& found) {
    int page = static_cast<int>(page_);
    ui::segmented("page", {"Prepare", "Find", "Relate", "Keep"}, page);
    page_ = static_cast<Page>(page);
    look.objectView.spreadColumn = page_ == Page::Keep ? conditions_.column : "";
    const Frame& frame = *work.frame();
    if (page_ == Page::Keep) {
        conditions_.draw(setup.where, found);
    } else if (page_ == Page::Relate) {
        editKinship(setup, frame, !work.document().items.empty());
    } else if (!setup.objects) {
        commandButton(actions, "Find objects", nullptr, ImGui::GetContentRegionAvail().x);
    } else if (page_ == Page::Find) {
        editFinder(*setup.objects, frame, &found.searched);
    } else {
        editPreparation(setup.prepare);
    }
}

void ObjectsPanel::draw() {
    if (!work.stack) {
        return;
    }
    document::Setup setup = work.document().setup;
    const std::shared_ptr<const ObjectFigures> figures = live.results->objects;
    static const FoundObjects none;
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {px(4), px(4)});
    drawPage(setup, figures ? *figures->found : none);
    work.editor.setSetup(setup);
    if (setup.objects) {
        const float third = ui::share(3);
        ImGui::Dummy({0, px(2)});
        commandButton(actions, "Make regions of the objects", "To regions", third);
        ImGui::SameLine();
        commandButton(actions, "Table…", "Export…", third);
        ImGui::SameLine();
        if (ImGui::Button("Switch off", {third, 0})) {
            actions.request(command("Find objects"));
        }
        ui::tooltip("Stop finding objects (Shift+O). The wand keeps these settings.");
    }
    if (figures) {
        drawCount(*figures->found);
    }
    drawStanding(live.exact.standingOf(ExactWork::Part::Objects), ExactWork::Part::Objects, live,
                 actions);
    ImGui::PopStyleVar();
    table();
}

} // namespace

Panel objectsPanel(Work& work, Look& look, const Evaluation& live,
                   std::vector<std::string>& columns, const ChainEditor& steps, Actions& actions) {
    return panelOf(
        ObjectsPanel{work, look, live, columns, steps, actions, objectTable(look, live)});
}

} // namespace txs::viewer
