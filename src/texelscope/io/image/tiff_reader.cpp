#include <tiff.h>

#include "io/image/decoder.hpp"
#include "io/image/orientation.hpp"
#include "io/image/tiff_layout.hpp"
#include "io/image/tiff_page.hpp"

namespace txs::io {
namespace {

class TiffFile final : public Decoder {
public:
    TiffFile(InputFile&& input, const ReadOptions& options)
        : Decoder(std::move(input), options), layout_(readTiffLayout(file())),
          maxPixels_(options.maxPixels) {
        const ImageFormat first = frameFormat(0);
        const auto upright = [&](std::size_t frame) {
            return uprightFormat(frameFormat(frame), options.orient ? storedOrientation(frame) : 1);
        };
        const ImageFormat firstUpright = upright(0);
        bool uniform = true;
        for (std::size_t frame = 1; frame < layout_.frames && !layout_.consecutive; ++frame) {
            uniform &= upright(frame) == firstUpright;
        }
        publish({first, layout_.frames, uniform, ".tif",
                 layout_.planes[0].photometric == PHOTOMETRIC_MINISWHITE},
                storedOrientation(0));
        if (!layout_.warning.empty()) {
            warnOnce(layout_.warning);
        }
    }

private:
    [[nodiscard]] const TiffDirectory& directoryOf(std::size_t plane) const {
        return layout_.planes[layout_.consecutive ? 0 : plane];
    }
    [[nodiscard]] TiffPage pageOf(std::size_t plane) const {
        return {directoryOf(plane), layout_.scientific, maxPixels_};
    }
    [[nodiscard]] int storedOrientation(std::size_t frame) const override {
        const int stated = directoryOf(frame * layout_.channels).orientation;
        return stated >= 1 && stated <= 8 ? stated : 1;
    }

    ImageFormat frameFormat(std::size_t frame) {
        const TiffPage page = pageOf(frame * layout_.channels);
        const auto channels = static_cast<std::size_t>(page.format.channels) * layout_.channels;
        ImageFormat format = checkedFormat(page.directory.width, page.directory.height, channels,
                                           page.format.type, maxPixels_);
        page.requireRoom(layout_.channels, file().size());
        format.dataChannels =
            page.format.dataChannels || layout_.channels > 1 || (layout_.ome && format.hasAlpha());
        return format;
    }

    void decode(std::size_t frame, Image& into) override {
        const ImageFormat format = frameFormat(frame);
        if (layout_.channels == 1) {
            decodePlane(frame, into);
            into.reset(format);
            return;
        }
        into.reset(format);
        const std::size_t first = frame * layout_.channels;
        const ImageFormat planeFormat = pageOf(first).format;
        const std::size_t bytes = planeFormat.pixelBytes();
        Image plane;
        for (std::size_t channel = 0; channel < layout_.channels; ++channel) {
            if (pageOf(first + channel).format != planeFormat) {
                failDamaged("the channels of a frame differ in size or type");
            }
            decodePlane(first + channel, plane);
            copyStrided(plane.view().data, bytes, into.view().data + channel * bytes,
                        format.pixelBytes(), bytes, planeFormat.bytes() / bytes);
        }
    }

    void decodePlane(std::size_t plane, Image& into) {
        const TiffPage page = pageOf(plane);
        if (!(layout_.consecutive ? readFromBlock(page, plane, into) : page.decode(file(), into))) {
            warnOnce(page.type.lossWarning());
        }
    }

    /// libtiff cannot reach a plane that has no directory.
    bool readFromBlock(const TiffPage& page, std::size_t plane, Image& into) {
        into.reset(page.format);
        const std::size_t count = page.format.bytes() / bytesPerSample(page.format.type);
        StoredType type = page.type;
        type.bigEndian = layout_.bigEndian;
        return readSamples(file(), page.directory.dataOffset + plane * count * type.bytes, type,
                           count, into.view().data);
    }

    TiffLayout layout_;
    std::uint64_t maxPixels_;
};

} // namespace

bool looksLikeTiff(std::string_view head) {
    using namespace std::string_view_literals;
    const std::string_view start = head.substr(0, 4);
    return start == "II*\0"sv || start == "MM\0*"sv || start == "II+\0"sv || start == "MM\0+"sv;
}

std::unique_ptr<ImageFile> openTiff(InputFile&& file, const ReadOptions& options) {
    return std::make_unique<TiffFile>(std::move(file), options);
}

} // namespace txs::io
