#include "viewer/session/editing.hpp"

#include <cmath>

#include "viewer/session/recovery.hpp"
#include "viewer/session/saving.hpp"

namespace txs::viewer {
namespace {

using document::ShapeRole;

void changeSelected(Session& session, const std::function<void(Region&)>& edit) {
    for (const document::RegionId id : session.editor.selection()) {
        session.editor.change(id, edit);
    }
}

const Region& firstSelected(const Session& session) {
    return *session.document().find(*session.editor.selection().begin())->region;
}

template <typename Edit> void changeRecipe(Session& session, const Edit& edit) {
    Recipe recipe = session.document().recipe;
    edit(recipe);
    session.editor.setRecipe(std::move(recipe));
}

} // namespace

void undo(Session& session) {
    if (!session.tools.retract() && !session.tools.cancel()) {
        session.editor.undo();
    }
}

void redo(Session& session) {
    session.tools.cancel();
    session.editor.redo();
}

void confirm(Session& session) {
    if (session.tools.draft().size() >= 3) {
        session.tools.finish();
    } else if (!session.tools.draft().empty()) {
        session.notices.post(Severity::Done, "A polygon needs three vertices");
    } else if (session.recovery.orphan && session.tools.tool() == document::Tool::Select &&
               !hasUnsavedWork(session)) {
        acceptRecovery(session);
    }
}

void escape(Session& session) {
    if (session.tools.cancel()) {
        return;
    }
    session.notices.clear();
    if (session.tools.role != ShapeRole::NewRegion) {
        session.tools.role = ShapeRole::NewRegion;
    } else if (session.editor.selectedVertex()) {
        session.editor.select(session.editor.selection());
    } else {
        session.editor.select({});
    }
}

void deleteSelected(Session& session) {
    if (!session.tools.retract() && !session.tools.cancel()) {
        session.editor.deleteSelected();
    }
}

void duplicate(Session& session) {
    const double offset = std::max(1.0, std::round(16 / session.view.zoom()));
    session.editor.duplicateSelected({offset, offset});
}

void rename(Session& session) {
    session.settings.panels = true;
    session.settings.rightTab = "Regions";
    session.ask = Session::Ask::Rename;
}

void toggleVisible(Session& session) {
    changeSelected(session,
                   [shown = !firstSelected(session).visible](Region& it) { it.visible = shown; });
}

void switchRule(Session& session) {
    const bool toCenter = firstSelected(session).rule == FillRule::OpenCv;
    changeSelected(session,
                   [&](Region& it) { it.rule = toCenter ? FillRule::Center : FillRule::OpenCv; });
}

void toggleRole(Session& session, ShapeRole role) {
    if (session.tools.tool() == document::Tool::Select) {
        session.tools.pick(document::Tool::Polygon);
    }
    session.tools.role = session.tools.role == role ? ShapeRole::NewRegion : role;
}

bool nudge(Session& session, const InputEvent& key) {
    const double step = (key.modifiers & GLFW_MOD_SHIFT) != 0 ? 10 : 1;
    const auto along = [&](int less, int more) {
        return key.code == less ? -step : key.code == more ? step : 0;
    };
    const Point by{along(GLFW_KEY_LEFT, GLFW_KEY_RIGHT), along(GLFW_KEY_UP, GLFW_KEY_DOWN)};
    const bool browsing = session.stack && session.stack->hasManyFrames() &&
                          !session.editor.selectedVertex() && (key.modifiers & GLFW_MOD_ALT) == 0;
    if (by == Point{} || browsing || session.editor.selection().empty()) {
        return false;
    }
    session.editor.nudge(by);
    return true;
}

void askForFilter(Session& session) {
    session.settings.panels = true;
    session.settings.leftTab = "Filters";
    session.ask = Session::Ask::AddFilter;
}

void addStep(Session& session, const FilterStep& step, bool toRival) {
    if (toRival) {
        session.rival.chain.push_back(step);
    } else {
        changeRecipe(session, [&](Recipe& recipe) { recipe.chain.push_back(step); });
        session.settings.leftTab = "Filters";
    }
}

void switchStage(Session& session) {
    changeRecipe(session, [](Recipe& recipe) {
        recipe.stage = recipe.stage == Stage::Compute ? Stage::Fragment : Stage::Compute;
    });
}

void toggleLimit(Session& session) {
    changeRecipe(session, [](Recipe& recipe) { recipe.limitToRegions = !recipe.limitToRegions; });
}

void toggleFill(Session& session, bool outside) {
    changeRecipe(session, [&](Recipe& recipe) {
        if (recipe.fill && recipe.fill->outside == outside) {
            recipe.fill.reset();
        } else {
            recipe.fill = Fill{recipe.fill.value_or(Fill{}).values, outside};
        }
    });
}

void toggleLayout(Session& session, Layout layout) {
    session.layout = session.layout == layout ? Layout::Single : layout;
    if (session.comparing()) {
        session.settings.leftTab = "Compare";
    }
}

void pinRival(Session& session) {
    session.rival.chain = session.document().recipe.chain;
    if (!session.comparing()) {
        toggleLayout(session, Layout::Wipe);
    }
}

void zoomToSelection(Session& session) {
    Rect area;
    for (const document::RegionId id : session.editor.selection()) {
        area = enclose(area, session.document().find(id)->bounds);
    }
    session.view.frame(area);
}

void fullRange(Session& session) {
    session.display.window = {0, fullScale(session.frame()->image.format().type)};
}

void showChannel(Session& session, int channel) {
    session.display.channel = channel;
    // A microscope's channels have nothing to do with one another's range.
    if (session.frame()->image.format().dataChannels) {
        autoContrast(session);
    }
}

void nextChannel(Session& session) {
    const int channels =
        session.results->processed ? session.results->processed->format.channels : 1;
    const int next = session.display.channel + 1;
    showChannel(session, next < channels && channels > 1 ? next : -1);
}

void nextColorMap(Session& session) {
    const std::size_t next = static_cast<std::size_t>(session.display.map) + 1;
    session.display.map = static_cast<document::ColorMap>(next % document::colorMapNames.size());
}

} // namespace txs::viewer
