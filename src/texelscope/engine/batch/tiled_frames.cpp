#include "engine/batch/tiled_frames.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/job/step_files.hpp"
#include "engine/picture/saved_frame.hpp"
#include "engine/tiles/tiled_figures.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"

namespace txs::engine {
namespace {

using TileScratch = io::PyramidWriter::Scratch;

struct NodataClash : std::exception {};

ImageView maskTile(const TiledRecipe& recipe, const MaskValues& all, const Rect& area,
                   const RegionPieces& pieces, Image& image) {
    std::vector<Region> shapes;
    MaskValues own{all.type};
    std::vector<std::uint64_t> values;
    for (std::size_t piece = 0; piece < pieces.owners.size(); ++piece) {
        shapes.push_back(pieces.within(area, piece));
        values.push_back(all.each ? (*all.each)[pieces.owners[piece]] : 0);
    }
    if (all.each) {
        own.each = std::move(values);
    }
    drawMaskImage(recipe.device(), recipe.device().rasterize(shapes, area.size()), own, image);
    return image.view();
}

ImageView resultTile(const TiledRecipe& recipe, const Rect& area, const RegionPieces& pieces,
                     const std::string& path, FrameWork& work, TileScratch& scratch) {
    scratch.owner.reset();
    const auto part =
        std::make_shared<const TiledRecipe::Part>(recipe.run(area, pieces, scratch.source));
    scratch.owner = part;
    const Rect own = area.moved(-part->window.x, -part->window.y);
    scratch.missing = part->processed.missing.cropped(own);
    return withMissingMarked(
        recipe.device().pixels(part->processed.frame, scratch.result).crop(own), scratch.missing,
        part->source, !work.recipe().chain.empty(), path, scratch.marked, work.notices());
}

bool takesTiles(io::ImageFile& file, const Recipe& recipe, std::uint64_t mostPixels) {
    return suitsWindows(file, mostPixels) &&
           TiledRecipe::saves(windowedPicture(file, 0, {}, mostPixels), recipe);
}

/// Each part would then read all the tiles, to find its regions.
bool readsSamples(const RegionRecipe& regions) {
    return regions.objects || !regions.where.empty();
}

} // namespace

TiledFrames::TiledFrames(const Job& job, FrameWork& work, device::Device& device,
                         std::function<bool()> cancelled, StartImage startImage,
                         std::atomic<double>& writtenShare)
    : job_(job), work_(work), device_(device), cancelled_(std::move(cancelled)),
      startImage_(std::move(startImage)), writtenShare_(writtenShare),
      suitsJob_(!job.figure && (!job.table || job.table->sum.method == SumMethod::Reduce)) {}

bool TiledFrames::takes(const Source& source) const {
    return suitsJob_ && takesTiles(*source.file, work_.recipe(), job_.read.maxPixels);
}

std::size_t
TiledFrames::run(const Source& source, std::size_t first, PreviousFrames& previous,
                 const std::function<void(std::size_t index, FrameOutput)>& measured) const {
    const std::size_t count = job_.images ? source.file->info().frames : 1;
    if (job_.tiles && job_.tiles->only && job_.regions && readsSamples(job_.regions->recipe())) {
        return count; // It is left to the run that joins the parts.
    }
    std::unique_ptr<io::ImageWriter> writer;
    bool clashed = false;
    std::size_t unmeasured = first;
    for (std::size_t next = first; next < first + count;) {
        const std::size_t index = next++;
        Picture frame = windowedPicture(*source.file, index, source.input.path, job_.read.maxPixels,
                                        cancelled_, device_.options().timeline);
        previous.attach(frame, *source.file, index, source.input, source.looksBack);
        const std::shared_ptr<const io::RegionSet> regions =
            selectedRegions(job_, frame, device_, work_.notices());
        const TiledRecipe recipe(frame, work_.recipe(),
                                 regions ? regions->regions : std::span<const Region>(),
                                 regions && regions->byPosition, work_.deviceFor(frame));
        if (job_.images && !append(recipe, source, index, regions.get(), clashed, writer)) {
            // The image starts again, with mask pages.
            clashed = true;
            writer.reset();
            next = first;
            continue;
        }
        if (index < unmeasured) {
            continue;
        }
        unmeasured = next;
        if (job_.tiles && job_.tiles->only) {
            job_.tiles->keep(frame.index, totalsOfPart(recipe, regions != nullptr, work_.columns(),
                                                       *job_.tiles->only));
        } else if (job_.table) {
            const std::span<const PartTotals> known =
                job_.tiles ? job_.tiles->of(frame.index) : std::span<const PartTotals>();
            measured(frame.index,
                     {regions, figuresInTiles(recipe, regions != nullptr, work_.columns(), known)});
        }
    }
    if (writer) {
        writer->finish();
    }
    return count;
}

bool TiledFrames::append(const TiledRecipe& recipe, const Source& source, std::size_t frame,
                         const io::RegionSet* regions, bool clashed,
                         std::unique_ptr<io::ImageWriter>& writer) const try {
    const std::string path = outputPath(job_, source.input);
    const MaskValues values =
        job_.masks ? MaskValues::of(regions->regions, *job_.masks) : MaskValues{};
    const Size size = recipe.ground().frame;
    const ImageFormat format =
        job_.masks ? ImageFormat{size.width, size.height, 1, values.type} : recipe.output();
    if (!writer) {
        writer = startImage_(source, format, clashed);
    }
    const Tiling tiling = recipe.tiling({io::pyramidTileSide, io::pyramidTileSide});
    const TiledRegions tiled(job_.masks || recipe.usesRegions() ? recipe.regionPointers()
                                                                : std::vector<const Region*>(),
                             tiling);
    const auto make = [&](std::size_t tile, TileScratch& scratch) {
        if (cancelled_()) {
            throw Cancelled();
        }
        writtenShare_ = static_cast<double>(frame * tiling.count() + tile) /
                        static_cast<double>(source.file->info().frames * tiling.count());
        const RegionPieces pieces = tiled.piecesIn(tile);
        if (job_.masks) {
            return maskTile(recipe, values, tiling.at(tile), pieces, scratch.result);
        }
        const ImageView result = resultTile(recipe, tiling.at(tile), pieces, path, work_, scratch);
        if (!clashed && work_.clashes(result, scratch.missing, source.file->info(), path)) {
            throw NodataClash();
        }
        return result;
    };
    io::appendTiles(*writer, format, tiling, make, device_.pool());
    return true;
} catch (const NodataClash&) {
    return false;
}

std::size_t countTileParts(const Job& job, const RegionRecipe& regions) try {
    if (job.inputs->size() != 1 || job.inputs->hasArchives() || job.projection ||
        readsSamples(regions)) {
        return 1;
    }
    io::ReadOptions read = job.read;
    read.inWindows = true;
    read.warn = [](const std::string&) {};
    const std::unique_ptr<io::ImageFile> file = job.inputs->input(0).open(read);
    Recipe recipe = job.recipe;
    loadStepImages(recipe.chain, read);
    if (file->info().frames == 0 || !takesTiles(*file, recipe, read.maxPixels)) {
        return 1;
    }
    // Each part would read all the tiles for a step that needs figures of its whole input.
    const auto surveys = [](const FilterPlan& step) { return step.fitInTiles != nullptr; };
    const Picture frame = windowedPicture(*file, 0, {}, read.maxPixels);
    if (std::ranges::any_of(planFor(recipe, frame).steps, surveys)) {
        return 1;
    }
    // Each part reads all the regions, so it should have tiles enough to pay.
    const std::uint64_t least = std::min(read.maxPixels, std::uint64_t{1} << 25);
    return std::max<std::size_t>(1, static_cast<std::uint64_t>(frame.pixels.format.size().area()) /
                                        least);
} catch (const Error&) {
    return 1; // The batch tells of the fault.
}

} // namespace txs::engine
