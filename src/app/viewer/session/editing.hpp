#pragma once

#include "viewer/input.hpp"
#include "viewer/session/dialogs.hpp"
#include "viewer/session/work.hpp"

namespace txs::viewer {

// The actions behind the commands that change the regions or the recipe.

void undo(Work& work);
void redo(Work& work);
/// Esc: backs out of one thing at a time.
void escape(Work& work);
void deleteSelected(Work& work);
void toggleRole(document::Tools& tools, document::ShapeRole role);
/// True if the key was an arrow that nudged. In a stack, bare arrows step through the frames
/// unless a vertex is selected.
bool nudge(Work& work, const InputEvent& key);

void toggleVisible(document::Editor& editor);
void switchRule(document::Editor& editor);
void addStep(document::Editor& editor, const FilterStep& step);
void askToAddShader(Dialogs& dialogs, document::ShaderFiles& shaders,
                    const std::function<void(FilterStep)>& add);
void switchStage(document::Editor& editor);
void toggleLimit(document::Editor& editor);
void toggleFill(document::Editor& editor, bool outside);

} // namespace txs::viewer
