// Label Studio's JSON and JSON-MIN: tasks whose results are in percent of the image's size.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>
#include <numbers>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "io/paths.hpp"
#include "io/regions/identity_json.hpp"
#include "io/regions/label_studio/brush.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/reading.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

std::string withoutPercentCodes(std::string_view url) {
    std::string text;
    for (std::size_t at = 0; at < url.size(); ++at) {
        std::uint8_t byte = 0;
        const char* digits = url.data() + at + 1;
        const bool coded = url[at] == '%' && at + 2 < url.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
        text += coded ? static_cast<char>(byte) : url[at];
        at += coded ? 2 : 0;
    }
    return text;
}

/// Where the server keeps a file, as a name that an input may have.
std::string studioImageName(std::string_view url) {
    if (const std::size_t local = url.find("/local-files/?d="); local != std::string_view::npos) {
        return '/' + withoutPercentCodes(url.substr(url.find('=', local) + 1));
    }
    const bool served = url.starts_with("/data/") || url.find("://") != std::string_view::npos;
    const std::string path =
        served ? withoutPercentCodes(url.substr(0, url.find('?'))) : std::string(url);
    return served && path.find("/upload/") != std::string::npos ? std::string(nameOf(path)) : path;
}

/// An upload gets eight hexadecimal digits and a dash before its name.
std::string_view withoutUploadMark(std::string_view name) {
    const bool marked = name.find_first_not_of("0123456789abcdef") == 8 && name[8] == '-';
    return marked ? name.substr(9) : name;
}

/// The task's images, in the order that "item_index" counts. Users name the field.
std::vector<std::string> studioImages(const JsonObject& data) {
    std::vector<JsonObject::Member> members = data.members();
    std::stable_partition(members.begin(), members.end(), [](const JsonObject::Member& member) {
        return isAnyOf(member.first, {"image", "images", "img", "video"});
    });
    for (const auto& [key, value] : members) {
        const JsonValue first = value.isArray() ? value.first() : value;
        if (first.isString() && (isAnyOf(key, {"image", "img", "video", "video_url"}) ||
                                 isImageName(studioImageName(first.text())))) {
            std::vector<std::string> urls{first.text()};
            for (std::size_t index = 1; value.isArray() && index < value.size(); ++index) {
                urls.push_back(value[index].text());
            }
            return urls;
        }
    }
    throw Error("its data names no image, so it is not a task on images or video");
}

/// Empty unless the value has a list such as "polygonlabels".
std::string studioLabel(const JsonObject& value) {
    std::string label;
    for (const auto& [key, list] : value.members()) {
        for (std::size_t index = 0;
             list.isArray() && lowerCase(key).ends_with("labels") && index < list.size(); ++index) {
            label += (label.empty() ? "" : "+") + list[index].text();
        }
    }
    return label;
}

class StudioReader {
public:
    explicit StudioReader(const RegionOptions& options) : options_(options) {}

    ImageDrafts read(JsonValue root) {
        std::vector<JsonObject> tasks;
        for (std::size_t index = 0; index < (root.isArray() ? root.size() : 1); ++index) {
            tasks.emplace_back(root.isArray() ? root[index] : root);
        }
        // Predictions are suggestions, unless the file has nothing else.
        const bool annotated = std::ranges::any_of(tasks, [](const JsonObject& task) {
            return !task["annotations"].isEmpty() || !task["completions"].isEmpty();
        });
        std::size_t number = 0;
        for (const JsonObject& task : tasks) {
            within("task", ++number, [&] { readTask(task, annotated); });
        }
        if (shapes_ == 0 && others_ > 0) {
            throw Error("its results hold no shape that texelscope reads: a rectangle, polygon, "
                        "ellipse, brush mask or keypoint");
        }
        return std::move(drafts_);
    }

private:
    void readTask(const JsonObject& task, bool annotated) {
        // Cloud storage gets one annotation to a file, with its task inside.
        const JsonObject owner = task["task"].isObject() ? JsonObject(task["task"]) : task;
        taskId_ = idFrom(owner["id"]);
        images_.clear();
        for (const std::string& url :
             studioImages(owner["data"].isObject() ? JsonObject(owner["data"]) : owner)) {
            addImage(url);
        }
        if (task.has("result")) {
            readResults(task["result"]);
            return;
        }
        if (!task["data"].isObject()) {
            for (const auto& [key, list] : task.members()) {
                for (std::size_t index = 0; list.first().isObject() && index < list.size();
                     ++index) {
                    const JsonObject value(list[index]);
                    addResult(value, value, studioLabel(value));
                }
            }
            return;
        }
        std::vector<JsonObject> answers;
        for (const JsonValue answer : task[!annotated                ? "predictions"
                                           : task.has("annotations") ? "annotations"
                                                                     : "completions"]) {
            if (answer.isObject() && !JsonObject(answer)["was_cancelled"].boolean(false)) {
                answers.emplace_back(answer);
            }
        }
        const auto isTruth = [](const JsonObject& one) {
            return one["ground_truth"].boolean(false);
        };
        if (std::ranges::any_of(answers, isTruth)) {
            std::erase_if(answers, std::not_fn(isTruth));
        }
        if (answers.size() > 1 && !std::exchange(doubted_, true)) {
            options_.notice(fmt::format(
                "{} was labelled {} times, and has the regions of all; to keep one, mark it as the "
                "ground truth",
                excerpt(images_[0]), answers.size()));
        }
        for (const JsonObject& answer : answers) {
            readResults(answer["result"]);
        }
    }

    /// It is known by the name that it was uploaded under, and by the one that it is stored under.
    void addImage(const std::string& url) {
        const std::string stored = studioImageName(url);
        const std::string given(
            url.find("/upload/") == std::string::npos ? stored : withoutUploadMark(stored));
        const bool first = uploads_.try_emplace(given, stored).first->second == stored;
        images_.push_back(first ? given : stored);
        const std::size_t known = drafts_.images.size();
        drafts_.of(images_.back());
        if (drafts_.images.size() > known && given != stored) {
            drafts_.aliases.emplace_back(first ? stored : given, known);
        }
    }

    void readResults(JsonValue results) {
        // With separate tags for a shape and its label, two results share one id.
        std::map<std::string, std::string> labels;
        for (const JsonValue item : results) {
            const JsonObject result(item);
            if (std::string label = studioLabel(JsonObject(result["value"]));
                !label.empty() && result.has("id")) {
                labels[idFrom(result["id"])] = std::move(label);
            }
        }
        std::set<std::string> done;
        std::size_t number = 0;
        for (const JsonValue item : results) {
            const JsonObject result(item);
            const JsonObject value(result["value"]);
            const std::string id = idFrom(result["id"]);
            within("result", ++number, [&] {
                if (done.contains(id)) {
                    return;
                }
                if (addResult(result, value,
                              labels.contains(id) ? labels[id] : studioLabel(value)) &&
                    !id.empty()) {
                    done.insert(id);
                }
            });
        }
    }

    /// Whether it is a shape.
    bool addResult(const JsonObject& result, const JsonObject& value, const std::string& label) {
        const std::size_t item = idNumber(idFrom(result["item_index"]));
        Draft& draft = drafts_.of(images_[std::min(item, images_.size() - 1)]);
        const bool point = value.has("x") && !value.has("height") && !value.has("radiusX");
        if (!value.has("x") && !value.has("points") && !value.has("rle") &&
            !value.has("sequence")) {
            ++others_;
            draft.from.unread.insert("results that are no shapes");
            draft.withoutArea += value.has("vertices") || value.has("imageDataURL") ? 1U : 0U;
            return false;
        }
        ++shapes_;
        const std::optional<Size> size =
            sizeFrom(result["original_width"], result["original_height"]);
        if (draft.regions.empty() && draft.marks.empty()) {
            draft.imageSize = size;
            draft.normalized = !size;
        }
        scale_ = draft.imageSize;
        if (point) {
            draft.addMark(label, Mark::Kind::Points, {scaled(value["x"], value["y"])});
            return true;
        }
        Region region{.name = label, .rule = FillRule::Center, .identity = identityFrom(result)};
        region.identity.imageId = taskId_;
        if (!value.has("sequence")) {
            region.parts.push_back(partFor(value));
        } else if (ShapeTrack track = trackOf(value["sequence"]); !track.empty()) {
            region.parts.push_back(track[0].part);
            region.frames.edit().tracks.push_back(std::move(track));
        } else {
            return true;
        }
        draft.regions.push_back(std::move(region));
        return true;
    }

    [[nodiscard]] Point scaled(JsonValue x, JsonValue y) const {
        const Size size = scale_.value_or(Size{1, 1});
        const Point point{x.number() * size.width / 100, y.number() * size.height / 100};
        return scale_ ? Point{tidied(point.x), tidied(point.y)} : point;
    }

    Part partFor(const JsonObject& value) {
        const double degrees = value.has("rotation") ? value["rotation"].number() : 0;
        if (!scale_ && (degrees != 0 || value.has("rle"))) {
            throw Error("a mask or a turned shape needs \"original_width\" and "
                        "\"original_height\", and it has none");
        }
        if (value.has("rle")) {
            return partOf(brushPixels(value["rle"], *scale_, drafts_));
        }
        if (value.has("points")) {
            Ring ring;
            for (const JsonValue vertex : value["points"]) {
                ring.push_back(scaled(vertex[0], vertex[1]));
            }
            return drafts_.polygon(std::move(ring));
        }
        const Point at = scaled(value.required("x"), value.required("y"));
        const double radians = degrees * std::numbers::pi / 180;
        if (value.has("radiusX")) {
            return drafts_.ellipse(at, scaled(value["radiusX"], value["radiusY"]), radians,
                                   FillRule::Center);
        }
        const Point sides = scaled(value.required("width"), value.required("height"));
        if (degrees == 0) {
            return drafts_.box(at, {tidied(at.x + sides.x), tidied(at.y + sides.y)});
        }
        // It turns about its top left corner.
        const Point half{sides.x / 2, sides.y / 2};
        const Point centre{at.x + half.x * std::cos(radians) - half.y * std::sin(radians),
                           at.y + half.x * std::sin(radians) + half.y * std::cos(radians)};
        return drafts_.box({centre.x - half.x, centre.y - half.y},
                           {centre.x + half.x, centre.y + half.y}, degrees);
    }

    /// A box on a video. Its frames count from 1, and a key that is not enabled is the last shown.
    ShapeTrack trackOf(JsonValue sequence) {
        std::map<std::size_t, TrackKey> keys;
        for (const JsonValue item : sequence) {
            const JsonObject key(item);
            const std::optional<std::size_t> frame = frameNumber(key.required("frame").number());
            if (!frame) {
                key["frame"].expected("a frame's number, from 1");
            }
            const std::size_t at = std::max<std::size_t>(*frame, 1) - 1;
            keys[at] = {at, partFor(key)};
            if (!key["enabled"].boolean(true)) {
                keys.try_emplace(at + 1, TrackKey{at + 1, keys[at].part, 0, true});
            }
        }
        ShapeTrack track;
        for (auto& [frame, key] : keys) {
            track.push_back(std::move(key));
        }
        return track;
    }

    const RegionOptions& options_;
    ImageDrafts drafts_;
    /// The stored name of the first upload with each name.
    std::map<std::string, std::string> uploads_;
    /// Of the task that is being read.
    std::vector<std::string> images_;
    std::string taskId_;
    std::optional<Size> scale_;
    std::size_t shapes_ = 0;
    std::size_t others_ = 0;
    bool doubted_ = false;
};

bool isLabelStudio(RegionFile& file) {
    if (file.has("image_id") || file.has("images")) {
        return false;
    }
    const bool answers =
        file.has("annotations") || file.has("predictions") || file.has("completions");
    return (file.has("data") && answers) || (file.has("result") && file.has("task")) ||
           (file.isList() && file.has("annotation_id") && file.has("annotator")) ||
           (file.isList() && !file.has("x") &&
            file.content.start().find("\"original_width\"") != std::string::npos);
}

} // namespace

const RegionFormat& labelStudioFormat() {
    static const RegionFormat format{.name = "labelstudio",
                                     .title = "Label Studio",
                                     .extensions = {".json"},
                                     .rule = FillRule::Center,
                                     .recognises = isLabelStudio,
                                     .open =
                                         [](RegionFile& file) {
                                             return file.sourceOf(
                                                 StudioReader(file.reading).read(file.json()));
                                         },
                                     .holds = {.classes = true}};
    return format;
}

} // namespace txs::io::region_io
