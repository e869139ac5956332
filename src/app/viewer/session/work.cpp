#include "viewer/session/work.hpp"

#include "core/error.hpp"
#include "document/paths.hpp"
#include "engine/picture/frame_regions.hpp"

namespace txs::viewer {
namespace {

std::vector<Mark> drawnOf(std::vector<Mark> marks) {
    std::erase_if(marks, [](const Mark& mark) { return mark.origin != 0; });
    return marks;
}

/// The regions on screen are one frame's, and must not come to serve the others.
void referToLabels(Project& project, const document::LabelFiles& files, const Frame& frame,
                   bool besideEdits) {
    const auto stranded = [](const auto& set) {
        return !set->whyReadOnly().empty() && !set->unsavedImages().empty();
    };
    if (besideEdits || std::ranges::none_of(files.sets(), stranded)) {
        project.labels = files.paths();
        project.regions.clear();
        project.marks = files.leavesLinesLoose() ? drawnOf(project.marks) : std::vector<Mark>();
        return;
    }
    // Edits that no file of theirs can take are at least kept for this frame.
    project.image = frame.path;
    project.moreImages.clear();
    for (Region& region : project.regions) {
        region.frames = FrameScope{files.isPerFrame() ? std::optional(frame.index) : std::nullopt};
    }
}

} // namespace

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
    return perImage() ||
           (labels && project.path.empty() && labels->files.first()->whyReadOnly().empty());
}

bool Work::labelsUnsaved() const {
    return writesBack() && !labels->files.unsavedImages().empty();
}

bool Work::linesUnsaved() const {
    if (!writesBack()) {
        return document().marks != project.saved.marks;
    }
    return labels->files.leavesLinesLoose() &&
           drawnOf(document().marks) != drawnOf(project.saved.marks);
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
           linesUnsaved() || (!writesBack() && document().items != project.saved.items);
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

Project Work::toProject(bool besideEdits) const {
    Project whole{project.missingImage,
                  project.imageSize,
                  document().recipe,
                  besideEdits && writesBack() ? std::vector<Region>() : document().regions(),
                  document().marks,
                  document().setup,
                  document().setup.pixelSize};
    whole.sideB = document().sideB;
    whole.options = stack ? shownOptions() : project.options;
    whole.view = shownView();
    for (FilterStep& step : whole.recipe.chain) {
        // Without the settings of inputs that have since been removed, which `run` would refuse.
        step = shaders.resolve(step);
        step.source.clear();
    }
    if (const Frame* shown = frame()) {
        const std::vector<std::string>& given = stack->given();
        whole.image = stack->inputs()->isBlank() ? "" : given.front();
        whole.moreImages.assign(given.begin() + 1, given.end());
        whole.imageSize = shown->format().size();
        if (perImage()) {
            referToLabels(whole, labels->files, *shown, besideEdits);
        }
    }
    return whole;
}

document::Setup Work::setup() const {
    document::Setup resolved = document().setup;
    resolved.anywhere =
        resolved.anywhere || (resolved.objects && document().items.empty() && !perImage());
    return resolved;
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
