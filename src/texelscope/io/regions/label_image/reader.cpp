#include "io/image/mask_image.hpp"
#include "io/regions/frame_stack.hpp"
#include "io/regions/label_image/label_image.hpp"
#include "io/regions/label_image/stored_pixels.hpp"
#include "io/regions/reading.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

Draft labelsOf(ImageFile& file, std::size_t frame) {
    Draft draft{.imageSize = file.info().format.size()};
    for (Label& label : readLabelFrame(file, frame, [&] { draft.charge(2); })) {
        Region& region = draft.add(std::move(label.name), FillRule::OpenCv);
        region.color = label.color;
        region.identity.number = wholeId(region.name).value_or(0);
        region.parts.push_back(partOf(std::move(label.pixels)));
    }
    return draft;
}

/// Binary content, or one of the image formats that start as text.
bool isLabelImage(RegionFile& file) {
    const std::string start = file.content.start();
    const bool netpbm = start.size() > 2 && start[0] == 'P' &&
                        trimmed(std::string_view(start).substr(2, 1)).empty() &&
                        std::string_view("1234567fF").find(start[1]) != std::string_view::npos;
    const bool binary = start.find('\0') != std::string::npos && !isUtf16(start);
    return (netpbm || binary || start.starts_with("#?R")) &&
           (looksLikeImage(start) || hasImageExtension(file.path));
}

std::unique_ptr<RegionSource> labelSource(const std::shared_ptr<ImageFile>& file,
                                          const std::string& path, const RegionOptions& options,
                                          const std::shared_ptr<Content>& bytes) {
    if (file->info().frames > 1) {
        requireEqualFrames(*file);
        const auto read = [bytes, file](std::size_t frame) { return labelsOf(*file, frame); };
        return std::make_unique<FrameStack>(path, file->info().frames, read, options);
    }
    Draft draft = labelsOf(*file, 0);
    draft.from.format = &labelImageFormat();
    draft.from.readOnly = !bytes || storageOf(bytes->start()) == nullptr;
    return openDraft(std::move(draft), path, options);
}

std::unique_ptr<RegionSource> openLabelImage(RegionFile& source) {
    const auto bytes = std::make_shared<Content>(std::move(source.content));
    return labelSource(openImage(bytes->asFile(source.path), {.onDisk = false, .inWindows = true}),
                       source.path, source.options, bytes);
}

} // namespace

std::unique_ptr<RegionSource> openLabelStore(const std::string& folder,
                                             const RegionOptions& options) {
    return labelSource(openImage(folder, {.inWindows = true}), folder, options, nullptr);
}

Draft readLabelImage(std::string_view bytes, const std::string& name, std::size_t frame) {
    return labelsOf(*openImageBytes(bytes, name), frame);
}

const RegionFormat& labelImageFormat() {
    static const RegionFormat format{.name = "labels",
                                     .title = "a label image",
                                     .extensions = {".png", ".tif", ".tiff", ".npy", ".zarr"},
                                     .rule = FillRule::Center,
                                     .syntax = RegionFormat::Syntax::Bytes,
                                     .recognises = isLabelImage,
                                     .open = openLabelImage,
                                     .rewrite = rewriteLabelImage,
                                     .savesEdits = true,
                                     .holds = {.pixelsAlone = true}};
    return format;
}

} // namespace txs::io::region_io
