#include <algorithm>

#include <tiff.h>

#include "io/image/format.hpp"
#include "io/image/orientation.hpp"
#include "io/image/tiff.hpp"
#include "io/image/tiff_frames.hpp"
#include "io/image/tiff_meaning.hpp"
#include "io/image/tiff_side_files.hpp"

namespace txs::io {
namespace {

class TiffFile final : public Decoder {
public:
    TiffFile(InputFile&& input, const ReadOptions& options)
        : Decoder(std::move(input), options), layout_(readTiffLayout(file(), options)),
          frames_(file(), layout_, options, [this](const std::string& cause) { warnOnce(cause); }) {
        if (options.nodata.fromFile && options.onDisk) {
            maskFile_ = readSideFiles(file().name(), options, layout_);
        }
        const TiffSeries& first = layout_.series[0];
        const TiffDirectory& page = first.pages[0];
        ImageInfo info{.format = frames_.format(first, 0), .frames = 0, .extension = ".tif"};
        info.mapExtent = mapExtentOf(first.metadata.georeference, info.format.size());
        info.marksMissing = maskFile_ != nullptr;
        info.lossy = page.compression == COMPRESSION_JPEG || page.compression == COMPRESSION_OJPEG;
        info.levels = layout_.levels;
        info.firstPaletteColor =
            TiffPage(page, first.storedPalette, frameLimit(options)).firstPaletteColor(file());
        for (const TiffSeries& series : layout_.series) {
            describe(series, options.orient, info);
        }
        info.metadata = sharedMetadata(info.series);
        if (info.series.size() == 1) {
            info.metadata = std::move(info.series[0].metadata);
            info.series.clear();
        }
        info.frames = layout_.readElsewhere ? 0 : info.frames;
        publish(info, storedOrientation(0));
        for (const std::string& notice : layout_.notices) {
            warnOnce(notice);
        }
    }

private:
    struct Place {
        const TiffSeries& series;
        std::size_t frame;

        [[nodiscard]] const TiffDirectory& page() const {
            return series.directoryOf(series.scattered() ? 0 : series.position(frame));
        }
        [[nodiscard]] int orientation() const {
            return page().orientation >= 1 && page().orientation <= 8 ? page().orientation : 1;
        }
    };

    [[nodiscard]] Place placeOf(std::size_t frame) const {
        const auto start = std::upper_bound(starts_.begin(), starts_.end(), frame) - 1;
        return {layout_.series[static_cast<std::size_t>(start - starts_.begin())], frame - *start};
    }

    void describe(const TiffSeries& series, bool orient, ImageInfo& info) {
        const auto turn = [&](const Place& place) { return orient ? place.orientation() : 1; };
        const ImageFormat upright = uprightFormat(info.format, turn({layout_.series[0], 0}));
        const bool alike = series.blockStep > 0 || series.scattered();
        for (std::size_t frame = 0; frame < (alike ? 1 : series.frames()); ++frame) {
            info.uniform &=
                uprightFormat(frames_.format(series, frame), turn({series, frame})) == upright;
        }
        Metadata metadata = series.metadata.fittedTo(
            static_cast<std::size_t>(frames_.format(series, 0).channels), series.frames());
        if (metadata.pixelSize && turn({series, 0}) >= 5) {
            std::swap(metadata.pixelSize->x, metadata.pixelSize->y);
        }
        info.marksMissing |=
            std::any_of(series.pages.begin(), series.pages.end(),
                        [](const TiffDirectory& page) { return page.nodata || page.mask; });
        starts_.push_back(info.frames);
        info.series.push_back({info.frames, std::move(metadata)});
        info.frames += series.frames();
    }

    [[nodiscard]] int storedOrientation(std::size_t frame) const override {
        return placeOf(frame).orientation();
    }

    void decode(std::size_t frame, Image& into) override {
        const Place place = placeOf(frame);
        frames_.decode(place.series, place.frame, std::nullopt, into);
    }

    [[nodiscard]] FrameGrid storedGrid(std::size_t frame) const override {
        const Place place = placeOf(frame);
        return frames_.grid(place.series, place.frame);
    }

    void decodeBlocks(std::size_t frame, const Rect& area, Image& into) override {
        const Place place = placeOf(frame);
        frames_.decode(place.series, place.frame, area, into);
    }

    /// GDAL's value is a stored one: an index in a palette, and not yet scaled under 8 bits.
    MissingMarks missingMarks(std::size_t frame, const Rect& area) override {
        const Place place = placeOf(frame);
        const TiffDirectory& page = place.page();
        MissingMarks marks{page.nodata};
        if (page.nodata && page.bits < 8 && *page.nodata >= 0 && *page.nodata < 1U << page.bits) {
            marks.value = Number(scaledToByte(static_cast<std::uint32_t>(*page.nodata), page.bits));
        }
        if (page.nodata && page.photometric == PHOTOMETRIC_PALETTE && !place.series.storedPalette &&
            page.samples == 1) {
            marks.planes.push_back({frames_.decodeStored(page, area), *marks.value});
            marks.value.reset();
        }
        if (page.mask && place.series.channels() == 1 && !place.series.scattered()) {
            marks.planes.push_back({frames_.decodeStored(*page.mask, area), 0});
        }
        if (maskFile_) {
            marks.planes.push_back({readSideMask(*maskFile_, storedGrid(frame).format, area), 0});
        }
        return marks;
    }

    TiffLayout layout_;
    TiffFrames frames_;
    std::unique_ptr<ImageFile> maskFile_;
    /// The number of each series' first frame.
    std::vector<std::size_t> starts_;
};

std::unique_ptr<ImageFile> openTiff(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<TiffFile>(std::move(file), options);
}

} // namespace

bool looksLikeTiff(std::string_view head) {
    using namespace std::string_view_literals;
    const std::string_view start = head.substr(0, 4);
    return start == "II*\0"sv || start == "MM\0*"sv || start == "II+\0"sv || start == "MM\0+"sv;
}

FileFormat tiffFormat() {
    return {.name = "TIFF",
            .extensions = ".tif .tiff .btf .tf8 .stk .svs",
            .recognises = looksLikeTiff,
            .open = openTiff,
            .encodings = {{.extensions = ".tif .tiff .btf .tf8",
                           .encode = encodeTiffFrame,
                           .sampleTypes = everyStoredType,
                           .stacks = true,
                           .keepsMetadata = true}}};
}

} // namespace txs::io
