#pragma once

#include <memory>

#include "io/image/image_file.hpp"

namespace txs::engine {

/// An image in memory, which stands for a file whose frames are all alike. Copies share it.
class HeldPicture final : public io::ImageFile {
public:
    HeldPicture(Image image, Metadata metadata, std::size_t frames = 1)
        : image_(std::make_shared<Image>(std::move(image))), info_{.format = image_->format(),
                                                                   .frames = frames} {
        info_.metadata = std::move(metadata);
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }
    void read(std::size_t /*frame*/, Image& into) override { into = Image::copyOf(image_->view()); }
    MissingSamples findMissing(std::size_t /*frame*/, ImageView /*pixels*/) override { return {}; }

private:
    std::shared_ptr<const Image> image_;
    io::ImageInfo info_;
};

} // namespace txs::engine
