#include "engine/batch/tiled_frames.hpp"

#include "core/error.hpp"
#include "engine/batch/outputs.hpp"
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
                         std::function<bool()> cancelled, StartImage startImage)
    : job_(job), work_(work), device_(device), cancelled_(std::move(cancelled)),
      startImage_(std::move(startImage)),
      suitsJob_(!job.figure && (!job.table || job.table->sum.method == SumMethod::Reduce)) {}

Picture TiledFrames::pictureAt(const Source& source, std::size_t frame) const {
    return windowedPicture(*source.file, frame, source.input.path, job_.read.maxPixels, cancelled_,
                           device_.options().timeline);
}

bool TiledFrames::takes(const Source& source) const {
    return suitsJob_ && suitsWindows(*source.file, job_.read.maxPixels) &&
           TiledRecipe::saves(pictureAt(source, 0), work_.recipe());
}

std::size_t
TiledFrames::run(const Source& source, std::size_t first, PreviousFrames& previous,
                 const std::function<void(std::size_t index, FrameOutput)>& measured) const {
    const std::size_t count = job_.images ? source.file->info().frames : 1;
    std::unique_ptr<io::ImageWriter> writer;
    for (std::size_t index = first; index < first + count; ++index) {
        Picture frame = pictureAt(source, index);
        previous.attach(frame, *source.file, index, source.input, source.looksBack);
        const std::shared_ptr<const io::RegionSet> regions =
            selectedRegions(job_, frame, device_, work_.notices());
        const TiledRecipe recipe(frame, work_.recipe(),
                                 regions ? regions->regions : std::span<const Region>(),
                                 regions && regions->byPosition, work_.deviceFor(frame));
        if (job_.images) {
            append(recipe, source, regions.get(), writer);
        }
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

void TiledFrames::append(const TiledRecipe& recipe, const Source& source,
                         const io::RegionSet* regions,
                         std::unique_ptr<io::ImageWriter>& writer) const {
    const std::string path = outputPath(job_, source.input);
    const MaskValues values =
        job_.masks ? MaskValues::of(regions->regions, *job_.masks) : MaskValues{};
    const Size size = recipe.ground().frame;
    const ImageFormat format =
        job_.masks ? ImageFormat{size.width, size.height, 1, values.type} : recipe.output();
    if (!writer) {
        writer = startImage_(source, format);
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
    io::appendTiles(*writer, format, tiling, make, device_.pool());
}

} // namespace txs::engine
