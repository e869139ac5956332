#include "io/labels/label_edits.hpp"

#include <algorithm>
#include <functional>

#include "io/paths.hpp"
#include "io/regions/base64.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/project_json.hpp"
#include "io/regions/spool.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {
namespace {

constexpr std::string_view editsMark = "texelscope-edits";
/// Version 2 adds "differences".
constexpr int editsVersion = 2;

const RegionFormat* formatNamed(std::string_view name) {
    const auto found = std::ranges::find(regionFormats(), name, &RegionFormat::name);
    return name.empty() || found == regionFormats().end() ? nullptr : *found;
}

Json sidesJson(const std::optional<Size>& size) {
    return size ? Json::list({size->width, size->height}) : Json();
}

Json tracedRegionsJson(const SharedRegions& regions) {
    return Json::listOf(regions, [](const std::shared_ptr<const Region>& region) {
        return Json::list({region->origin, regionJson(*region)});
    });
}

std::vector<Region> tracedRegionsFrom(JsonValue list) {
    Draft draft;
    for (const JsonValue pair : list) {
        readProjectRegion(JsonObject(pair[1]), draft);
        draft.regions.back().origin = idNumber(pair[0].text());
    }
    return std::move(draft.regions);
}

Json tracedMarksJson(const std::vector<Mark>& marks) {
    return Json::listOf(marks, [](const Mark& mark) {
        return Json::list({mark.origin, markJson(mark)});
    });
}

std::vector<Mark> tracedMarksFrom(JsonValue list) {
    Draft draft;
    std::vector<Mark> marks;
    for (const JsonValue pair : list) {
        marks.push_back(markFrom(JsonObject(pair[1]), draft));
        marks.back().origin = idNumber(pair[0].text());
    }
    return marks;
}

Json editedImageJson(const std::pair<EditedImage, std::uint64_t>& stored) {
    const ImageLabels& labels = *stored.first.labels;
    const Provenance& from = labels.set->from;
    // Base64 keeps bytes that are not UTF-8.
    return Json::object(
        {{"image", storedPath(labels.target.imagePath, "")},
         {"size", sidesJson(labels.set->imageSize)},
         {"frame", labels.target.frame},
         {"file", from.file},
         {"stamp", stored.second},
         {"format",
          isWrittenBack(from.format) && !from.readOnly ? Json(from.format->name) : Json()},
         {"statedSize", sidesJson(from.imageSize)},
         {"entry", from.entry},
         {"records", Json::listOf(from.records, toBase64)},
         {"original", toBase64(originalOf(labels))},
         {"before", tracedRegionsJson(editionOf(labels).regions)},
         {"after", tracedRegionsJson(stored.first.now->regions)},
         {"marksBefore", tracedMarksJson(labels.set->marks)},
         {"marksAfter", tracedMarksJson(stored.first.now->marks)}});
}

std::pair<EditedImage, std::uint64_t> editedImageFrom(const JsonObject& object) {
    ImageLabels labels{.target = {object["image"].text(),
                                  sizeFrom(object["size"][0], object["size"][1]),
                                  object.has("frame") ? idNumber(object["frame"].text()) : 0},
                       .stamp = idNumber(object["stamp"].text())};
    if (std::string original = fromBase64(object["original"].text()); !original.empty()) {
        labels.original = spooled(Content(std::move(original)));
    }
    Edition now{shareRegions(tracedRegionsFrom(object["after"])),
                tracedMarksFrom(object["marksAfter"])};
    RegionSet read{tracedRegionsFrom(object["before"]), labels.target.size, labels.target.imagePath,
                   tracedMarksFrom(object["marksBefore"])};
    read.from = {.file = object.required("file").text(),
                 .format = formatNamed(object["format"].text()),
                 .imageSize = sizeFrom(object["statedSize"][0], object["statedSize"][1]),
                 .entry = object["entry"].text()};
    for (const JsonValue record : object["records"]) {
        read.from.records.push_back(fromBase64(record.text()));
    }
    labels.set = std::make_shared<const RegionSet>(std::move(read));
    const std::uint64_t stamp = labels.stamp;
    return {{.labels = std::make_shared<const ImageLabels>(std::move(labels)),
             .now = std::make_shared<const Edition>(std::move(now)),
             .unsaved = true},
            stamp};
}

Json differencesJson(const LabelDifferences& image) {
    return Json::object(
        {{"image", storedPath(image.target.imagePath, "")},
         {"size", sidesJson(image.target.size)},
         {"stamp", image.stamp},
         {"count", image.count},
         {"runs", Json::listOf(image.runs,
                               [](const LabelDifferences::Run& run) {
                                   return Json::list({run.first, run.count, run.changed});
                               })},
         {"changed", tracedRegionsJson(image.changed.regions)},
         {"marks", tracedMarksJson(image.changed.marks)}});
}

LabelDifferences differencesFrom(const JsonObject& object) {
    LabelDifferences image{
        .target = {object["image"].text(), sizeFrom(object["size"][0], object["size"][1])},
        .stamp = idNumber(object["stamp"].text()),
        .count = idNumber(object["count"].text()),
        .changed = {shareRegions(tracedRegionsFrom(object["changed"])),
                    tracedMarksFrom(object["marks"])}};
    for (const JsonValue run : object["runs"]) {
        image.runs.push_back(
            {idNumber(run[0].text()), idNumber(run[1].text()), idNumber(run[2].text())});
    }
    return image;
}

} // namespace

std::string originalOf(const ImageLabels& image) {
    return image.original ? image.original->read({0, image.original->size()}) : std::string();
}

std::string editsToText(const StoredEdits& edits) {
    return jsonFile(
        {{"format", editsMark},
         {"version", editsVersion},
         {"labels", edits.path},
         {"rule", edits.options.rule ? Json(toString(*edits.options.rule)) : Json()},
         {"rescale", edits.options.rescale},
         {"ignoreFolders", edits.options.ignoreFolders},
         {"fractions", edits.options.fractions},
         {"numbers",
          edits.options.numbers ? Json(static_cast<int>(*edits.options.numbers)) : Json()},
         {"columns", Json::listOf(edits.options.columns, std::identity())},
         {"images", Json::listOf(edits.images, editedImageJson, Json::Layout::LineEach)},
         {"differences", Json::listOf(edits.differences, differencesJson)}});
}

StoredEdits editsFromText(std::string_view text) {
    const JsonDocument json(text);
    const JsonObject root(json.root());
    if (root["format"].text() != editsMark || root.required("version").integer() < 1 ||
        root["version"].integer() > editsVersion) {
        throw Error(
            "these are not edits that this texelscope stored; open them with the one that did");
    }
    StoredEdits edits{root.required("labels").text(),
                      {parseFillRule(root["rule"].text()), root["rescale"].boolean(false)}};
    edits.options.ignoreFolders = root["ignoreFolders"].boolean(false);
    edits.options.fractions = root["fractions"].boolean(false);
    if (root.has("numbers")) {
        edits.options.numbers = static_cast<NumberLayout>(root["numbers"].integer());
    }
    for (const JsonValue title : root["columns"]) {
        edits.options.columns.push_back(title.text());
    }
    for (const JsonValue image : root["images"]) {
        edits.hasMarks = !JsonObject(image)["marksAfter"].isNull();
        edits.images.push_back(editedImageFrom(JsonObject(image)));
    }
    for (const JsonValue image : root["differences"]) {
        edits.differences.push_back(differencesFrom(JsonObject(image)));
    }
    return edits;
}

} // namespace txs::io::region_io
