// COCO's results: a list of scored boxes or masks, which knows images and classes only by their
// ids. A list with any mask has no boxes, as pycocotools would take each mask's area from its box.

#include <algorithm>

#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/coco/geometry.hpp"
#include "io/regions/coco/ids.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/spool.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

class ResultsWriter final : public SetWriter {
public:
    explicit ResultsWriter(Writing& writing) : writing_(writing) {}

    void add(const std::string& imageName, const RegionSet& set) override {
        if (set.regions.empty()) {
            return;
        }
        const bool boxes = !masked_ && std::ranges::all_of(set.regions, isBox);
        if (!boxes && unsized_) {
            throw Error("boxes among masks need their images' sizes; name the images with --like");
        }
        // Until the first mask, a box is kept both ways.
        std::string asBoxes;
        std::string asMasks;
        for (const Region& region : set.regions) {
            const Identity& identity = region.identity;
            Json::Members members{{"image_id", idJson(imageIdOf(identity, imageName, set))},
                                  {"category_id", idJson(categoryOf(region))},
                                  {"score", identity.score.value_or(1)},
                                  {}};
            if (boxes) {
                members.back() = {"bbox",
                                  cocoGeometry(region, CocoStyle::BoxAlone, set, writing_).box};
                asBoxes.append(",\n  ").append(Json::object(members).text());
            }
            if (!boxes || set.imageSize) {
                members.back() = {
                    "segmentation",
                    *cocoGeometry(region, CocoStyle::RunString, set, writing_).segmentation};
                asMasks.append(",\n  ").append(Json::object(members).text());
            }
            writing_.losses.add("gave {} the score 1, for want of one", identity.score ? 0 : 1);
        }
        texts_.push_back({spool_.add(asBoxes), spool_.add(asMasks)});
        masked_ = !boxes;
        unsized_ = unsized_ || !set.imageSize;
    }

    void finish(const Put& put) override {
        put("[");
        for (const Texts& image : texts_) {
            const std::string text = spool_.read(masked_ ? image.masks : image.boxes);
            put(std::string_view(text).substr(&image == texts_.data() ? 1 : 0));
        }
        put("\n]\n");
    }

private:
    /// Each result has a comma before it.
    struct Texts {
        ByteRange boxes;
        ByteRange masks;
    };

    /// With no id, an image is known by the number that is its name, or else by that name.
    static std::string imageIdOf(const Identity& identity, const std::string& imageName,
                                 const RegionSet& set) {
        const std::string& id = identity.imageId.empty() ? set.from.entry : identity.imageId;
        const std::string_view stem = stemOf(imageName);
        if (id.empty() && stem.empty()) {
            throw Error("a result needs its image's id, or its name; give the regions one");
        }
        const std::string number = idInName(imageName);
        return !id.empty() ? id : !number.empty() ? number : std::string(stem);
    }

    std::string categoryOf(const Region& region) {
        if (region.identity.classId.empty() && !wholeId(region.name) &&
            region.name != classOfUnclassed) {
            throw Error("results know a class by its id, and " + excerpt(region.name) +
                        " has none; give the ids of the true regions' categories");
        }
        writing_.losses.add("gave {} the category 1, for want of one",
                            region.identity.classId.empty() ? 1 : 0);
        writing_.losses.add(
            "kept YOLO's class number, from 0, as the category_id of {}; check that "
            "the true regions' categories have those ids",
            writing_.yoloNumbers ? 1 : 0);
        return region.identity.classId.empty() ? "1" : region.identity.classId;
    }

    Writing& writing_;
    Spool spool_;
    std::vector<Texts> texts_;
    bool masked_ = false;
    /// Some boxes could not be kept as masks.
    bool unsized_ = false;
};

} // namespace

const RegionFormat& cocoResultsFormat() {
    static const RegionFormat format{
        .name = "results",
        .extensions = {".json"},
        .rule = FillRule::Coco,
        // It is read as COCO.
        .recognises = [](RegionFile&) { return false; },
        .writeSet = [](Writing& writing) -> std::unique_ptr<SetWriter> {
            return std::make_unique<ResultsWriter>(writing);
        },
        .converts = true,
        .holds = {.classes = true}};
    return format;
}

} // namespace txs::io::region_io
