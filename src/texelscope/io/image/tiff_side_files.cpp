#include "io/image/tiff_side_files.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "io/image/decoder.hpp"

namespace txs::io {
namespace {

void readSideNodata(const std::string& path, TiffLayout& layout) {
    pugi::xml_document document;
    document.load_string(readFile(path).c_str());
    std::vector<std::string> stated;
    for (const pugi::xml_node band : document.document_element().children("PAMRasterBand")) {
        if (const pugi::xml_node value = band.child("NoDataValue")) {
            stated.emplace_back(value.text().as_string());
        }
    }
    if (stated.empty()) {
        return;
    }
    const std::optional<Number> value = parseGdalNodata(stated[0]);
    if (!value || std::ranges::count(stated, stated[0]) != std::ssize(stated)) {
        layout.notices.emplace_back(
            "its .aux.xml file names no one nodata value for all bands, and "
            "is ignored; give one with --nodata");
        return;
    }
    for (TiffSeries& series : layout.series) {
        for (TiffDirectory& page : series.pages) {
            page.nodata = value;
        }
        series.metadata.nodata = series.nodataIsSample() ? value : std::nullopt;
    }
}

} // namespace

std::unique_ptr<ImageFile> readSideFiles(const std::string& path, const ReadOptions& options,
                                         TiffLayout& layout) {
    if (const std::string notes = path + ".aux.xml"; fileStatus(notes).kind == FileKind::File) {
        readSideNodata(notes, layout);
    }
    const std::string masks = path + ".msk";
    if (fileStatus(masks).kind != FileKind::File) {
        return nullptr;
    }
    return openImage(masks, {.orient = false,
                             .maxPixels = options.maxPixels,
                             .nodata = {false},
                             .level = options.level,
                             .inWindows = options.inWindows});
}

Image readSideMask(ImageFile& masks, const ImageFormat& stored, const Rect& area) {
    const ImageFormat& format = masks.info().format;
    if (format.size() != stored.size() ||
        (format.channels != 1 && format.channels != stored.channels)) {
        throw BadImage(
            fmt::format("its .msk file is {}, which does not fit it; delete that, or give "
                        "--nodata none",
                        describe(format)));
    }
    Image mask;
    masks.readWindow(0, area, mask);
    return mask;
}

} // namespace txs::io
