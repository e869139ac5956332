#include "io/image/mask_image.hpp"
#include "io/paths.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/frame_stack.hpp"
#include "io/regions/set_cache.hpp"

namespace txs::io {
namespace region_io {
namespace {

Draft maskDraft(const std::string& path, SpanMask pixels, Size size) {
    Draft draft{.imageSize = size};
    draft.add(std::string(stemOf(path)), FillRule::OpenCv)
        .parts.push_back(partOf(std::move(pixels)));
    return draft;
}

class MaskSource final : public RegionSource {
public:
    /// With no `file`, it is a raw mask.
    MaskSource(std::string path, RegionOptions options, ImageFile* file)
        : path_(std::move(path)), options_(std::move(options)) {
        if (file != nullptr) {
            draft_ = draftOf(readMaskFrame(*file, 0), file->info().format.size());
        }
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        return blaming(path_, [&] {
            return cache_.get({}, target.size, [&] {
                return fit(draft_ ? *draft_ : raw(target), target, options_);
            });
        });
    }

private:
    void notice(const std::string& text) const {
        if (options_.notice) {
            options_.notice(path_ + ": " + text);
        }
    }

    [[nodiscard]] Draft draftOf(SpanMask pixels, Size size) const {
        if (pixels.spans.empty()) {
            notice("the mask covers no pixel; it is its pixels that are not zero or transparent");
        } else if (pixels.complement(size).spans.empty()) {
            notice("the mask covers every pixel; only zero or transparent ones are outside");
        }
        return maskDraft(path_, std::move(pixels), size);
    }

    [[nodiscard]] Draft raw(const RegionTarget& target) const {
        if (!target.size) {
            throw Error("a mask with no header does not state its size; name an image with --like");
        }
        return draftOf(SpanMask::fromImage(readRawMask(path_, *target.size).view()), *target.size);
    }

    std::string path_;
    RegionOptions options_;
    std::optional<Draft> draft_;
    SetCache cache_;
};

std::unique_ptr<RegionSource> openMaskImage(const std::string& path, const RegionOptions& options) {
    const std::shared_ptr<ImageFile> file =
        isRawMaskPath(path) ? nullptr : openImage(path, {.inWindows = true});
    if (file && file->info().lossy && options.notice) {
        options.notice(path + ": lossy compression has blurred this mask, so it is cut at half "
                              "scale; for exact pixels, save it as PNG");
    }
    if (!file || file->info().frames == 1) {
        return std::make_unique<MaskSource>(path, options, file.get());
    }
    requireEqualFrames(*file);
    const auto read = [path, file](std::size_t frame) {
        return maskDraft(path, readMaskFrame(*file, frame), file->info().format.size());
    };
    return std::make_unique<FrameStack>(path, file->info().frames, read, options);
}

} // namespace
} // namespace region_io

std::unique_ptr<RegionSource> openMask(const std::string& path, const RegionOptions& options) {
    return region_io::blaming(path, [&] { return region_io::openMaskImage(path, options); });
}

} // namespace txs::io
