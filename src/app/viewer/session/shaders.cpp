#include "viewer/session/shaders.hpp"

#include <algorithm>

#include "dialects/description.hpp"

namespace txs::viewer {

void toggleShaderTime(Work& work) {
    if (!work.shaders.clock) {
        work.shaders.clock = {nowSeconds()};
        return;
    }
    const auto keepTime = [&](FilterChain& chain) {
        for (FilterStep& step : chain) {
            step.values = work.shaders.resolve(step).values;
        }
    };
    Recipe recipe = work.document().recipe;
    keepTime(recipe.chain);
    std::optional<SideB> side = work.document().sideB;
    if (side) {
        keepTime(side->chain);
    }
    work.shaders.clock.reset();
    work.editor.setRecipe(std::move(recipe));
    work.editor.setSideB(std::move(side));
}

void advanceShaderTime(Work& work, double now) {
    if (!work.shaders.clock) {
        return;
    }
    // One that has a mistake may read it again once that is mended.
    const auto mayRead = [&](const FilterStep& step) {
        const auto shader = dialects::describe(work.shaders.resolve(step).source);
        return !step.file.empty() && (shader->fault || shader->time() != nullptr);
    };
    if (std::ranges::any_of(work.document().recipe.chain, mayRead)) {
        work.shaders.clock->seconds = now - work.shaders.clock->start;
    } else {
        work.shaders.clock.reset();
    }
}

} // namespace txs::viewer
