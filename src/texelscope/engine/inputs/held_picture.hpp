#pragma once

#include <utility>

#include "io/image/image_file.hpp"

namespace txs::engine {

/// An image in memory, which stands for a file whose frames are all alike.
class HeldPicture final : public io::ImageFile {
public:
    HeldPicture(Image image, Metadata metadata, std::size_t frames = 1)
        : image_(std::move(image)), info_{.format = image_.format(), .frames = frames} {
        info_.metadata = std::move(metadata);
    }

    [[nodiscard]] const io::ImageInfo& info() const override { return info_; }
    void read(std::size_t /*frame*/, Image& into) override { into = Image::copyOf(image_.view()); }
    MissingSamples findMissing(std::size_t /*frame*/, ImageView /*pixels*/) override { return {}; }

private:
    Image image_;
    io::ImageInfo info_;
};

} // namespace txs::engine
