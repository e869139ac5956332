#include "io/image/image_file.hpp"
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
            draft_ = draftOf(onlyFrameOf(*openImage(path_)));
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
    [[nodiscard]] Draft draftOf(const Image& image) const {
        Draft draft{.imageSize = image.format().size()};
        draft.add(std::string(stemOf(path_)), FillRule::OpenCv)
            .parts.push_back(partOf(SpanMask::fromImage(image.view())));
        return draft;
    }

    [[nodiscard]] Draft raw(const RegionTarget& target) const {
        if (!target.size) {
            throw Error("a mask with no header does not state its size; name an image with --like");
        }
        return draftOf(readRawMask(path_, *target.size));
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
