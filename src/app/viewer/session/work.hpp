#pragma once

#include "document/shader_files.hpp"
#include "document/tools.hpp"
#include "io/labels/label_set.hpp"
#include "viewer/background/tasks.hpp"
#include "viewer/session/stack.hpp"

namespace txs::viewer {

/// The project file, and what it holds.
struct ProjectState {
    std::string path{};
    /// Of the file, when it was last read or written.
    std::uint64_t stamp = 0;
    document::Document saved{};
    /// Those in the file, and those that were on screen when it was last opened or saved.
    StoredOptions options{};
    StoredOptions shownOptions{};
    /// The command line has changed its regions' rule, its objects or its pixel size.
    bool overridden = false;
    /// The work differs from the file in a way that the document does not show.
    bool amended = false;
    /// While no image is open: the one that the project names.
    std::string missingImage{};
    /// The size that the regions were drawn on, where no open image settles it.
    std::optional<Size> imageSize{};
};

/// The region file or folder that the regions came from.
struct Labels {
    std::shared_ptr<io::LabelSet> set{};
    /// Those of the frame on screen. Null if they could not be read.
    std::shared_ptr<const io::ImageLabels> shown{};
    /// Its list, and any more that have been seen or typed. Empty unless names are classes.
    std::set<std::string> classes{};
    /// The user has agreed to its being written.
    bool agreed = false;
    /// The editor's revision when any image's regions last changed, or were first shown.
    std::uint64_t revision = 0;

    [[nodiscard]] io::RegionTarget targetFor(const Frame& frame) const {
        return {frame.path, frame.image.format().size(), frame.index,
                set->isPerFrame() ? frame.info().frames : 0};
    }
};

/// The open images, the regions and filters on them, and where those are saved.
struct Work {
    /// Null until an image is open.
    std::shared_ptr<Stack> stack;
    std::weak_ptr<Task> opening;
    document::Editor editor;
    document::Tools tools{editor};
    document::ShaderFiles shaders;
    ProjectState project;
    std::optional<Labels> labels;
    std::weak_ptr<Task> saving;
    /// Regions and lines that are tied to a plane keep to it.
    bool byPosition = false;
    /// How objects were found before that was switched off. The wand goes by it.
    std::optional<ObjectSpec> lastObjects;
    /// What a project holds of the rest of the window.
    std::function<StoredOptions()> shownOptions = [] { return StoredOptions(); };
    std::function<std::optional<ProjectView>()> shownView = [] { return std::nullopt; };

    [[nodiscard]] const document::Document& document() const { return editor.document(); }
    [[nodiscard]] const Frame* frame() const { return stack ? stack->frame().get() : nullptr; }
    /// Of the frame on screen: the user's, or else the file's.
    [[nodiscard]] std::optional<PixelSize> pixelSize() const;
    /// Whether what is tied there applies to the frame on screen.
    [[nodiscard]] bool isHere(const StackPosition& position) const;
    /// The selected line, or else the latest. Null if there is none.
    [[nodiscard]] const Mark* line() const;
    [[nodiscard]] bool perImage() const { return labels && labels->set->isPerImage(); }
    /// Whether Ctrl+S writes the regions back. A project takes over those that serve every frame.
    [[nodiscard]] bool writesBack() const;
    [[nodiscard]] bool labelsUnsaved() const;
    [[nodiscard]] bool projectUnsaved() const;
    [[nodiscard]] bool unsaved() const { return labelsUnsaved() || projectUnsaved(); }
    /// The place of that file among the open inputs.
    [[nodiscard]] std::optional<std::size_t> inputAt(const std::string& path) const;
    [[nodiscard]] Project toProject() const;
    /// With its shaders' sources. Those that have not been agreed to are switched off.
    [[nodiscard]] Recipe recipe() const;
    /// The same, but it throws Error for such a shader.
    [[nodiscard]] Recipe wholeRecipe() const;
};

} // namespace txs::viewer
