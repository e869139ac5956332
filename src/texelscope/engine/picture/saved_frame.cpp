#include "engine/picture/saved_frame.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/span_algebra.hpp"
#include "io/image/format.hpp"
#include "io/image/pyramid/pyramid_writer.hpp"
#include "io/video/video_writer.hpp"

namespace txs::engine {
namespace {

bool anyOtherHas(double value, ImageView result, const MissingSamples& missing) {
    const MissingSamples alike = MissingSamples::equalTo(result, value);
    for (std::size_t c = 0; c < alike.channels.size(); ++c) {
        if (!(missing.empty() ? alike.channels[c] : without(alike.channels[c], missing.channels[c]))
                 .spans.empty()) {
            return true;
        }
    }
    return false;
}

} // namespace

Metadata metadataToSave(const std::string& input, const io::ImageInfo& info,
                        const std::string& output, Notices& notices) {
    Metadata metadata = info.metadata;
    const io::Encoding* encoding = io::encodingFor(output);
    const bool zarr = io::isZarrPath(output);
    if (encoding != nullptr ? info.frames > 1 && !encoding->stacks
                            : !zarr && !io::writesVideo(output)) {
        return metadata; // The output is refused, so nothing is lost.
    }
    if (!io::keepsMetadata(output)) {
        // A video keeps the times, and one frame has none to lose.
        const bool timed = info.frames > 1 && (metadata.depth > 0 || metadata.meanInterval());
        if (!zarr &&
            (metadata.pixelSize || (io::writesVideo(output) ? metadata.depth > 1 : timed))) {
            notices.once(input, "its axes and scale are not in the output, as only a TIFF holds "
                                "them; to keep them, write .tif");
        }
        if (metadata.georeference || metadata.calibration || metadata.inverted) {
            notices.once(input,
                         fmt::format("its {} is not in the output, as only a TIFF holds it; to "
                                     "keep it, write .tif",
                                     metadata.georeference  ? "georeference"
                                     : metadata.calibration ? "calibration"
                                                            : "min-is-white polarity"));
        }
    } else if (!info.series.empty()) {
        notices.once(input, "its series are written as one run of frames, with no axes or times");
    }
    if (info.marksMissing && isFloating(info.format.type)) {
        metadata.nodata = NAN;
    }
    return metadata;
}

io::FrameSource frameSourceOf(const io::ImageFile& file, const io::ReadOptions& options) {
    const io::ImageFile::Origin first = file.originOf(0);
    return {&first.file, first.frame, file.originOf(file.info().frames - 1).frame, options.warn,
            options.threads};
}

bool needsMaskPages(const io::ImageInfo& info, SampleType type, const std::string& output) {
    const std::optional<Number>& value = info.metadata.nodata;
    // Floats have become NaN. A value that no sample of the input can have marks nothing.
    const bool noValue = !value || isFloating(info.format.type) ||
                         (holdsValue(info.format.type, *value) && !holdsValue(type, *value));
    return info.marksMissing && !isFloating(type) && noValue &&
           io::canBeOmeTiff(output, type, info.metadata);
}

bool usesNodataValue(ImageView result, const MissingSamples& missing, const io::ImageInfo& info,
                     const std::string& output) {
    const SampleType type = result.format.type;
    const std::optional<Number>& value = info.metadata.nodata;
    return value && !isFloating(type) && holdsValue(type, *value) &&
           io::canBeOmeTiff(output, type, info.metadata) && anyOtherHas(*value, result, missing);
}

ImageView withMissingMarked(ImageView result, const MissingSamples& missing, const Picture& source,
                            bool filtered, const std::string& output, Image& scratch,
                            Notices& notices) {
    const SampleType type = result.format.type;
    const std::optional<Number> value =
        isFloating(type) ? Number(NAN) : source.info().metadata.nodata;
    const bool markable = value && holdsValue(type, *value);
    if (!isFloating(type) && !needsMaskPages(source.info(), type, output)) {
        const bool tagged = markable && io::keepsMetadata(output);
        const bool maskable = filtered && io::canBeOmeTiff(output, type, source.info().metadata);
        if (tagged && !maskable && anyOtherHas(*value, result, missing)) {
            notices.once(
                source.path,
                fmt::format("some results are {}, its nodata value, and so will be read as "
                            "missing; to write no such value, give --nodata none",
                            *value));
        } else if (!tagged && !missing.empty()) {
            notices.once(source.path,
                         markable
                             ? fmt::format("the output cannot say that samples of {0} are "
                                           "missing; write .tif, or read it with --nodata {0}",
                                           *value)
                             : "the output does not mark its missing pixels; write .tif, and if "
                               "need be name a value for them with --nodata");
        }
    }
    if (missing.empty() || !markable) {
        return result;
    }
    if (result.data != scratch.view().data) {
        scratch.reset(result.format);
        copyPixels(result, scratch.view());
    }
    missing.paint(scratch.view(), *value);
    return scratch.view();
}

} // namespace txs::engine
