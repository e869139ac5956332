#include "engine/job/identity.hpp"

#include <algorithm>
#include <fstream>
#include <set>

#include <fmt/core.h>

#include "engine/batch/outputs.hpp"
#include "engine/inputs/posix_files.hpp"
#include "engine/job/step_files.hpp"
#include "filters/step_text.hpp"
#include "io/paths.hpp"
#include "io/regions/format.hpp"
#include "io/resume_record.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

using io::checksum;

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
    const auto extension = io::extensionOf(path);
    if (io::isAnyOf(extension, {".csv", ".tsv"})) {
        return io::fileStatus(path).bytes > 0 && !isResultTable(path);
    }
    // YOLO's classes may be in YAML, and a store's chunks have no extension.
    return io::hasImageExtension(path) || io::regionExtensionRank(path) != SIZE_MAX ||
           extension == ".yaml" || path.find(".zarr/") != std::string::npos;
}

std::string settingLine(std::string_view flag, const std::string& value) {
    return value.empty() ? std::string(flag) : fmt::format("{} {}", flag, value);
}

std::string respeltLine(const OptionField& field, const std::string& value) {
    try {
        OptionTexts given;
        given.set(field.flag, value);
        const std::vector<std::string> values = field.write(parseOptions(given));
        return settingLine(field.flag, values.empty() ? value : values.front());
    } catch (const Error&) {
        // It names a file by a checksum, and so was never typed.
        return settingLine(field.flag, value);
    }
}

/// In their order, with each file known by its content.
void addStepLines(std::string_view flag, const FilterChain& chain,
                  std::vector<std::string>& lines) {
    for (FilterStep step : chain) {
        if (!step.file.empty()) {
            step.file = fmt::format("{:08x}", checksum(0, step.source));
        }
        for (auto& [key, operand] : step.images) {
            if (operand.image) {
                operand.path = fmt::format("{:08x}", checksumOfSamples(*operand.image));
            }
        }
        if (step.enabled) {
            lines.push_back(settingLine(flag, filters::canonical(step)));
        }
    }
}

} // namespace

std::vector<std::string> settingsOf(const JobOptions& options, const Job& job, OptionEffect least) {
    std::vector<std::string> settings;
    for (const OptionField& field : optionTable()) {
        if (field.effect >= least && field.flag != "--filter" && field.flag != "--prepare") {
            for (const std::string& value : field.write(options)) {
                settings.push_back(settingLine(field.flag, value));
            }
        }
    }
    std::ranges::sort(settings);
    if (least == OptionEffect::Totals && options.projection == ProjectionKind::Deviation) {
        settings.push_back(fmt::format("--ddof {}", options.table.ddof));
    }
    if (job.regions && options.regionRecipe.objects) {
        addStepLines("--prepare", job.regions->recipe().prepare, settings);
    }
    addStepLines("--filter", job.recipe.chain, settings);
    return settings;
}

std::vector<std::string> summarySettings(const JobOptions& options, const Job& job) {
    std::vector<std::string> settings = settingsOf(options, job, OptionEffect::Totals);
    const std::string file = options.regionFile + options.maskFile;
    // Each part of a set may have a label file of its own, whose classes pool by name.
    if (!file.empty() && !job.regions->isPerImage()) {
        settings.push_back(
            fmt::format("--regions of checksum {:08x}", checksumOfRegions(file, job)));
    } else if (job.regions && (!options.regionRecipe.objects || !file.empty())) {
        settings.emplace_back(regionsByName);
    }
    return settings;
}

std::vector<std::string> respelt(const std::vector<std::string>& settings) {
    std::vector<std::string> lines;
    std::set<std::string> unordered;
    for (std::string line : settings) {
        const std::size_t space = std::min(line.find(' '), line.size());
        const std::string flag = line.substr(0, space);
        const bool last = io::isAnyOf(flag, {"--ddof", "--prepare", "--filter", "--regions"});
        if (const OptionField* field = findOption(flag); field != nullptr && flag != "--ddof") {
            line = respeltLine(*field, line.substr(std::min(space + 1, line.size())));
        }
        last ? lines.push_back(std::move(line)) : void(unordered.insert(std::move(line)));
    }
    lines.insert(lines.begin(), unordered.begin(), unordered.end());
    return lines;
}

std::uint64_t checksumOfRegions(const std::string& path, const Job& job) {
    if (io::fileStatus(path).kind == io::FileKind::File) {
        return checksumOfFile(path);
    }
    std::uint64_t total = 0;
    std::set<io::FileIdentity> seen{io::fileStatus(job.images ? job.images->path : "").identity};
    for (std::vector<std::string> folders{path}; !folders.empty();) {
        const std::string folder = std::move(folders.back());
        folders.pop_back();
        const io::FileStatus status = io::fileStatus(folder);
        if (status.kind != io::FileKind::Folder || !seen.insert(status.identity).second) {
            continue;
        }
        readFolder(folder, [&](std::string_view name, io::FileKind kind) {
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

} // namespace txs::engine
