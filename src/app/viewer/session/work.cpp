#include "viewer/session/work.hpp"

#include "core/error.hpp"
#include "document/paths.hpp"

namespace txs::viewer {

bool Work::writesBack() const {
    return perImage() || (labels && project.path.empty() && labels->set->whyReadOnly().empty());
}

bool Work::labelsUnsaved() const {
    return writesBack() && !labels->set->unsavedImages().empty();
}

bool Work::projectUnsaved() const {
    return project.amended || document().recipe != project.saved.recipe ||
           (!writesBack() && document().items != project.saved.items);
}

std::optional<std::size_t> Work::inputAt(const std::string& path) const {
    const std::string name = document::fileName(path);
    for (std::size_t i = 0; stack && i < stack->inputs()->size(); ++i) {
        if (stack->inputs()->name(i) == name &&
            document::isSameFile(path, stack->inputs()->path(i))) {
            return i;
        }
    }
    return std::nullopt;
}

Project Work::toProject() const {
    Project whole{project.missingImage, project.imageSize, document().recipe, document().regions(),
                  project.marks};
    for (FilterStep& step : whole.recipe.chain) {
        // Without the values of uniforms that have since been removed, which `run` would refuse.
        step.values = shaders.resolve(step).values;
    }
    if (const Frame* shown = frame()) {
        const std::vector<std::string>& given = stack->given();
        whole.image = given.size() == 1 ? given.front() : shown->path;
        whole.imageSize = shown->image.format().size();
    }
    return whole;
}

Recipe Work::recipe() const {
    Recipe resolved = document().recipe;
    resolved.chain = shaders.resolve(resolved.chain);
    return resolved;
}

Recipe Work::wholeRecipe() const {
    for (const std::string& file : shaders.untrusted(document().recipe.chain)) {
        throw FileError(file,
                        "this shader has not been run; allow it or switch it off under Filters");
    }
    return recipe();
}

} // namespace txs::viewer
