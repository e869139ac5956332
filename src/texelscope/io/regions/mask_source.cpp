#include "io/image/mask_image.hpp"
#include "io/paths.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/only_frame.hpp"
#include "io/regions/set_cache.hpp"

namespace txs::io {
namespace region_io {
namespace {

class MaskSource final : public RegionSource {
public:
    MaskSource(std::string path, RegionOptions options)
        : path_(std::move(path)), options_(std::move(options)) {
        if (!isRawMaskPath(path_)) {
            const std::unique_ptr<ImageFile> file = openImage(path_);
            requireOneFrame(*file);
            if (file->info().lossy) {
                notice("lossy compression has blurred this mask, so it is cut at half scale; for "
                       "exact pixels, save it as PNG");
            }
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
        Draft draft{.imageSize = size};
        draft.add(std::string(stemOf(path_)), FillRule::OpenCv)
            .parts.push_back(partOf(std::move(pixels)));
        return draft;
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

} // namespace
} // namespace region_io

std::unique_ptr<RegionSource> openMask(const std::string& path, const RegionOptions& options) {
    return region_io::blaming(
        path, [&] { return std::make_unique<region_io::MaskSource>(path, options); });
}

} // namespace txs::io
