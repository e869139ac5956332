#include "engine/batch/tiled_frames.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/inputs/posix_files.hpp"
#include "engine/picture/saved_frame.hpp"
#include "engine/tiles/tiled_figures.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"

namespace txs::engine {
namespace {

using TileScratch = io::PyramidWriter::Scratch;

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
                     const std::string& path, Notices& notices, TileScratch& scratch) {
    scratch.owner.reset();
    const auto part =
        std::make_shared<const TiledRecipe::Part>(recipe.run(area, pieces, scratch.source));
    scratch.owner = part;
    const Picture result =
        pictureOf(recipe.device(), part->processed, part->source, scratch.result);
    return withMissingMarked(result, path, scratch.result, notices)
        .crop(area.moved(-part->window.x, -part->window.y));
}

} // namespace

TiledFrames::TiledFrames(const Job& job, FrameWork& work, device::Device& device,
                         std::function<bool()> cancelled)
    : job_(job), work_(work), device_(device), cancelled_(std::move(cancelled)),
      suitsJob_(!job.projection && !job.figure && !readsPreviousFrame(job) &&
                (!job.table || job.table->sum.method == SumMethod::Reduce)) {}

Picture TiledFrames::pictureAt(const Source& source, std::size_t frame) const {
    return windowedPicture(*source.file, frame, source.input.path, job_.read.maxPixels, cancelled_,
                           device_.options().timeline);
}

bool TiledFrames::takes(const Source& source) const {
    return suitsJob_ && suitsWindows(*source.file, job_.read.maxPixels) &&
           TiledRecipe::saves(pictureAt(source, 0), work_.recipe());
}

std::size_t
TiledFrames::run(const Source& source, std::size_t first,
                 const std::function<void(std::size_t index, FrameOutput)>& measured) const {
    const std::size_t count = job_.images ? source.file->info().frames : 1;
    std::unique_ptr<io::ImageWriter> writer;
    for (std::size_t index = first; index < first + count; ++index) {
        const Picture frame = pictureAt(source, index);
        const std::shared_ptr<const io::RegionSet> regions =
            selectedRegions(job_, frame, device_, work_.notices());
        const TiledRecipe recipe(frame, work_.recipe(),
                                 regions ? regions->regions : std::span<const Region>(),
                                 regions && regions->byPosition, work_.deviceFor(frame));
        if (job_.images) {
            append(recipe, source, regions.get(), writer);
        }
        if (job_.table) {
            measured(frame.index,
                     {regions, figuresInTiles(recipe, regions != nullptr, work_.columns())});
        }
    }
    if (writer) {
        writer->finish();
    }
    return count;
}

void TiledFrames::append(const TiledRecipe& recipe, const Source& source,
                         const io::RegionSet* regions,
                         std::unique_ptr<io::ImageWriter>& writer) const {
    const std::string path = outputPath(job_, source.input);
    const MaskValues values =
        job_.masks ? MaskValues::of(regions->regions, *job_.masks) : MaskValues{};
    const Size size = recipe.ground().frame;
    const ImageFormat format =
        job_.masks ? ImageFormat{size.width, size.height, 1, values.type} : recipe.output();
    const bool fits = std::cmp_less_equal(size.area(), job_.read.maxPixels);
    if (!writer) {
        const io::ImageInfo& info = source.file->info();
        const Metadata metadata = work_.metadataFor(source.input.path, info, path);
        if (!fits && !io::canBePyramid(path, metadata)) {
            throw FileError(path, fmt::format("{}x{} is over the limit of {} pixels in one piece; "
                                              "write .tif or .zarr, or raise --max-pixels",
                                              size.width, size.height, job_.read.maxPixels));
        }
        if (job_.images->folder) {
            makeFoldersFor(path);
        }
        io::FrameSource from = frameSourceOf(*source.file, job_.read);
        from.labels = job_.masks.has_value();
        writer = fits ? io::createImage(path, format, info.frames, metadata, from)
                      : std::make_unique<io::PyramidWriter>(path, format, info.frames, metadata,
                                                            from.labels);
    }
    const Tiling tiling = recipe.tiling({io::pyramidTileSide, io::pyramidTileSide});
    const TiledRegions tiled(job_.masks || recipe.usesRegions() ? recipe.regionPointers()
                                                                : std::vector<const Region*>(),
                             tiling);
    const auto make = [&](std::size_t tile, TileScratch& scratch) {
        if (cancelled_()) {
            throw Cancelled();
        }
        const RegionPieces pieces = tiled.piecesIn(tile);
        return job_.masks
                   ? maskTile(recipe, values, tiling.at(tile), pieces, scratch.result)
                   : resultTile(recipe, tiling.at(tile), pieces, path, work_.notices(), scratch);
    };
    if (auto* pyramid = dynamic_cast<io::PyramidWriter*>(writer.get())) {
        pyramid->append(tiling, make, device_.pool());
        return;
    }
    Image whole(format);
    makeInWaves<TileScratch>(
        device_.pool(), tiling.count(),
        [&](std::size_t tile, TileScratch& scratch) {
            copyPixels(make(tile, scratch), whole.view().crop(tiling.at(tile)));
            return tile;
        },
        [](std::span<std::size_t>) {});
    writer->append(whole.view());
}

} // namespace txs::engine
