#include "io/image/mask_image.hpp"
#include "io/regions/frame_stack.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/stored_pixels.hpp"

namespace txs::io::region_io {
namespace {

Draft labelsOf(ImageFile& file, std::size_t frame) {
    Draft draft{.imageSize = file.info().format.size()};
    for (Label& label : readLabelFrame(file, frame, [&] { draft.charge(2); })) {
        Region& region = draft.add(std::move(label.name), FillRule::OpenCv);
        region.color = label.color;
        region.parts.push_back(partOf(std::move(label.pixels)));
    }
    return draft;
}

} // namespace

Draft readLabelImage(std::string_view bytes, const std::string& name) {
    return labelsOf(*openImageBytes(bytes, name), 0);
}

std::unique_ptr<RegionSource> openLabelImage(Content content, const std::string& path,
                                             const RegionOptions& options) {
    const auto bytes = std::make_shared<Content>(std::move(content));
    const std::shared_ptr<ImageFile> file = openImage(bytes->asFile(path), {.onDisk = false});
    if (file->info().frames > 1) {
        requireEqualFrames(*file);
        const auto read = [bytes, file](std::size_t frame) { return labelsOf(*file, frame); };
        return std::make_unique<FrameStack>(path, file->info().frames, read, options);
    }
    Draft draft = labelsOf(*file, 0);
    if (storageOf(bytes->all()) != nullptr) {
        draft.from.format = RegionFormat::LabelImage;
    }
    return openDraft(std::move(draft), path, options);
}

} // namespace txs::io::region_io
