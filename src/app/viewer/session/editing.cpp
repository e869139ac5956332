#include "viewer/session/editing.hpp"

#include "document/shapes.hpp"

namespace txs::viewer {
namespace {

using document::Editor;
using document::ShapeRole;

void changeSelected(Editor& editor, const std::function<void(Region&)>& edit) {
    for (const document::RegionId id : editor.selection()) {
        editor.change(id, edit);
    }
}

template <typename Edit> void changeRecipe(Editor& editor, const Edit& edit) {
    Recipe recipe = editor.document().recipe;
    edit(recipe);
    editor.setRecipe(std::move(recipe));
}

} // namespace

const Region& firstSelected(const Editor& editor) {
    return *editor.document().find(*editor.selection().begin())->region;
}

void escape(Work& work) {
    if (work.tools.cancel()) {
        return;
    }
    if (work.tools.role != ShapeRole::NewRegion) {
        work.tools.role = ShapeRole::NewRegion;
    } else if (work.editor.selectedVertex()) {
        work.editor.select(work.editor.selection());
    } else {
        work.editor.select({});
    }
}

void deleteSelected(Work& work) {
    if (!work.tools.retract() && !work.tools.cancel()) {
        work.editor.deleteSelected();
    }
}

void makePolygons(Editor& editor) {
    editor.select(editor.selection());
    changeSelected(editor, [](Region& it) {
        for (Part& part : it.parts) {
            part.shape.reset();
        }
    });
}

void toggleVisible(Editor& editor) {
    changeSelected(editor,
                   [shown = !firstSelected(editor).visible](Region& it) { it.visible = shown; });
}

void toggleProcessed(Editor& editor) {
    changeSelected(editor,
                   [on = !firstSelected(editor).processed](Region& it) { it.processed = on; });
}

void switchRule(Editor& editor) {
    const std::size_t next = static_cast<std::size_t>(firstSelected(editor).rule) + 1;
    changeSelected(editor, [&](Region& it) {
        document::setRule(it, static_cast<FillRule>(next % std::size(everyFillRule)));
    });
}

void setClass(Work& work, const std::string& name) {
    work.labels->classes.insert(name);
    work.editor.fresh.className = name;
    changeSelected(work.editor, [&](Region& it) { it.name = name; });
}

void toggleRole(document::Tools& tools, ShapeRole role) {
    if (tools.tool() == document::Tool::Select || tools.tool() == document::Tool::Knife ||
        tools.brushing()) {
        tools.pick(document::Tool::Polygon);
    }
    tools.role = tools.role == role ? ShapeRole::NewRegion : role;
}

bool nudge(Work& work, const InputEvent& key) {
    const double step = (key.modifiers & GLFW_MOD_SHIFT) != 0 ? 10 : 1;
    const auto along = [&](int less, int more) {
        return key.code == less ? -step : key.code == more ? step : 0;
    };
    const Point by{along(GLFW_KEY_LEFT, GLFW_KEY_RIGHT), along(GLFW_KEY_UP, GLFW_KEY_DOWN)};
    const bool browsing = work.stack && work.stack->hasManyFrames() &&
                          !work.editor.selectedVertex() && (key.modifiers & GLFW_MOD_ALT) == 0;
    if (by == Point{} || browsing || work.editor.selection().empty()) {
        return false;
    }
    work.editor.nudge(by);
    return true;
}

void addStep(Editor& editor, const FilterStep& step) {
    changeRecipe(editor, [&](Recipe& recipe) { recipe.chain.push_back(step); });
}

void askToAddShader(Dialogs& dialogs, document::ShaderFiles& shaders,
                    const std::function<void(FilterStep)>& add) {
    dialogs.fileRequest = {FileRequest::Kind::Open,
                           "Add a shader",
                           {},
                           "Shadertoy, ISF, fragment or compute GLSL. Saving it reloads it.",
                           [&shaders, add](const std::string& path) {
                               shaders.trust(path);
                               add({.name = "shader", .file = path});
                           }};
}

void switchStage(Editor& editor) {
    changeRecipe(editor, [](Recipe& recipe) {
        recipe.stage = recipe.stage == Stage::Compute ? Stage::Fragment : Stage::Compute;
    });
}

void toggleLimit(Editor& editor) {
    changeRecipe(editor, [](Recipe& recipe) { recipe.limitToRegions = !recipe.limitToRegions; });
}

void toggleFill(Editor& editor, bool outside) {
    changeRecipe(editor, [&](Recipe& recipe) {
        if (recipe.fill && recipe.fill->outside == outside) {
            recipe.fill.reset();
        } else {
            recipe.fill = Fill{recipe.fill.value_or(Fill{}).values, outside};
        }
    });
}

} // namespace txs::viewer
