// ImageJ takes the planes of a hyperstack to lie in one block, but libtiff puts a directory after
// each. So this writes ImageJ's layout: the first directory, all the pixels, then the rest.
#include <vector>

#include "core/arithmetic.hpp"
#include "io/image/samples.hpp"
#include "io/image/tiff.hpp"
#include "io/image/tiff_meaning.hpp"
#include "io/image/tiff_output.hpp"

namespace txs::io {
namespace {

class TiffPlan {
public:
    TiffPlan(const ImageFormat& format, std::size_t frames, const Metadata& metadata)
        : form_(format, metadata),
          planes_(frames * static_cast<std::size_t>(format.channels / form_.page().channels)) {
        ImageFormat seenByImageJ = format;
        seenByImageJ.dataChannels = form_.hasChannelPages();
        described_ = imageJEntries(seenByImageJ, frames, metadata);
        addMeaningEntries(form_.page(), metadata, described_);
        measure(4);
        if (directoryOffset(planes_) > UINT32_MAX) {
            measure(8);
        }
    }

    void putStart(ByteSink& out) const {
        out.put(tiffHeader(directoryOffset(0), wordBytes_) + directory(0));
    }

    void putEnd(ByteSink& out) const {
        out.put(std::string(directoryOffset(1) - planeOffset(planes_), '\0'));
        for (std::size_t plane = 1; plane < planes_; ++plane) {
            out.put(directory(plane));
        }
    }

private:
    void measure(std::size_t wordBytes) {
        wordBytes_ = wordBytes;
        firstDirectoryBytes_ = directory(0).size();
        laterDirectoryBytes_ = directory(1).size();
    }

    [[nodiscard]] std::uint64_t planeOffset(std::size_t plane) const {
        return 2 * wordBytes_ + firstDirectoryBytes_ + plane * form_.page().bytes();
    }
    [[nodiscard]] std::uint64_t directoryOffset(std::size_t plane) const {
        const std::uint64_t afterPixels = divideRoundingUp(planeOffset(planes_), 2) * 2;
        return plane == 0 ? 2 * wordBytes_ : afterPixels + (plane - 1) * laterDirectoryBytes_;
    }

    [[nodiscard]] std::string directory(std::size_t plane) const {
        const ImageFormat& page = form_.page();
        const TIFFDataType word = wordBytes_ == 8 ? TIFF_LONG8 : TIFF_LONG;
        std::vector<TiffEntry> tags = form_.tags(page.size());
        tags.insert(tags.end(),
                    {TiffEntry::wholes(TIFFTAG_COMPRESSION, TIFF_SHORT, {COMPRESSION_NONE}),
                     TiffEntry::wholes(TIFFTAG_STRIPOFFSETS, word, {planeOffset(plane)}),
                     TiffEntry::wholes(TIFFTAG_ROWSPERSTRIP, TIFF_LONG,
                                       {static_cast<std::uint64_t>(page.height)}),
                     TiffEntry::wholes(TIFFTAG_STRIPBYTECOUNTS, word, {page.bytes()})});
        if (plane == 0) {
            tags.insert(tags.end(), described_.begin(), described_.end());
        }
        return tiffDirectory(std::move(tags), directoryOffset(plane),
                             plane + 1 < planes_ ? directoryOffset(plane + 1) : 0, wordBytes_);
    }

    TiffPageForm form_;
    std::size_t planes_;
    std::vector<TiffEntry> described_;
    std::size_t wordBytes_ = 4;
    std::size_t firstDirectoryBytes_ = 0;
    std::size_t laterDirectoryBytes_ = 0;
};

void putChannelPlanes(ImageView frame, ByteSink& out) {
    const std::size_t bytes = bytesPerSample(frame.format.type);
    const auto width = static_cast<std::size_t>(frame.format.width);
    std::string row(width * bytes, '\0');
    for (std::size_t offset = 0; offset < frame.format.pixelBytes(); offset += bytes) {
        for (int y = 0; y < frame.format.height; ++y) {
            copyStrided(frame.row(y) + offset, frame.format.pixelBytes(), row.data(), bytes, bytes,
                        width);
            out.put(row);
        }
    }
}

} // namespace

void encodeTiffFrame(ImageView frame, FramePlace place, ByteSink& out) {
    const auto plan = [&] { return TiffPlan(frame.format, place.count, place.described()); };
    if (place.index == 0) {
        plan().putStart(out);
    }
    if (TiffPageForm(frame.format, place.described()).hasChannelPages()) {
        putChannelPlanes(frame, out);
    } else {
        out.putRows(frame);
    }
    if (place.index + 1 == place.count) {
        plan().putEnd(out);
    }
}

} // namespace txs::io
