#include "cli/resume_record.hpp"

#include <array>
#include <fstream>

#include <fmt/core.h>
#include <libdeflate.h>

#include "cli/region_paths.hpp"
#include "engine/posix_files.hpp"
#include "filters/step_text.hpp"

namespace txs::cli {
namespace {

constexpr std::array<std::string_view, 10> recordFields{"options", "regions",  "inputs", "gl",
                                                        "bytes",   "checksum", "input",  "frame",
                                                        "failed",  "record"};

std::string describeOptions(const engine::Job& job, const Arguments& arguments) {
    const engine::TableSpec& table = *job.table;
    std::string text = fmt::format("{} {} {} {} {} {}\n", static_cast<int>(table.detail),
                                   static_cast<int>(table.format), table.ddof,
                                   toString(table.sum.method), table.sum.samples, table.sum.seed);
    text += fmt::format("{} {} {}\n", job.read.orient, job.read.axes, job.read.maxPixels);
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
    return job.images ? text + fmt::format("\n{} {}", job.images->path, job.images->extension)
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

/// A file by its content. A folder by the names, sizes and times of its region files.
std::uint64_t checksumOfRegions(const std::string& path) {
    std::uint64_t total = 0;
    visitRegionFiles(path, [&](const std::string& file) {
        const engine::FileStatus status = engine::fileStatus(file);
        total += file == path ? checksumOfFile(file)
                              : checksum(0, fmt::format("{} {} {}", file.substr(path.size()),
                                                        status.bytes, status.modifiedNanoseconds));
    });
    return total;
}

} // namespace

std::uint64_t checksum(std::uint64_t before, std::string_view text) {
    return text.empty()
               ? before
               : libdeflate_crc32(static_cast<std::uint32_t>(before), text.data(), text.size());
}

RunIdentity RunIdentity::of(const engine::Job& job, const Arguments& arguments,
                            const std::string& regionsPath) {
    RunIdentity identity{.options = checksum(0, describeOptions(job, arguments)),
                         .regions = checksumOfRegions(regionsPath)};
    for (std::size_t input = 0; input < job.inputs->size(); ++input) {
        const std::string path = job.inputs->path(input);
        identity.inputs = checksum(identity.inputs, {path.c_str(), path.size() + 1});
    }
    return identity;
}

std::string ResumeRecord::text() const {
    const std::array<std::uint64_t, recordFields.size() - 1> values{
        identity.options, identity.regions, identity.inputs, onGl ? 1U : 0U, tableBytes,
        tableChecksum,    next.input,       next.frame,      inputsFailed};
    std::string text = "texelscope resume 1\n";
    for (std::size_t i = 0; i < recordFields.size(); ++i) {
        text += fmt::format("{} {:020}\n", recordFields[i],
                            i < values.size() ? values[i] : checksum(0, text));
    }
    return text;
}

std::optional<ResumeRecord> ResumeRecord::parse(std::string_view text) {
    if (text.size() != ResumeRecord().text().size()) {
        return std::nullopt;
    }
    std::size_t at = text.find('\n');
    std::size_t field = 0;
    const auto number = [&] {
        at = std::min(at + recordFields.at(field++).size() + 22, text.size());
        return parseWhole(text.substr(at - 20, 20)).value_or(0);
    };
    const ResumeRecord record{{number(), number(), number()}, number() != 0, number(), number(),
                              {number(), number()},           number()};
    return record.text() == text ? std::optional(record) : std::nullopt;
}

} // namespace txs::cli
