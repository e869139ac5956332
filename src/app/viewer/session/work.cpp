#include "viewer/session/work.hpp"

#include "core/error.hpp"
#include "document/paths.hpp"
#include "engine/picture/frame_regions.hpp"

namespace txs::viewer {

std::optional<PixelSize> Work::pixelSize() const {
    Metadata scale{.pixelSize = stack ? frame()->metadata().pixelSize : std::nullopt};
    if (const std::optional<PixelSize>& given = document().setup.pixelSize) {
        scale.correctPixelSize(*given);
    }
    return scale.pixelSize;
}

bool Work::isHere(const StackPosition& position) const {
    return !byPosition || !stack || engine::placeOnFrame(position, frame()->info(), frame()->index);
}

const Mark* Work::line() const {
    const Mark* latest = nullptr;
    for (std::size_t index = 0; index < document().marks.size(); ++index) {
        const Mark& mark = document().marks[index];
        latest = mark.kind == Mark::Kind::Line ? &mark : latest;
        if (latest == &mark && editor.selectedMark() == index) {
            break;
        }
    }
    return latest;
}

bool Work::writesBack() const {
    return perImage() || (labels && project.path.empty() && labels->set->whyReadOnly().empty());
}

bool Work::labelsUnsaved() const {
    return writesBack() && !labels->set->unsavedImages().empty();
}

bool Work::projectUnsaved() const {
    // A quick look at two files is no work that is lost on quitting.
    const bool otherSideB = !project.path.empty() && document().sideB != project.saved.sideB;
    const auto otherOptions = [&] {
        StoredOptions now = shownOptions();
        StoredOptions before = project.shownOptions;
        // They follow what is measured, and a choice of them is a setting too.
        now.erase("columns");
        before.erase("columns");
        return now != before;
    };
    return project.amended || otherSideB || (!project.path.empty() && stack && otherOptions()) ||
           document().recipe != project.saved.recipe || document().setup != project.saved.setup ||
           document().marks != project.saved.marks ||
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
    Project whole{project.missingImage,      project.imageSize, document().recipe,
                  document().regions(),      document().marks,  document().setup.objects,
                  document().setup.pixelSize};
    whole.sideB = document().sideB;
    whole.options = stack ? shownOptions() : project.options;
    whole.view = shownView();
    for (FilterStep& step : whole.recipe.chain) {
        // Without the values of uniforms that have since been removed, which `run` would refuse.
        step.values = shaders.resolve(step).values;
    }
    if (const Frame* shown = frame()) {
        const std::vector<std::string>& given = stack->given();
        whole.image = given.size() == 1 ? given.front() : stack->stored().path;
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
