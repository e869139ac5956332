#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "core/track.hpp"
#include "io/regions/framed_draft.hpp"
#include "io/regions/reading.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

double cvatNumber(pugi::xml_node node, const char* name) {
    const std::vector<double> numbers = numbersIn(node.attribute(name).value());
    if (numbers.size() != 1) {
        throw Error(fmt::format("its \"{}\" is not one number; export the file again", name));
    }
    return numbers[0];
}

int cvatWhole(pugi::xml_node node, const char* name) {
    const double number = cvatNumber(node, name);
    checkVertex({number, 0});
    return static_cast<int>(number);
}

std::optional<Size> cvatSize(int width, int height) {
    return width > 0 && height > 0 ? std::optional(Size{width, height}) : std::nullopt;
}

std::size_t cvatFrame(pugi::xml_node shape) {
    const std::optional<std::size_t> frame = frameNumber(cvatNumber(shape, "frame"));
    if (!frame) {
        throw Error("its \"frame\" is not a frame's number; export the file again");
    }
    return *frame;
}

/// A region has one rule, so in a group with other shapes a box is moved to keep its pixels.
void settleCvatRule(Region& region, bool boxesAlone) {
    region.rule = boxesAlone ? FillRule::Center : FillRule::OpenCv;
    for (ShapeTrack& track : region.frames.edit().tracks) {
        for (TrackKey& key : track) {
            key.part = boxesAlone ? key.part : insetBox(key.part);
        }
    }
    if (!region.frames->tracks.empty()) {
        region.parts = onFrame(region, namedFrames(*region.frames).first).value().parts;
    } else if (!boxesAlone) {
        std::ranges::transform(region.parts, region.parts.begin(), insetBox);
    }
}

class CvatReader {
public:
    ImageDrafts read(pugi::xml_node root) {
        std::map<std::string_view, int> uses;
        for (const pugi::xml_node image : root.children("image")) {
            ++uses[image.attribute("name").value()];
        }
        for (const pugi::xml_node image : root.children("image")) {
            std::string name = image.attribute("name").value();
            // A project's export puts each subset's images in a folder of that name.
            if (uses[name] > 1 && image.attribute("subset")) {
                name = fmt::format("{}/{}", image.attribute("subset").value(), name);
            }
            readImage(image, name);
        }
        meta_ = root.child("meta");
        if (root.child("track") ||
            (uses.empty() && std::string_view(setting("mode").child_value()) == "interpolation")) {
            readTracks(root);
        }
        if (drafts_.images.empty()) {
            throw Error("it has no <image> and no <track>; export it as CVAT for images or video");
        }
        return std::move(drafts_);
    }

private:
    [[nodiscard]] pugi::xml_node setting(std::string_view name) const {
        return meta_.find_node([&](pugi::xml_node node) { return node.name() == name; });
    }

    void readImage(pugi::xml_node image, const std::string& name) {
        const std::size_t known = drafts_.images.size();
        Draft& draft = drafts_.of(name);
        if (drafts_.images.size() == known) {
            throw Error(fmt::format("it has two images named {}; export each task on its own",
                                    excerpt(name)));
        }
        draft.imageSize =
            cvatSize(image.attribute("width").as_int(), image.attribute("height").as_int());
        std::size_t number = 0;
        for (const pugi::xml_node shape : image.children()) {
            within(fmt::format("image {}, shape", excerpt(name)), ++number, [&] {
                std::optional<TrackKey> key = keyOf(shape, draft);
                if (key && isMark(shape)) {
                    draft.addMark(labelOf(shape), markKind(shape), std::move(key->part.rings[0]));
                } else if (key) {
                    Region& region = regionFor(shape, shape, draft);
                    region.identity.imageId = image.attribute("id").value();
                    region.parts.push_back(*partOn({std::move(*key)}, 0, FillRule::OpenCv));
                }
            });
        }
        finish(draft);
    }

    void readTracks(pugi::xml_node root) {
        const pugi::xml_node size = setting("original_size");
        Draft video{.imageSize = cvatSize(size.child("width").text().as_int(),
                                          size.child("height").text().as_int()),
                    .frameNames = Draft::FrameNames::Cvat};
        if (const pugi::xml_node stop = setting("stop_frame")) {
            end_ = frameNumber(stop.text().as_double() + 1).value_or(0);
        }
        const int task = root.child("track").attribute("task_id").as_int();
        std::size_t number = 0;
        for (const pugi::xml_node track : root.children("track")) {
            if (track.attribute("task_id").as_int() != task) {
                throw Error("it has the tracks of several videos; export each task on its own");
            }
            within("track", ++number, [&] { readTrack(track, video); });
        }
        finish(video);
        if (drafts_.images.empty()) {
            drafts_.of({}) = std::move(video);
            return;
        }
        // Beside images, a track runs through them by their ids.
        const RegionOptions none;
        const FramedDraft frames(video, none);
        std::size_t place = 0;
        for (const pugi::xml_node image : root.children("image")) {
            Draft own = frames.on(image.attribute("id").as_uint(static_cast<unsigned>(place)));
            Draft& draft = drafts_.images[place++];
            for (Region& region : own.regions) {
                drafts_.charge(region.parts.size() * 4);
                draft.regions.emplace_back(std::move(region)).frames = {};
            }
            for (Mark& mark : own.marks) {
                drafts_.charge(mark.points.size());
                draft.marks.emplace_back(std::move(mark)).frames = {};
                ++draft.withoutArea;
            }
        }
    }

    void readTrack(pugi::xml_node track, Draft& video) {
        std::map<std::size_t, TrackKey> keys;
        pugi::xml_node example;
        for (const pugi::xml_node shape : track.children()) {
            if (std::optional<TrackKey> key =
                    shape.attribute("frame") ? keyOf(shape, video) : std::nullopt) {
                key->frame = cvatFrame(shape);
                key->outside = shape.attribute("outside").as_bool();
                keys[key->frame] = std::move(*key);
                example = shape;
            }
        }
        ShapeTrack shown;
        for (auto& [frame, key] : keys) {
            if (!shown.empty() || !key.outside) {
                shown.push_back(std::move(key));
            }
        }
        if (shown.empty()) {
            return;
        }
        // A track that is left open ends with its task.
        if (!shown.back().outside && end_ > shown.back().frame) {
            shown.push_back({end_, shown.back().part, shown.back().turn, true});
        }
        if (isMark(example) && !shown[0].part.rings.empty()) {
            video.addMark(labelOf(track), markKind(example), shown[0].part.rings[0]);
            video.marks.back().frames.edit().tracks.push_back(std::move(shown));
            return;
        }
        Region& region = regionFor(example, track, video);
        if (region.identity.id.empty()) {
            region.identity.id = track.attribute("id").value();
        }
        region.frames.edit().tracks.push_back(std::move(shown));
    }

    static std::string labelOf(pugi::xml_node owner) { return owner.attribute("label").value(); }
    static bool isMark(pugi::xml_node shape) {
        return isAnyOf(shape.name(), {"polyline", "points"});
    }
    static Mark::Kind markKind(pugi::xml_node shape) {
        return sameWord(shape.name(), "points") ? Mark::Kind::Points : Mark::Kind::Line;
    }

    /// `owner` has the label and the group: it is the shape itself, or its track.
    Region& regionFor(pugi::xml_node shape, pugi::xml_node owner, Draft& draft) {
        std::size_t index = draft.regions.size();
        if (const int group = owner.attribute("group_id").as_int(); group != 0) {
            index = groups_.try_emplace({labelOf(owner), group}, index).first->second;
        }
        if (index == draft.regions.size()) {
            draft.add(labelOf(owner), FillRule::Center);
        }
        if (!sameWord(shape.name(), "box")) {
            draft.regions[index].rule = FillRule::OpenCv;
        }
        return draft.regions[index];
    }

    void finish(Draft& draft) {
        for (Region& region : draft.regions) {
            settleCvatRule(region, region.rule == FillRule::Center);
        }
        groups_.clear();
    }

    /// Nothing for what has no outline.
    std::optional<TrackKey> keyOf(pugi::xml_node shape, Draft& draft) {
        const std::string_view kind = shape.name();
        if (shape.child("attribute") || shape.attribute("occluded").as_bool()) {
            draft.from.unread.insert("attributes");
        }
        if (isAnyOf(kind, {"skeleton", "cuboid"})) {
            ++draft.withoutArea;
        } else if (kind == "tag") {
            draft.from.unread.insert("tags");
        } else if (!kind.empty()) {
            TrackKey key{.part = partFor(shape)};
            if (key.part.shape && shape.attribute("rotation")) {
                key.turn = cvatNumber(shape, "rotation");
                // It throws now if the turn takes a corner past the limit.
                turnedPart(*key.part.shape, key.turn, FillRule::OpenCv);
            }
            return key;
        }
        return std::nullopt;
    }

    /// Upright.
    Part partFor(pugi::xml_node shape) {
        const std::string_view kind = shape.name();
        const auto point = [&](const char* x, const char* y) {
            return Point{cvatNumber(shape, x), cvatNumber(shape, y)};
        };
        if (kind == "polygon" || isMark(shape)) {
            return drafts_.shape(numbersIn(shape.attribute("points").value()),
                                 NumberLayout::Polygon);
        }
        if (kind == "box") {
            return drafts_.box(point("xtl", "ytl"), point("xbr", "ybr"));
        }
        if (kind == "ellipse") {
            return drafts_.ellipse(point("cx", "cy"), point("rx", "ry"), 0, FillRule::OpenCv);
        }
        if (kind == "mask") {
            return maskPart(shape);
        }
        throw Error(fmt::format("{} is no shape of CVAT's; export the file again", excerpt(kind)));
    }

    /// Run lengths along the rows of its box, starting with a run that is outside.
    Part maskPart(pugi::xml_node shape) {
        Rect box{cvatWhole(shape, "left"), cvatWhole(shape, "top"), cvatWhole(shape, "width"),
                 cvatWhole(shape, "height")};
        checkVertex({box.right() - 1.0, box.bottom() - 1.0});
        const std::vector<double> runs = numbersIn(shape.attribute("rle").value());
        double total = 0;
        for (const double run : runs) {
            total += run >= 0 && run == std::floor(run) ? run : HUGE_VAL;
        }
        // Early exports stated each side one pixel short.
        if (const Rect grown{box.x, box.y, box.width + 1, box.height + 1};
            total == static_cast<double>(grown.area())) {
            box = grown;
        }
        if (box.empty() || total != static_cast<double>(box.area())) {
            throw Error("its run lengths do not fill its box; export the file again");
        }
        std::vector<Span> spans;
        std::int64_t at = 0;
        for (std::size_t index = 0; index < runs.size(); ++index) {
            const std::int64_t end = at + static_cast<std::int64_t>(runs[index]);
            while (index % 2 == 1 && at < end) {
                const std::int64_t length = std::min(end - at, box.width - at % box.width);
                const int x = box.x + static_cast<int>(at % box.width);
                drafts_.charge(2);
                spans.push_back(
                    {box.y + static_cast<int>(at / box.width), x, x + static_cast<int>(length)});
                at += length;
            }
            at = end;
        }
        return partOf(SpanMask::fromSpans(std::move(spans)));
    }

    ImageDrafts drafts_;
    pugi::xml_node meta_;
    /// The frame after the task's last, or 0.
    std::size_t end_ = 0;
    /// The place of each group's region in the image that is being read, by label and number.
    std::map<std::pair<std::string, int>, std::size_t> groups_;
};

} // namespace

const RegionFormat& cvatFormat() {
    static const RegionFormat format{
        .name = "cvat",
        .title = "CVAT",
        .extensions = {".xml"},
        .syntax = RegionFormat::Syntax::Xml,
        .recognises =
            [](RegionFile& file) { return std::string_view(file.xml().name()) == "annotations"; },
        .open = [](RegionFile& file) { return file.sourceOf(CvatReader().read(file.xml())); },
        .holds = {.classes = true}};
    return format;
}

} // namespace txs::io::region_io
