#pragma once

#include <map>
#include <memory>
#include <string>

#include "core/filter_plan.hpp"
#include "io/image/image_file.hpp"

namespace txs::engine {

/// The one frame of a file. NaN counts as missing. Of the options, only those hold that do not
/// describe the inputs: `orient`, `maxPixels`, `warn` and `threads`. One that is too large to
/// hold has `windows`. Throws FileError.
std::shared_ptr<const StepImage> readStepImage(const std::string& path,
                                               const io::ReadOptions& options);
/// For the identity of a run.
std::uint64_t checksumOfSamples(const StepImage& image);

/// Reads each image that a step which is switched on names, once, unless it is there already.
void loadStepImages(FilterChain& chain, const io::ReadOptions& options);

/// Does the same, and keeps each image for as long as a chain names it and its file is unchanged.
class StepImageCache {
public:
    void load(FilterChain& chain, const io::ReadOptions& options);

private:
    /// By the file's path and the time of its last change.
    std::map<std::pair<std::string, std::int64_t>, std::shared_ptr<const StepImage>> kept_;
};

} // namespace txs::engine
