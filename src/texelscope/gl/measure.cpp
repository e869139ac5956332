#include <array>

#include "core/arithmetic.hpp"
#include "gl/jobs.hpp"
#include "gl/operations.hpp"
#include "gl/tiles.hpp"
#include "gl/totals.hpp"

namespace txs::gl {
namespace {

/// Keeps each buffer within the least storage block that GL allows.
constexpr std::size_t mostJobsInPass = 200'000;

void addJobs(const GpuImage& image, const RegionMask* mask, Totals& totals, JobList& jobs) {
    for (const ImageTile& tile : image.tiles) {
        totals.startTile(tile);
        jobs.add(tile, mask, [&] { return totals.addGroups(); });
    }
}

Collect<Statistics> runJobs(Resources& resources, const GpuImage& image, Totals& totals,
                            JobList& jobs, const char* stage) {
    jobs.prepare(
        [&](const ImageTile& tile) { return totals.kernel(tile.channels, "reduce/areas.comp"); });
    const Use results = totals.prepare();
    resources.timer.time(StageKind::Reduce, stage, jobs.bytes(image.format.type), [&] {
        jobs.run([&](const ImageTile& tile) { return Uses{fetching(0, *tile.texture), results}; });
    });
    return totals.read(static_cast<std::uint64_t>(image.format.size().area()));
}

/// For integer texels that fit in a word, which can be fetched four at a time.
Collect<Statistics> sumWords(Resources& resources, const GpuImage& image) {
    const int channels = image.format.channels;
    const std::size_t bytes = texelFormat(image.format.type, channels).bytes;
    const Size job = resources.tuning.job;
    Totals totals(resources, image.format.type, Detail::SumOnly);
    const GLuint program =
        totals.program(channels, "reduce/words.comp",
                       define("JOB_WIDTH", job.width) + define("JOB_HEIGHT", job.height));
    totals.addRecords(channels);
    const Use results = totals.prepare();
    std::vector<Texture> views;
    for (const ImageTile& tile : image.tiles) {
        views.push_back(createView(*tile.texture, tile.area.size(),
                                   bytes == 4   ? GL_R32UI
                                   : bytes == 2 ? GL_R16UI
                                                : GL_R8UI));
        glTextureParameteri(views.back().name(), GL_TEXTURE_WRAP_S, GL_CLAMP_TO_BORDER);
        glTextureParameteri(views.back().name(), GL_TEXTURE_WRAP_T, GL_CLAMP_TO_BORDER);
        // The default border is of floats, which an integer texture reads as undefined.
        constexpr std::array<GLuint, 4> zeros{};
        glTextureParameterIuiv(views.back().name(), GL_TEXTURE_BORDER_COLOR, zeros.data());
    }
    resources.timer.time(StageKind::Reduce, "", storedBytes(image), [&] {
        glUseProgram(program);
        for (const Texture& view : views) {
            resources.passes.dispatch({fetching(0, view), results},
                                      Size{divideRoundingUp(view.size.width, job.width),
                                           divideRoundingUp(view.size.height, job.height)});
        }
    });
    return totals.read(static_cast<std::uint64_t>(image.format.size().area()));
}

} // namespace

Collect<Statistics> measure(Resources& resources, const GpuImage& image, Detail detail) {
    if (detail == Detail::SumOnly && image.format.type != SampleType::F32 &&
        image.format.pixelBytes() <= 4) {
        return sumWords(resources, image);
    }
    Totals totals(resources, image.format.type, detail);
    JobList jobs(resources);
    addJobs(image, nullptr, totals, jobs);
    return runJobs(resources, image, totals, jobs, "");
}

Collect<std::vector<Statistics>> measure(Resources& resources, const GpuImage& image,
                                         const GpuMasks& masks) {
    const int channels = image.format.channels;
    std::vector<Collect<Statistics>> passes;
    for (std::size_t next = 0; next < masks.size();) {
        Totals totals(resources, image.format.type, Detail::Full);
        JobList jobs(resources);
        for (std::size_t records = 0; next < masks.size() && jobs.size() + records < mostJobsInPass;
             ++next) {
            addJobs(image, masks[next], totals, jobs);
            records += static_cast<std::size_t>(channels);
        }
        passes.push_back(runJobs(resources, image, totals, jobs, "regions"));
    }
    return [collect = joined(std::move(passes)), channels] {
        const Statistics records = collect();
        std::vector<Statistics> results;
        for (auto first = records.begin(); first != records.end(); first += channels) {
            results.emplace_back(first, first + channels);
        }
        return results;
    };
}

} // namespace txs::gl
