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
        const MissingSamples missing = file_->findMissing(frame, into.view());
        into = calibration_.suits(into.format().type) ? calibration_.applied(into.view())
                                                      : Image::copyOf(into.view(), SampleType::F32);
        missing.paint(into.view(), NAN);
    }

    MissingSamples findMissing(std::size_t /*frame*/, ImageView /*pixels*/) override { return {}; }

private:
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
