// Pascal VOC: an XML file for each image, as labelImg writes too.

#include <numbers>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "core/parse_number.hpp"
#include "io/paths.hpp"
#include "io/regions/reading.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

pugi::xml_node vocChild(pugi::xml_node node, std::string_view name) {
    return node.find_child([&](pugi::xml_node child) { return sameWord(child.name(), name); });
}

std::string_view vocText(pugi::xml_node node, std::string_view name) {
    return trimmed(vocChild(node, name).child_value());
}

double vocNumber(pugi::xml_node node, std::string_view name) {
    const std::optional<double> number = parseNumber(vocText(node, name));
    if (!number) {
        throw Error(fmt::format("its <{}> is not a number; correct it", name));
    }
    return *number;
}

Part vocPart(pugi::xml_node object, ImageDrafts& shapes) {
    if (const pugi::xml_node box = vocChild(object, "bndbox")) {
        // Both corners are pixels of the box, counted from 1.
        const Shape corners =
            Shape::between(Shape::Kind::Rectangle, {vocNumber(box, "xmin"), vocNumber(box, "ymin")},
                           {vocNumber(box, "xmax"), vocNumber(box, "ymax")});
        return shapes.box({corners.low.x - 1, corners.low.y - 1}, corners.high);
    }
    // roLabelImg's turned box.
    if (const pugi::xml_node box = vocChild(object, "robndbox")) {
        const Point centre{vocNumber(box, "cx"), vocNumber(box, "cy")};
        const Point half{vocNumber(box, "w") / 2, vocNumber(box, "h") / 2};
        return shapes.box({centre.x - half.x, centre.y - half.y},
                          {centre.x + half.x, centre.y + half.y},
                          vocNumber(box, "angle") * 180 / std::numbers::pi);
    }
    throw Error("it has no <bndbox>, so this is not Pascal VOC; export the regions as COCO");
}

std::unique_ptr<RegionSource> openVoc(RegionFile& file) {
    const pugi::xml_node root = file.xml();
    const std::string image = withForwardSlashes(std::string(vocText(root, "filename")));
    Draft draft{.imagePath = resolvedPath(image, folderOf(file.path))};
    const auto side = [&](std::string_view name) {
        return static_cast<int>(
            frameNumber(parseNumber(vocText(vocChild(root, "size"), name))).value_or(0));
    };
    if (side("width") > 0 && side("height") > 0) {
        draft.imageSize = Size{side("width"), side("height")};
    }
    ImageDrafts shapes;
    for (const pugi::xml_node object : root.children()) {
        if (!sameWord(object.name(), "object")) {
            continue;
        }
        within("object", draft.regions.size() + 1, [&] {
            Region& region = draft.add(std::string(vocText(object, "name")), FillRule::Center);
            region.parts.push_back(vocPart(object, shapes));
            region.identity.score = parseNumber(vocText(object, "confidence"));
        });
        for (const char* flag : {"difficult", "truncated", "occluded"}) {
            if (vocText(object, flag) == "1") {
                draft.from.unread.insert(excerpt(flag));
            }
        }
        for (const char* detail : {"part", "polygon"}) {
            if (vocChild(object, detail)) {
                draft.from.unread.insert(excerpt(detail));
            }
        }
    }
    return file.sourceOf(std::move(draft));
}

bool isVoc(RegionFile& file) {
    const pugi::xml_node root = file.xml();
    return sameWord(root.name(), "annotation") &&
           (vocChild(root, "object") || vocChild(root, "size") || vocChild(root, "filename"));
}

} // namespace

const RegionFormat& vocFormat() {
    static const RegionFormat format{.name = "voc",
                                     .title = "Pascal VOC",
                                     .extensions = {".xml"},
                                     .rule = FillRule::Center,
                                     .syntax = RegionFormat::Syntax::Xml,
                                     .recognises = isVoc,
                                     .open = openVoc,
                                     .holds = {.classes = true}};
    return format;
}

} // namespace txs::io::region_io
