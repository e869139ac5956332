#include "engine/outputs.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/paths.hpp"

namespace txs::engine {

std::string outputPath(const Job& job, std::size_t input) {
    const ImageOutput& output = *job.images;
    if (!output.folder) {
        return output.path;
    }
    std::string relative = job.inputs->relativePath(input);
    if (!output.extension.empty()) {
        const std::string_view name = job.inputs->name(input);
        relative.resize(relative.size() - (name.size() - io::stemOf(name).size()));
        relative += output.extension;
    }
    return output.path + (output.path.ends_with('/') ? "" : "/") + relative;
}

void OverwriteGuard::addOutput(const std::string& path) {
    if (const FileStatus status = fileStatus(path); status.kind == FileKind::File) {
        existing_.emplace(status.identity, path);
    }
}

void OverwriteGuard::addOutputs(const Job& job) {
    if (!job.images) {
        return;
    }
    // Hashes, so that a million names need not be held twice.
    std::vector<std::pair<std::size_t, std::size_t>> hashed;
    for (std::size_t input = 0; input < job.inputs->size(); ++input) {
        if (job.inputs->problem(input).empty()) {
            const std::string path = outputPath(job, input);
            hashed.emplace_back(std::hash<std::string>{}(path), input);
            addOutput(path);
        }
    }
    std::sort(hashed.begin(), hashed.end());
    for (std::size_t at = 1; at < hashed.size(); ++at) {
        const auto [hash, second] = hashed[at];
        const auto [earlierHash, first] = hashed[at - 1];
        if (hash == earlierHash && outputPath(job, first) == outputPath(job, second)) {
            throw FileError(outputPath(job, first),
                            fmt::format("both {} and {} would be written here; rename one, or give "
                                        "a folder that holds both",
                                        job.inputs->path(first), job.inputs->path(second)));
        }
    }
}

void OverwriteGuard::checkInput(const std::string& path) const {
    const auto found = existing_.find(fileStatus(path).identity);
    if (found != existing_.end()) {
        throw FileError(found->second, fmt::format("this would write over the input {}; choose "
                                                   "another output",
                                                   path));
    }
}

void OverwriteGuard::checkInputs(const InputList& inputs) const {
    for (std::size_t input = 0; !existing_.empty() && input < inputs.size(); ++input) {
        checkInput(inputs.path(input));
    }
}

} // namespace txs::engine
