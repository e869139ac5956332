#include "engine/picture/picture.hpp"

#include <cmath>

namespace txs::engine {

Picture pictureOfFrame(const io::ImageFile& file, std::size_t frame, std::string path,
                       ImageView pixels) {
    const io::ImageFile::Origin origin = file.originOf(frame);
    // Borrowed, since a video's holds the time of each frame.
    return {std::move(path), {std::shared_ptr<void>(), &origin.file.info()}, origin.frame, pixels};
}

Picture Picture::of(ImageView pixels, std::string name) {
    return {std::move(name), std::make_shared<io::ImageInfo>(io::ImageInfo{pixels.format}), 0,
            pixels};
}

measures::Place Picture::place() const {
    const io::ImageInfo::SeriesPlace series = info().seriesOf(index);
    return measures::Place::of(series.metadata, series.frame, series.frames);
}

Picture Picture::withPixelSize(const std::optional<PixelSize>& given) const {
    Picture scaled = *this;
    if (given) {
        auto corrected = std::make_shared<io::ImageInfo>(info());
        corrected->metadata.correctPixelSize(*given);
        for (Series& series : corrected->series) {
            series.metadata.correctPixelSize(*given);
        }
        scaled.fileInfo = std::move(corrected);
    }
    return scaled;
}

ImageView Picture::withNanForMissing(Image& scratch) const {
    if (missing.empty()) {
        return pixels;
    }
    scratch = withNan(pixels, missing);
    return scratch.view();
}

Image withNan(ImageView pixels, const MissingSamples& missing) {
    const bool fitsFloat =
        bytesPerSample(pixels.format.type) < 4 || isKernelType(pixels.format.type);
    Image floats = Image::copyOf(pixels, fitsFloat ? SampleType::F32 : SampleType::F64);
    missing.paint(floats.view(), NAN);
    return floats;
}

Picture readPicture(io::ImageFile& file, std::size_t frame, std::string path, Image& buffer,
                    Timeline* timeline) {
    {
        const CpuStage stage(timeline, StageKind::Decode, file.info().format.bytes());
        file.read(frame, buffer);
    }
    Picture picture = pictureOfFrame(file, frame, std::move(path), buffer.view());
    picture.missing = file.findMissing(frame, buffer.view());
    return picture;
}

Picture unreadPicture(const io::ImageFile& file, std::size_t frame, std::string path,
                      Image& buffer) {
    buffer.reset(file.info().format);
    return pictureOfFrame(file, frame, std::move(path), buffer.view());
}

} // namespace txs::engine
