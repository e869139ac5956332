// COCO's results: a list of scored masks, which knows images and classes only by their ids. It has
// no boxes, as pycocotools would take each mask's area from its box.

#include <algorithm>

#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/coco/geometry.hpp"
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
        std::string text;
        for (const Region& region : set.regions) {
            const Identity& identity = region.identity;
            const CocoGeometry geometry = cocoGeometry(region, CocoStyle::RunString, set, writing_);
            text.append(text.empty() && texts_.empty() ? "\n  " : ",\n  ");
            text += Json::object({{"image_id", idJson(imageIdOf(identity, imageName, set))},
                                  {"category_id", idJson(categoryOf(region))},
                                  {"score", identity.score.value_or(1)},
                                  {"segmentation", *geometry.segmentation}})
                        .text();
            writing_.losses.add("gave {} the score 1, for want of one", identity.score ? 0 : 1);
        }
        if (!text.empty()) {
            texts_.push_back(spool_.add(text));
        }
    }

    void finish(const std::function<void(std::string_view)>& put) override {
        put("[");
        for (const ByteRange& range : texts_) {
            put(spool_.read(range));
        }
        put("\n]\n");
    }

private:
    /// With no id, an image is known by the number that is its name, or else by that name.
    static std::string imageIdOf(const Identity& identity, const std::string& imageName,
                                 const RegionSet& set) {
        const std::string& id = identity.imageId.empty() ? set.from.entry : identity.imageId;
        const std::string_view stem = stemOf(imageName);
        if (id.empty() && stem.empty()) {
            throw Error("a result needs its image's id, or its name; give the regions one");
        }
        const bool digits = stem.size() < 16 && std::ranges::all_of(stem, isDigit);
        return !id.empty() ? id : digits ? std::to_string(idNumber(stem)) : std::string(stem);
    }

    std::string categoryOf(const Region& region) {
        if (region.identity.classId.empty() && !wholeId(region.name) &&
            region.name != classOfUnclassed) {
            throw Error("results know a class by its id, and " + excerpt(region.name) +
                        " has none; give the ids of the true regions' categories");
        }
        writing_.losses.add("gave {} the category 1, for want of one",
                            region.identity.classId.empty() ? 1 : 0);
        return region.identity.classId.empty() ? "1" : region.identity.classId;
    }

    Writing& writing_;
    Spool spool_;
    std::vector<ByteRange> texts_;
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
