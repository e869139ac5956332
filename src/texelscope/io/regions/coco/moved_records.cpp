#include "io/regions/coco/moved_records.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/regions/coco/geometry.hpp"
#include "io/regions/draft.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

/// From the size that the file states.
LabelMove wholeMove(const RegionSet& set) {
    LabelMove move =
        set.from.move ? LabelMove{set.from.move->from, set.from.move->to, set.from.move->transform}
                      : LabelMove{*set.imageSize, *set.imageSize};
    const Size stated = set.from.imageSize.value_or(move.from);
    move.transform.matrix = Transform{{1.0 * move.from.width / stated.width, 0, 0, 0,
                                       1.0 * move.from.height / stated.height, 0, 0, 0, 1}}
                                .then(move.transform)
                                .matrix;
    move.from = stated;
    return move;
}

std::vector<double> listedNumbers(JsonValue list) {
    std::vector<double> numbers;
    for (const JsonValue number : list) {
        numbers.push_back(number.number());
    }
    return numbers;
}

std::string otherSideOf(std::string name) {
    for (const auto& [side, other] :
         {std::pair<std::string_view, std::string_view>{"left", "right"}, {"right", "left"}}) {
        if (const std::size_t at = name.find(side); at != std::string::npos) {
            return name.replace(at, side.size(), other);
        }
    }
    return name;
}

/// One that leaves the frame is no longer labelled.
void moveKeypoints(JsonEdit& annotation, const JsonObject& old, const LabelMove& move,
                   std::span<const std::size_t> partners) {
    const std::vector<double> before = listedNumbers(old["keypoints"]);
    std::vector<Json> after;
    std::size_t labelled = 0;
    bool anyLeft = false;
    for (std::size_t point = 0; 3 * point + 2 < before.size(); ++point) {
        const std::size_t at = 3 * (3 * partners.size() == before.size() ? partners[point] : point);
        const bool placed = before[at] != 0 || before[at + 1] != 0 || before[at + 2] != 0;
        const std::optional<Point> there =
            placed ? move.keypoint({before[at], before[at + 1]}) : std::nullopt;
        after.insert(after.end(),
                     {there ? there->x : 0, there ? there->y : 0, there ? before[at + 2] : 0});
        labelled += there && before[at + 2] > 0 ? 1U : 0U;
        anyLeft = anyLeft || (placed && !there);
    }
    annotation.set("keypoints", Json::list(after));
    if (anyLeft && old.has("num_keypoints")) {
        annotation.set("num_keypoints", labelled);
    }
}

} // namespace

bool MovedRecords::differ(const RegionSet& set) {
    return set.from.move ||
           (set.from.imageSize && set.imageSize && set.from.imageSize != set.imageSize);
}

const std::vector<std::size_t>& MovedRecords::partnersIn(const std::string& shell,
                                                         const std::string& category) {
    if (!partners_) {
        partners_.emplace();
        const JsonDocument json(asUnicode(shell.starts_with('[') ? "{}" : shell, {}));
        for (const JsonValue item : JsonObject(json.root())["categories"]) {
            std::vector<std::string> names;
            for (const JsonValue name : JsonObject(item)["keypoints"]) {
                names.push_back(lowerCase(name.text()));
            }
            std::vector<std::size_t> order(names.size());
            std::iota(order.begin(), order.end(), 0);
            for (std::size_t& place : order) {
                const auto other = std::ranges::find(names, otherSideOf(names[place]));
                place = other != names.end() && *other != names[place]
                            ? static_cast<std::size_t>(other - names.begin())
                            : place;
            }
            if (!std::ranges::is_sorted(order)) {
                (*partners_)[JsonObject(item)["id"].identifier()] = std::move(order);
            }
        }
    }
    return (*partners_)[category];
}

std::string MovedRecords::text(const std::string& annotation, const Region* region,
                               const RegionSet& set, Writing& writing) {
    const LabelMove move = wholeMove(set);
    const JsonDocument json(annotation);
    const JsonObject old(json.root());
    JsonEdit edit(annotation);
    if (!old["keypoints"].first().isNull()) {
        std::span<const std::size_t> partners;
        if (move.mirrors()) {
            partners = partnersIn(*set.from.shell, old["category_id"].identifier());
            writing.losses.add("mirrored the keypoints of {} with no swap of sides: its category "
                               "names none as left and right",
                               partners.empty() ? 1 : 0);
        }
        moveKeypoints(edit, old, move, partners);
    }

    // Where they still hold, the stated box and area are moved, and not worked out again, as they
    // decide a score.
    const CocoStyle style = cocoStyleOf(annotation);
    const std::vector<double> box = listedNumbers(old["bbox"]);
    const auto& m = move.transform.matrix;
    const bool affine = m[6] == 0 && m[7] == 0;
    bool whole = move.onlyScales();
    if (box.size() == 4) {
        const Shape there = Shape::between(Shape::Kind::Rectangle, move({box[0], box[1]}),
                                           move({box[0] + box[2], box[1] + box[3]}));
        whole = affine && ((m[1] == 0 && m[3] == 0) || (m[0] == 0 && m[4] == 0)) &&
                move.keypoint({box[0], box[1]}) &&
                move.keypoint({box[0] + box[2], box[1] + box[3]});
        edit.set("bbox", Json::list({there.low.x, there.low.y, tidied(there.width()),
                                     tidied(there.height())}));
    }
    if (old.has("area") && affine) {
        edit.set("area", tidied(old["area"].number() * std::abs(m[0] * m[4] - m[1] * m[3]) /
                                (m[8] * m[8])));
    }
    if (region == nullptr) {
        return edit.result().text();
    }
    const CocoGeometry geometry = cocoGeometry(*region, style, set, writing);
    if (geometry.segmentation) {
        edit.set("segmentation", *geometry.segmentation);
    }
    // Those of a mask are its pixels', unless it has shrunk to none.
    const auto hasPixels = [](const Part& part) {
        return part.bitmap && !part.bitmap->spans.empty();
    };
    if (!whole || (set.from.move && std::ranges::any_of(region->parts, hasPixels))) {
        for (const auto& [key, value] :
             {std::pair{"area", geometry.area}, {"bbox", geometry.box}}) {
            if (old.has(key)) {
                edit.set(key, value);
            }
        }
    }
    return edit.result().text();
}

} // namespace txs::io::region_io
