#include "engine/job/job.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/rasterize.hpp"
#include "dialects/files.hpp"
#include "engine/picture/frame_regions.hpp"
#include "filters/user_shader.hpp"
#include "io/file.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::engine {
namespace {

bool isActiveShader(const FilterStep& step) {
    return step.enabled && step.name == "shader";
}

void loadShaderSource(FilterStep& step) {
    step.source = dialects::gather(
        step.file, [](const std::string& path) { return io::decodeText(io::readFile(path)); });
    if (step.source.empty()) {
        throw FileError(step.file, "the shader file is empty; write its entry point first");
    }
    filters::settleShader(step);
}

bool touchesFrame(const Region& region, const Rect& frame) {
    const Rect bounds = pixelBounds(region);
    const Rect inside = intersect(bounds, frame);
    return !inside.empty() && (inside == bounds || extentOf(region, inside).count > 0);
}

/// A fill or a limited chain that changes less than it seems to must not do so in silence.
void noticeUnchanged(const Job& job, const Picture& frame, const io::RegionSet& set,
                     Notices& notices) {
    const std::vector<Region>& regions = set.regions;
    const Rect whole = Rect::of(frame.pixels.format.size());
    const bool mayLack =
        job.regions->isPerImage() || job.regions->isPerFrame() || job.selection || set.byPosition;
    if (regions.empty() ? !mayLack : std::ranges::none_of(regions, [&](const Region& region) {
            return touchesFrame(region, whole);
        })) {
        notices.once(frame.path, "no region touches the image, or one of its frames; check that "
                                 "they were drawn for it, and in pixels");
    }
    // A project's own run is meant to spare some.
    const auto spared = std::ranges::find(regions, false, &Region::processed);
    if (spared != regions.end() &&
        (!job.table || std::ranges::none_of(regions, &Region::processed))) {
        notices.once(frame.path,
                     "the region " + io::excerpt(spared->name) +
                         " is left as it is, since its project does not process it; fill or filter "
                         "with --select changes it");
    }
}

} // namespace

std::shared_ptr<const io::RegionSet> selectedRegions(const Job& job, const Picture& frame,
                                                     device::Device& device, Notices& notices) {
    if (!job.regions) {
        return nullptr;
    }
    const auto all = regionsOn(frame, *job.regions, device, notices,
                               job.table && !job.regions->recipe().where.empty()
                                   ? TableSamples{job.recipe.chain, job.table->ddof}
                                   : TableSamples{});
    const bool changes = !job.masks && (job.recipe.fill || job.recipe.limitToRegions);
    auto selected = job.selection ? job.selection->of(all, changes && !job.table) : all;
    if (changes) {
        noticeUnchanged(job, frame, *selected, notices);
    }
    return selected;
}

Job projectJob(const Project& project, std::shared_ptr<const InputList> inputs, bool byPosition) {
    Job job{.inputs = std::move(inputs), .recipe = project.recipe, .table = TableSpec{}};
    job.read.pixelSize = project.pixelSize;
    if (!project.regions.empty() || project.regionRecipe.objects) {
        job.regions =
            fixedRegions({.regions = project.regions,
                          .imageSize = project.regions.empty() ? std::nullopt : project.imageSize,
                          .imagePath = project.image,
                          .byPosition = byPosition},
                         project.regionRecipe);
    }
    return job;
}

bool readsPreviousFrame(const Job& job) {
    return readsPrevious(job.recipe.chain) || (job.regions && job.regions->recipe().looksBack());
}

bool hasShader(const FilterChain& chain) {
    return std::any_of(chain.begin(), chain.end(), isActiveShader);
}

void loadShaderSources(FilterChain& chain) {
    for (FilterStep& step : chain) {
        if (isActiveShader(step)) {
            loadShaderSource(step);
        }
    }
}

} // namespace txs::engine
