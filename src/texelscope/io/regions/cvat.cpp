#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <tuple>
#include <utility>

#include <fmt/core.h>
#include <pugixml.hpp>

#include "io/regions/readers.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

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

class CvatReader {
public:
    explicit CvatReader(const RegionOptions& options) : options_(options) {}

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
        readTracks(root);
        if (drafts_.images.empty() && !drafts_.emptyFrame) {
            throw Error("it has no <image> and no <track>; export it as CVAT for images or video");
        }
        return std::move(drafts_);
    }

private:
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
            within(fmt::format("image {}, shape", excerpt(name)), ++number,
                   [&] { addShape(shape, shape, draft); });
        }
    }

    void readTracks(pugi::xml_node root) {
        const pugi::xml_node meta = root.child("meta");
        const auto setting = [&](std::string_view name) {
            return meta.find_node([&](pugi::xml_node node) { return node.name() == name; });
        };
        const pugi::xml_node first = root.child("track");
        if (!first && std::string_view(setting("mode").child_value()) != "interpolation") {
            return;
        }
        const pugi::xml_node size = setting("original_size");
        const Draft empty{.imageSize = cvatSize(size.child("width").text().as_int(),
                                                size.child("height").text().as_int())};
        if (drafts_.images.empty()) {
            drafts_.emptyFrame = empty;
        }
        const bool everyFrame = *setting("frame_filter").child_value() == '\0';
        std::size_t number = 0;
        for (const pugi::xml_node track : root.children("track")) {
            if (track.attribute("task_id").as_int() != first.attribute("task_id").as_int()) {
                throw Error("it has the tracks of several videos; export each task on its own");
            }
            within("track", ++number, [&] { readTrack(track, empty.imageSize, everyFrame); });
        }
    }

    void readTrack(pugi::xml_node track, std::optional<Size> size, bool everyFrame) {
        constexpr long long anyFrame = std::numeric_limits<long long>::max();
        long long expected = anyFrame;
        for (const pugi::xml_node shape : track.children()) {
            if (!shape.attribute("frame")) {
                continue;
            }
            const long long frame = shape.attribute("frame").as_int();
            if (everyFrame && frame > expected && !std::exchange(sawGap_, true)) {
                options_.notice(fmt::format("a track has no shape for frame {}, and is not "
                                            "interpolated; CVAT's own export has every frame",
                                            expected));
            }
            expected = anyFrame;
            if (!shape.attribute("outside").as_bool()) {
                expected = frame + 1;
                Draft& draft = drafts_.of(ImageDrafts::frameName(frame));
                draft.imageSize = size;
                addShape(shape, track, draft);
            }
        }
    }

    /// `owner` has the label and the group: it is the shape itself, or its track.
    void addShape(pugi::xml_node shape, pugi::xml_node owner, Draft& draft) {
        const std::string_view kind = shape.name();
        if (shape.child("attribute") || shape.attribute("occluded").as_bool()) {
            draft.from.unread.insert("attributes");
        }
        if (owner != shape) {
            draft.from.unread.insert("track ids");
        }
        if (isAnyOf(kind, {"polyline", "points"})) {
            draft.addMark(repairUtf8(owner.attribute("label").value()),
                          kind == "points" ? Mark::Kind::Points : Mark::Kind::Line,
                          pairsOf(numbersIn(shape.attribute("points").value())));
            return;
        }
        if (isAnyOf(kind, {"skeleton", "cuboid"})) {
            ++draft.withoutArea;
            return;
        }
        if (kind == "tag") {
            draft.from.unread.insert("tags");
        }
        if (isAnyOf(kind, {"", "tag"})) {
            return;
        }
        Part part = partFor(shape);
        const std::string label = repairUtf8(owner.attribute("label").value());
        std::size_t index = draft.regions.size();
        if (const int group = owner.attribute("group_id").as_int(); group != 0) {
            index = groups_.try_emplace({draft.imagePath, label, group}, index).first->second;
        }
        if (index == draft.regions.size()) {
            draft.add(label, FillRule::OpenCv);
        }
        draft.regions[index].parts.push_back(std::move(part));
    }

    Part partFor(pugi::xml_node shape) {
        const std::string_view kind = shape.name();
        const auto point = [&](const char* x, const char* y) {
            return Point{cvatNumber(shape, x), cvatNumber(shape, y)};
        };
        const double turn = shape.attribute("rotation")
                                ? cvatNumber(shape, "rotation") * std::numbers::pi / 180
                                : 0;
        if (kind == "polygon") {
            return drafts_.shape(numbersIn(shape.attribute("points").value()),
                                 NumberLayout::Polygon);
        }
        if (kind == "box") {
            return drafts_.box(point("xtl", "ytl"), point("xbr", "ybr"), turn);
        }
        if (kind == "ellipse") {
            return drafts_.ellipse(point("cx", "cy"), point("rx", "ry"), turn, FillRule::OpenCv);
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

    const RegionOptions& options_;
    ImageDrafts drafts_;
    /// The place of each group's region, by image, label and number.
    std::map<std::tuple<std::string, std::string, int>, std::size_t> groups_;
    bool sawGap_ = false;
};

} // namespace

bool isXml(std::string_view text) {
    text = trimmed(text);
    return text.starts_with("<?xml") || text.starts_with("<!--") || text.starts_with("<annotation");
}

ImageDrafts readCvat(std::string_view text, const RegionOptions& options) {
    pugi::xml_document document;
    const pugi::xml_parse_result result =
        document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
    if (!result) {
        const std::string_view read = text.substr(0, static_cast<std::size_t>(result.offset));
        throw Error(fmt::format("line {}: not valid XML ({}); correct it, or export the file again",
                                1 + std::count(read.begin(), read.end(), '\n'),
                                lowerCase(result.description())));
    }
    const pugi::xml_node root = document.child("annotations");
    if (!root) {
        throw Error("this XML has no <annotations>, so it is not CVAT's; export the regions as "
                    "CVAT XML, COCO or YOLO");
    }
    return CvatReader(options).read(root);
}

} // namespace txs::io::region_io
