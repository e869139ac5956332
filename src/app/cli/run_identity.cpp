#include "cli/run_identity.hpp"

#include <fstream>
#include <set>

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"
#include "engine/inputs/posix_files.hpp"
#include "filters/step_text.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

using io::checksum;

/// Every option counts as it was typed, but for those that change no result or are described
/// by what they made of the job.
std::string describeOtherOptions(const Arguments& arguments) {
    std::string text;
    for (const auto& [name, values] : arguments.options) {
        if (io::isAnyOf(name,
                        {"--output",  "--resume",     "--device",  "--threads", "--texture-limit",
                         "--timings", "--trace",      "--list",    "--shard",   "--format",
                         "--ddof",    "--method",     "--samples", "--seed",    "--no-orient",
                         "--axes",    "--max-pixels", "--regions", "--mask",    "--rule",
                         "--rescale", "--stage",      "--filter",  "--value",   "--outside",
                         "--images",  "--ext"})) {
            continue;
        }
        for (const std::string& value : values) {
            text += fmt::format("{} {}\n", name, value);
        }
    }
    return text;
}

std::string describeOptions(const engine::Job& job, const Arguments& arguments) {
    const engine::TableSpec table = job.table.value_or(engine::TableSpec{});
    std::string text = describeOtherOptions(arguments);
    text += fmt::format("{} {} {} {} {} {}\n", static_cast<int>(table.detail),
                        static_cast<int>(table.format), table.ddof, toString(table.sum.method),
                        table.sum.samples, table.sum.seed);
    text += fmt::format("{} {} {}\n", job.read.orient, job.read.axes, job.read.maxPixels);
    text += job.read.pixelSize ? toString(*job.read.pixelSize) : "";
    text += fmt::format("{} {} {}\n", arguments.text("--mask"), arguments.text("--rule"),
                        arguments.has("--rescale"));
    text += fmt::format("{} {}\n", toString(job.recipe.stage), job.recipe.limitToRegions);
    for (const FilterStep& step : job.recipe.chain) {
        text += fmt::format("{} {} {}\n", filters::toString(step), step.enabled, step.source);
    }
    if (job.recipe.fill) {
        text += job.recipe.fill->outside ? "outside" : "inside";
        for (const double value : job.recipe.fill->values) {
            text += fmt::format(" {}", value);
        }
    }
    // Without a table the record lies among the images, however their folder is spelt.
    return job.images ? text + fmt::format("\n{} {}", job.table ? job.images->path : "",
                                           job.images->extension)
                      : text;
}

std::uint64_t checksumOfFile(const std::string& path) {
    std::ifstream file(path, std::ios::binary);
    std::string block(1 << 16, '\0');
    std::uint64_t total = 0;
    while (file.read(block.data(), static_cast<std::streamsize>(block.size())).gcount() > 0) {
        total = checksum(total, {block.data(), static_cast<std::size_t>(file.gcount())});
    }
    return total;
}

/// The logs and result tables that lie among region files are passed over.
bool mayHoldRegions(const std::string& path) {
    const std::string_view extension = std::string_view(path).substr(path.rfind('.') + 1);
    if (io::isAnyOf(extension, {"csv", "tsv"})) {
        return io::fileStatus(path).bytes > 0 && !engine::isResultTable(path);
    }
    return io::hasImageExtension(path) ||
           io::isAnyOf(extension, {"json", "geojson", "txt", "zip", "roi", "yaml"});
}

/// A file by its content. A folder by the names, sizes and times of its region files, but for
/// those in the folder that the job's `images` go to.
std::uint64_t checksumOfRegions(const std::string& path, const std::string& images) {
    if (io::fileStatus(path).kind == io::FileKind::File) {
        return checksumOfFile(path);
    }
    std::uint64_t total = 0;
    std::set<io::FileIdentity> seen{io::fileStatus(images).identity};
    for (std::vector<std::string> folders{path}; !folders.empty();) {
        const std::string folder = std::move(folders.back());
        folders.pop_back();
        const io::FileStatus status = io::fileStatus(folder);
        if (status.kind != io::FileKind::Folder || !seen.insert(status.identity).second) {
            continue;
        }
        engine::readFolder(folder, [&](std::string_view name, io::FileKind kind) {
            std::string child = fmt::format("{}/{}", folder, name);
            if (kind == io::FileKind::Folder) {
                folders.push_back(std::move(child));
            } else if (kind == io::FileKind::File && mayHoldRegions(child)) {
                const io::FileStatus file = io::fileStatus(child);
                total += checksum(0, fmt::format("{} {} {}", child.substr(path.size()), file.bytes,
                                                 file.modifiedNanoseconds));
            }
        });
    }
    return total;
}

} // namespace

io::RunIdentity identifyRun(const engine::Job& job, const Arguments& arguments,
                            const std::string& regionsPath) {
    io::RunIdentity identity{
        .options = checksum(0, describeOptions(job, arguments)),
        .regions = checksumOfRegions(regionsPath, job.images ? job.images->path : "")};
    for (std::size_t input = 0; input < job.inputs->size(); ++input) {
        const std::string path = job.inputs->path(input);
        identity.inputs = checksum(identity.inputs, {path.c_str(), path.size() + 1});
    }
    return identity;
}

} // namespace txs::cli
