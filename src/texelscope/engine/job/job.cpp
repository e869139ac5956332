#include "engine/job/job.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "engine/picture/frame_regions.hpp"
#include "io/file.hpp"
#include "io/text.hpp"

namespace txs::engine {
namespace {

bool isActiveShader(const FilterStep& step) {
    return step.enabled && step.name == "shader";
}

void loadShaderSource(FilterStep& step) {
    step.source = io::decodeText(io::readFile(step.file));
    if (step.source.empty()) {
        throw FileError(step.file, "the shader file is empty; write its entry point first");
    }
}

} // namespace

std::shared_ptr<const io::RegionSet> selectedRegions(const Job& job, const Picture& frame,
                                                     ThreadPool& pool, Notices& notices) {
    if (!job.regions) {
        return nullptr;
    }
    const auto all = regionsOn(frame, *job.regions, pool, notices);
    return job.selection ? job.selection->of(all) : all;
}

Job projectJob(const Project& project, std::shared_ptr<const InputList> inputs, bool byPosition) {
    Job job{.inputs = std::move(inputs), .recipe = project.recipe, .table = TableSpec{}};
    job.read.pixelSize = project.pixelSize;
    if (!project.regions.empty() || project.objects) {
        job.regions =
            fixedRegions({.regions = project.regions,
                          .imageSize = project.regions.empty() ? std::nullopt : project.imageSize,
                          .imagePath = project.image,
                          .objects = project.objects,
                          .byPosition = byPosition});
    }
    return job;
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
