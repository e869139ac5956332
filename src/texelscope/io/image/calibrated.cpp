#include "io/image/calibrated.hpp"

#include <cmath>
#include <utility>

namespace txs::io {
namespace {

class CalibratedFile final : public ImageFile {
public:
    explicit CalibratedFile(std::unique_ptr<ImageFile> file)
        : file_(std::move(file)), info_(file_->info()),
          calibration_(*std::exchange(info_.metadata.calibration, std::nullopt)) {
        info_.format.type = SampleType::F32;
    }

    [[nodiscard]] const ImageInfo& info() const override { return info_; }
    [[nodiscard]] Origin originOf(std::size_t frame) const override {
        return file_->originOf(frame);
    }

    void read(std::size_t frame, Image& into) override {
        file_->read(frame, into);
        calibrate(into, file_->findMissing(frame, into.view()));
    }

    MissingSamples readWindow(std::size_t frame, const Rect& area, Image& into) override {
        calibrate(into, file_->readWindow(frame, area, into));
        return {};
    }

    [[nodiscard]] FrameGrid gridOf(std::size_t frame) const override {
        const FrameGrid stored = file_->gridOf(frame);
        return {stored.format.retyped(SampleType::F32), stored.block};
    }

    MissingSamples findMissing(std::size_t /*frame*/, ImageView /*pixels*/) override { return {}; }

private:
    void calibrate(Image& image, const MissingSamples& missing) const {
        image = calibration_.suits(image.format().type)
                    ? calibration_.applied(image.view())
                    : Image::copyOf(image.view(), SampleType::F32);
        missing.paint(image.view(), NAN);
    }

    std::unique_ptr<ImageFile> file_;
    ImageInfo info_;
    Calibration calibration_;
};

} // namespace

std::unique_ptr<ImageFile> withCalibratedValues(std::unique_ptr<ImageFile> file) {
    const ImageInfo& info = file->info();
    if (!info.metadata.calibration || !info.metadata.calibration->suits(info.format.type)) {
        return file;
    }
    return std::make_unique<CalibratedFile>(std::move(file));
}

} // namespace txs::io
