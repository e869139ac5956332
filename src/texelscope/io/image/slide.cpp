#include "io/image/slide.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_dialects/dialect.hpp"
#include "io/module.hpp"

namespace txs::io {
namespace {

/// OpenSlide resamples a level from wherever a read starts, so reads always start on this grid.
constexpr int slideBlockSide = 512;

const SlideModule& slideModule() try {
    static const auto* const module =
        static_cast<const SlideModule*>(loadModule("slide", "OpenSlide's library"));
    return *module;
} catch (const Error& error) {
    throw BadImage(error.what());
}

class SlideFile final : public Decoder {
public:
    SlideFile(InputFile&& input, const ReadOptions& options)
        : Decoder(std::move(input), options), level_(options.level) {
        if (!options.onDisk || fileStatus(file().name()).kind != FileKind::File) {
            throw BadImage("such a slide is read only from a folder; unpack or save it first");
        }
        slide_ = slideModule().open(file().name());
        if (!slide_) {
            throw BadImage("OpenSlide does not know this slide; export it as OME-TIFF");
        }
        requireSound("");
        if (slideModule().wouldGarble(file().name())) {
            throw BadImage("OpenSlide 3 misreads such tiles with this libtiff; install a release's "
                           "wheel or archive, or OpenSlide 4");
        }
        const auto sizes = slide_->levels();
        requireLevel(level_, sizes.size());
        ImageInfo info{.extension = ".tif", .lossy = true};
        for (const auto& [width, height] : sizes) {
            const bool chosen = info.levels.size() == level_;
            const ImageFormat format =
                checkedFormat(static_cast<std::uint64_t>(width), static_cast<std::uint64_t>(height),
                              3, SampleType::U8, chosen ? frameLimit(options) : UINT64_MAX);
            info.format = chosen ? format : info.format;
            info.levels.push_back(format.size());
        }
        readScale(info);
        info.levels.resize(sizes.size() > 1 ? sizes.size() : 0);
        const std::string color = slide_->property("openslide.background-color");
        std::from_chars(color.data(), color.data() + color.size(), background_, 16);
        publish(info);
    }

private:
    void requireSound(const std::string& place) const {
        if (const std::string error = slide_->error(); !error.empty()) {
            failDamaged(place + printableExcerpt(error));
        }
    }

    void readScale(ImageInfo& info) try {
        const std::optional<double> x = statedSize(slide_->property("openslide.mpp-x"));
        const std::optional<double> y = statedSize(slide_->property("openslide.mpp-y"));
        info.metadata.pixelSize = x && y ? checkedPixelSize(*x, *y, "um") : std::nullopt;
        scaleToLevel(info.metadata, info.levels.front(), info.format.size());
    } catch (const Error& nonsense) {
        warnOnce(fmt::format("its scale is ignored: {}", printableExcerpt(nonsense.what())));
    }

    [[nodiscard]] FrameGrid storedGrid(std::size_t /*frame*/) const override {
        return {storedFormat(), {slideBlockSide, slideBlockSide}};
    }

    void decode(std::size_t frame, Image& into) override {
        decodeBlocks(frame, Rect::of(storedFormat().size()), into);
    }

    void decodeBlocks(std::size_t /*frame*/, const Rect& area, Image& into) override {
        into.reset(storedFormat().resized(area.size()));
        std::vector<std::uint32_t> packed(std::size_t{slideBlockSide} * slideBlockSide);
        for (int y = area.y; y < area.bottom(); y += slideBlockSide) {
            for (int x = area.x; x < area.right(); x += slideBlockSide) {
                const Rect block = intersect({x, y, slideBlockSide, slideBlockSide}, area);
                slide_->read(level_, block, packed.data());
                requireSound(fmt::format("at x {} and y {}: ", x, y));
                layOverBackground(packed.data(), into.view().crop(block.moved(-area.x, -area.y)));
            }
        }
    }

    /// What was not scanned is transparent.
    void layOverBackground(const std::uint32_t* packed, MutableImageView into) const {
        for (int y = 0; y < into.format.height; ++y) {
            auto* sample = into.row<std::uint8_t>(y);
            for (int x = 0; x < into.format.width; ++x, ++packed) {
                const std::uint32_t clear = 255 - (*packed >> 24U);
                for (const unsigned shift : {16U, 8U, 0U}) {
                    *sample++ = static_cast<std::uint8_t>(
                        (*packed >> shift & 255U) +
                        ((background_ >> shift & 255U) * clear + 127) / 255);
                }
            }
        }
    }

    std::size_t level_;
    std::unique_ptr<SlideReader> slide_;
    std::uint32_t background_ = 0xffffff;
};

} // namespace

std::unique_ptr<ImageFile> openSlide(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<SlideFile>(std::move(file), options);
}

} // namespace txs::io
