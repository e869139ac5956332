#pragma once

#include "viewer/input.hpp"
#include "viewer/session/dialogs.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

/// There must be one.
const Region& firstSelected(const document::Editor& editor);

// The actions behind the commands that change the regions or the recipe.

/// Esc: backs out of one thing at a time.
void escape(Work& work);
void deleteSelected(Work& work);
/// Of the selected regions, and of those drawn from now on.
void setClass(Work& work, const std::string& name);
void toggleRole(document::Tools& tools, document::ShapeRole role);
/// True if the key was an arrow that nudged. In a stack, bare arrows step through the frames
/// unless a vertex is selected.
bool nudge(Work& work, const InputEvent& key);

void makePolygons(document::Editor& editor);
void toggleVisible(document::Editor& editor);
void toggleProcessed(document::Editor& editor);
void switchRule(document::Editor& editor);
void addStep(document::Editor& editor, const FilterStep& step);
void askToAddShader(Dialogs& dialogs, document::ShaderFiles& shaders,
                    const std::function<void(FilterStep)>& add);
void switchStage(document::Editor& editor);
void toggleLimit(document::Editor& editor);
void toggleFill(document::Editor& editor, bool outside);

} // namespace txs::viewer
