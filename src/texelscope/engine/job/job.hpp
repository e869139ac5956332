#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

#include "core/project.hpp"
#include "core/recipe.hpp"
#include "device/device.hpp"
#include "engine/inputs/inputs.hpp"
#include "engine/masks/mask_images.hpp"
#include "engine/picture/picture.hpp"
#include "engine/picture/region_selection.hpp"
#include "engine/projection/projection.hpp"
#include "engine/tables/table.hpp"
#include "io/image/image_file.hpp"
#include "io/regions/region_file.hpp"

namespace txs::engine {

struct FigureSpec;
class TileParts;

/// Where a batch writes its frames.
struct ImageOutput {
    std::string path{};
    /// Outputs keep their relative path under `path`. Otherwise it names the one output.
    bool folder = false;
    /// Such as ".png". Empty keeps each input's own.
    std::string extension{};
    /// The caller has put the job through checkOutputs, so the batch need not.
    bool checked = false;
    /// An input's own format is kept only if it loses nothing.
    bool exact = false;
};

/// What a batch does to each frame of each input: the recipe, then a table, images or both.
struct Job {
    std::shared_ptr<const InputList> inputs{};
    io::ReadOptions read{};
    /// A `shader` step needs its `source`: see loadShaderSources.
    Recipe recipe{};
    /// With none, a table measures whole frames.
    std::shared_ptr<io::RegionSource> regions{};
    std::optional<TableSpec> table{};
    std::optional<ImageOutput> images{};
    /// Where to carry on from. With `images` it is the start of an input.
    Position start{};
    /// With none, all the regions.
    std::shared_ptr<RegionSelection> selection{};
    /// Each input gives way to its projections, before all else.
    std::optional<ProjectionSpec> projection{};
    /// The images are masks of the regions, and not the frames.
    std::optional<MaskSpec> masks{};
    /// The images are figures, which show the regions. The recipe is empty.
    std::shared_ptr<const FigureSpec> figure{};
    /// Shares the tiles of its one input among several runs. It has a table, and no images.
    std::shared_ptr<TileParts> tiles{};
};

/// The frame's regions that the job selects, as `regionsOn` finds them. Null if the job has none.
std::shared_ptr<const io::RegionSet> selectedRegions(const Job& job, const Picture& frame,
                                                     device::Device& device, Notices& notices);

/// The job that `texelscope run` makes of this project, for a project held in memory.
/// `byPosition` is its --positions.
Job projectJob(const Project& project, std::shared_ptr<const InputList> inputs,
               bool byPosition = false);

/// Whether its chain does, or the one that prepares for its objects.
bool readsPreviousFrame(const Job& job);

/// Whether an enabled step is a `shader`, which runs on GL only.
bool hasShader(const FilterChain& chain);

/// Reads the `file` of each enabled `shader` step into its `source`, which agrees to run it.
/// Throws FileError.
void loadShaderSources(FilterChain& chain);

} // namespace txs::engine
