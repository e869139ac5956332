#pragma once

#include "document/label_files.hpp"
#include "document/shader_files.hpp"
#include "document/tools.hpp"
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

/// The region files or folders that the regions came from.
struct Labels {
    document::LabelFiles files;
    document::FrameLabels shown{};
    /// The frames that the history has changed, by the editor's name for each.
    std::map<std::string, io::RegionTarget> edited{};
    /// The first file's list, those that have been read, and those of the edits.
    std::set<std::string> classes{};
    std::set<std::string> classesRead{};
    /// The user has agreed to their being written.
    bool agreed = false;
    /// It changes with any image's regions.
    std::uint64_t revision = 0;
};

inline io::RegionTarget targetOf(const Frame& frame) {
    return {frame.path, frame.format().size(), frame.index, frame.info().frames};
}

/// What the table of regions shows, and so needs the figures of.
struct Listing {
    std::vector<document::RegionId> rows{};
    /// It is sorted by one.
    bool byFigure = false;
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
    Listing listing;
    std::optional<Labels> labels;
    std::weak_ptr<Task> saving;
    /// Regions and lines that are tied to a plane keep to it.
    bool byPosition = false;
    /// How objects were found before that was switched off. The wand goes by it.
    std::optional<ObjectSpec> lastObjects;
    /// The text that was last copied, and its regions, of which it holds the vertices alone.
    std::pair<std::string, std::vector<Region>> copied;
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
    [[nodiscard]] bool perImage() const { return labels && labels->files.isPerImage(); }
    /// Whether Ctrl+S writes the regions back. A project takes over those that serve every frame.
    [[nodiscard]] bool writesBack() const;
    [[nodiscard]] bool labelsUnsaved() const;
    /// Those that only a project can hold.
    [[nodiscard]] bool linesUnsaved() const;
    [[nodiscard]] bool projectUnsaved() const;
    [[nodiscard]] bool unsaved() const { return labelsUnsaved() || projectUnsaved(); }
    /// The place of that file among the open inputs.
    [[nodiscard]] std::optional<std::size_t> inputAt(const std::string& path) const;
    /// `besideEdits` is for an autosave, which holds the labels' edits itself.
    [[nodiscard]] Project toProject(bool besideEdits = false) const;
    /// The document's. With no region on any frame, its objects are sought anywhere.
    [[nodiscard]] document::Setup setup() const;
    /// With its shaders' sources. Those that have not been agreed to are switched off.
    [[nodiscard]] Recipe recipe() const;
    /// The same, but it throws Error for such a shader.
    [[nodiscard]] Recipe wholeRecipe() const;
};

} // namespace txs::viewer
