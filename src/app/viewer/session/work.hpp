#pragma once

#include "document/shader_files.hpp"
#include "document/tools.hpp"
#include "viewer/background/tasks.hpp"
#include "viewer/session/stack.hpp"

namespace txs::viewer {

/// The file that Ctrl+S writes, and what it holds.
struct ProjectState {
    std::string path{};
    document::Document saved{};
    /// The work differs from the file in a way that the document does not show.
    bool amended = false;
    /// While no image is open: the one that the project names.
    std::string missingImage{};
    /// The size that the regions were drawn on, where no open image settles it.
    std::optional<Size> imageSize{};
};

/// Regions that came from per-image files, and follow the frame until they are edited.
struct FollowedRegions {
    std::shared_ptr<io::RegionSource> source{};
    std::shared_ptr<const io::RegionSet> set{};
    std::vector<document::Item> items{};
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
    FollowedRegions followed;

    [[nodiscard]] const document::Document& document() const { return editor.document(); }
    [[nodiscard]] const Frame* frame() const { return stack ? stack->frame().get() : nullptr; }
    [[nodiscard]] bool unsaved() const { return project.amended || document() != project.saved; }
    [[nodiscard]] Project toProject() const;
    /// With its shaders' sources. Those that have not been agreed to are switched off.
    [[nodiscard]] Recipe recipe() const;
    /// The same, but it throws Error for such a shader.
    [[nodiscard]] Recipe wholeRecipe() const;
};

} // namespace txs::viewer
