#include "io/image/mask_image.hpp"
#include "io/regions/only_frame.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/stored_pixels.hpp"

namespace txs::io::region_io {

Draft readLabelImage(std::string_view bytes, const std::string& name) {
    const OpenImage open = [&](const ReadOptions& options) {
        return openImageBytes(bytes, name, options);
    };
    const std::unique_ptr<ImageFile> file = open({});
    requireOneFrame(*file);
    Draft draft{
        .imageSize = file->info().format.size(),
    };
    if (storageOf(bytes) != nullptr) {
        draft.from.format = RegionFormat::LabelImage;
    }
    for (Label& label : readLabelFrame(*file, open, 0, [&] { draft.charge(2); })) {
        Region& region = draft.add(std::move(label.name), FillRule::OpenCv);
        region.color = label.color;
        region.parts.push_back(partOf(std::move(label.pixels)));
    }
    return draft;
}

} // namespace txs::io::region_io
