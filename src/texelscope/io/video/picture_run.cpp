#include "io/video/picture_run.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/bytes.hpp"

namespace txs::io {
namespace {

constexpr std::size_t unended = std::string_view::npos;

struct PictureBytes {
    std::size_t start = 0;
    std::size_t end = unended;
    /// How many of the pictures after it are its own previews, depth or gain maps.
    std::size_t attachments = 0;
    bool fromCamera = false;
};

PictureBytes pngAt(std::string_view bytes, std::size_t start) {
    for (std::size_t at = start + 8; at + 12 <= bytes.size();) {
        const bool last = bytes.substr(at + 4, 4) == "IEND";
        at += 12 + loadUnsigned(&bytes[at], 4, std::endian::big);
        if (last && at <= bytes.size()) {
            return {start, at};
        }
    }
    return {start};
}

/// From the index of the Multi-Picture Format, which is laid out as a TIFF is.
std::size_t attachmentsIn(std::string_view index) try {
    const std::endian order = index.starts_with("II") ? std::endian::little : std::endian::big;
    const std::uint64_t list = headerField(index, 4, 4, order);
    constexpr std::uint64_t numberOfImages = 0xB001;
    for (std::uint64_t entry = headerField(index, list, 2, order); entry-- > 0;) {
        if (headerField(index, list + 2 + 12 * entry, 2, order) == numberOfImages) {
            return std::max<std::size_t>(headerField(index, list + 10 + 12 * entry, 4, order), 1) -
                   1;
        }
    }
    return 0;
} catch (const BadImage&) {
    return 0;
}

PictureBytes jpegAt(std::string_view bytes, std::size_t start) {
    PictureBytes picture{start};
    for (std::size_t at = start + 2; (at = bytes.find('\xFF', at)) < bytes.size() - 1;) {
        const auto marker = static_cast<std::uint8_t>(bytes[at + 1]);
        if (marker == 0xD9) {
            picture.end = at + 2;
            break;
        }
        // Coded samples, restarts and filling have no length.
        if (marker < 0xC0 || marker == 0xFF || marker >> 3 == 0xD0 >> 3 || at + 4 > bytes.size()) {
            ++at;
            continue;
        }
        const std::size_t length = loadUnsigned(&bytes[at + 2], 2, std::endian::big);
        if (const std::string_view part = bytes.substr(at + 4, length);
            marker == 0xE2 && part.starts_with(std::string_view("MPF\0", 4))) {
            picture.attachments = attachmentsIn(part.substr(4));
        }
        picture.fromCamera = picture.fromCamera || bytes.substr(at + 4, 4) == "Exif";
        at += 2 + length;
    }
    return picture;
}

struct PictureList {
    std::vector<PictureBytes> whole{};
    /// What follows them is no whole picture.
    bool breaksOff = false;
};

PictureList picturesIn(std::string_view bytes) {
    const auto startsPicture = [&](std::size_t at, std::string_view signature) {
        return signature.starts_with(bytes.substr(at, signature.size()));
    };
    PictureList list;
    std::size_t attachments = 0;
    for (std::size_t at = 0; (at = bytes.find_first_not_of('\0', at)) != unended;) {
        const bool png = startsPicture(at, "\x89PNG");
        if (!png && !startsPicture(at, "\xFF\xD8\xFF")) {
            // A camera may put anything after a single photograph.
            list.breaksOff = list.whole.size() > 1;
            break;
        }
        const PictureBytes picture = png ? pngAt(bytes, at) : jpegAt(bytes, at);
        if (picture.end == unended) {
            list.breaksOff = attachments == 0;
            break;
        }
        if (attachments > 0 && !png) {
            --attachments;
        } else {
            list.whole.push_back(picture);
            attachments = picture.attachments;
        }
        at = picture.end;
    }
    // Before that format, cameras put a bare preview after the photograph.
    if (list.whole.size() == 2 && list.whole[0].fromCamera && !list.whole[1].fromCamera &&
        list.whole[1].end - list.whole[1].start < list.whole[0].end / 4) {
        return {{list.whole[0]}};
    }
    return list;
}

class PictureRun final : public Decoder {
public:
    PictureRun(InputFile&& input, PictureList list, const ReadOptions& options)
        : Decoder(std::move(input), options),
          pictures_(std::move(list.whole)), options_{.orient = options.orient,
                                                     .maxPixels = options.maxPixels} {
        const ImageInfo first = open(0)->info();
        ImageInfo info{.format = first.format, .extension = ".tif", .cutShort = list.breaksOff};
        for (std::size_t frame = 0; frame < pictures_.size(); ++frame) {
            try {
                const ImageInfo each = open(frame)->info();
                if (each.format != first.format) {
                    others_[frame] = each.format;
                }
                info.lossy = info.lossy || each.lossy;
            } catch (const FileError&) {
                continue; // Whoever reads that frame is told.
            }
        }
        info.uniform = others_.empty();
        info.frames = pictures_.size() + (list.breaksOff ? 1 : 0);
        publish(info);
    }

private:
    std::unique_ptr<ImageFile> open(std::size_t frame) {
        const PictureBytes& picture = pictures_[frame];
        const std::string name = fmt::format("{}: frame {}", file().name(), frame);
        return openImage(file().part(name, picture.start, picture.end - picture.start), options_);
    }

    void decode(std::size_t frame, Image& into) override {
        if (frame >= pictures_.size()) {
            throw BadImage(fmt::format("its pictures are cut short or damaged at frame {}; copy or "
                                       "export them again",
                                       frame));
        }
        open(frame)->read(0, into);
    }

    [[nodiscard]] FrameGrid storedGrid(std::size_t frame) const override {
        const ImageFormat& format = others_.contains(frame) ? others_.at(frame) : storedFormat();
        return {format, format.size()};
    }

    std::vector<PictureBytes> pictures_;
    ReadOptions options_;
    /// Of the frames that differ from the first.
    std::map<std::size_t, ImageFormat> others_;
};

} // namespace

std::unique_ptr<ImageFile> openPictureRun(const FileFormat& format, InputFile&& file,
                                          const ReadOptions& options) {
    if (format.name == "PNG" || format.name == "JPEG") {
        PictureList list = file.head().size() == file.size() ? picturesIn(file.head())
                                                             : picturesIn(readFile(file));
        if (list.whole.size() > (list.breaksOff ? 0 : 1)) {
            return std::make_unique<PictureRun>(std::move(file), std::move(list), options);
        }
    }
    return format.open(std::move(file), options);
}

} // namespace txs::io
