#include "io/regions/coco/annotation.hpp"

#include <fmt/core.h>

#include "core/run_lengths.hpp"
#include "io/regions/identity_json.hpp"

namespace txs::io::region_io {
namespace {

/// x, y, x, y, ..., or pairs.
Ring flatRing(JsonValue numbers, Draft& draft) {
    if (numbers.first().isArray()) {
        return draft.ringFrom(numbers);
    }
    Ring ring;
    for (JsonValue::Iterator at = numbers.begin(); at != nullptr; ++at) {
        const double x = (*at).number();
        if (++at == nullptr) {
            numbers.expected("a polygon with a y for every x");
        }
        ring.push_back({x, (*at).number()});
    }
    return draft.accept(std::move(ring));
}

Part runLengthPart(const JsonObject& rle, Draft& draft) {
    JsonValue::Iterator side = rle.required("size").begin();
    const JsonValue height = *side;
    const std::optional<Size> size = sizeFrom(*++side, height);
    if (!size) {
        rle["size"].expected("a size of [height, width]");
    }
    if (draft.imageSize.value_or(*size) != *size) {
        throw Error(fmt::format("its mask is {}x{}, but its image is {}x{}; \"size\" must be the "
                                "image's height and width",
                                size->width, size->height, draft.imageSize->width,
                                draft.imageSize->height));
    }
    draft.imageSize = size;
    const JsonValue counts = rle.required("counts");
    RunLengths runs;
    if (counts.isString()) {
        runs = runsFromString(counts.text());
    } else {
        for (const JsonValue count : counts) {
            runs.push_back(count.integer());
        }
    }
    return partOf(maskFromRuns(runs, *size, [&](std::uint64_t spans) { draft.charge(2 * spans); }));
}

std::vector<Part> annotationParts(const JsonObject& annotation, Draft& draft) {
    std::vector<Part> parts;
    const JsonValue segmentation = annotation["segmentation"];
    const JsonValue first = segmentation.first();
    if (isBoxOnly(annotation)) {
        const Ring box = flatRing(annotation["bbox"], draft);
        if (box.size() != 2) {
            annotation["bbox"].expected("a box of [x, y, width, height]");
        }
        parts.push_back(shapePart(Shape::between(Shape::Kind::Rectangle, box[0],
                                                 {box[0].x + box[1].x, box[0].y + box[1].y}),
                                  FillRule::Coco));
    } else if (segmentation.isObject()) {
        parts.push_back(runLengthPart(JsonObject(segmentation), draft));
    } else if (!first.isNull() && !first.isArray() && !first.isObject()) {
        parts.push_back(partOf(flatRing(segmentation, draft)));
    } else {
        for (const JsonValue item : segmentation) {
            if (item.isObject()) {
                parts.push_back(runLengthPart(JsonObject(item), draft));
            } else if (Ring ring = flatRing(item, draft); !ring.empty()) {
                parts.push_back(partOf(std::move(ring)));
            }
        }
    }
    return parts;
}

} // namespace

bool isBoxOnly(const JsonObject& annotation) {
    const JsonValue segmentation = annotation["segmentation"];
    const bool noPolygons =
        segmentation.isArray() && segmentation.size() == 1 && segmentation[0].isEmpty();
    return (segmentation.isEmpty() || noPolygons) && !annotation["bbox"].first().isNull();
}

void addAnnotation(std::string_view text, std::size_t number, const CategoryNames& categories,
                   const RegionOptions& options, Draft& draft, bool evenEmpty) {
    const JsonDocument json(text);
    const JsonObject annotation(json.root());
    if (std::vector<Part> parts = annotationParts(annotation, draft); !parts.empty() || evenEmpty) {
        const std::string id = annotation["category_id"].identifier();
        const auto category = categories.find(id);
        Region& region =
            draft.add(category == categories.end() ? id : category->second, FillRule::Coco);
        region.parts = std::move(parts);
        region.origin = number;
        region.identity = identityFrom(annotation);
        region.identity.classId = id;
    } else {
        draft.from.unread.insert("annotations with no area");
    }
    if (options.forWriting) {
        draft.noteUnread(annotation, {"image_id", "category_id", "segmentation", "bbox", "area",
                                      "id", "iscrowd", "score", "number"});
    }
}

} // namespace txs::io::region_io
