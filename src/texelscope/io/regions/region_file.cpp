#include "io/regions/region_file.hpp"

#include <filesystem>

#include "io/image/image_file.hpp"
#include "io/paths.hpp"
#include "io/regions/project_json.hpp"
#include "io/regions/readers.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io {
namespace region_io {
namespace {

/// Binary content, or one of the image formats that start as text.
bool isImageContent(std::string_view start) {
    const bool netpbm = start.size() > 2 && start[0] == 'P' &&
                        trimmed(start.substr(2, 1)).empty() &&
                        std::string_view("1234567fF").find(start[1]) != std::string_view::npos;
    const bool binary = start.find('\0') != std::string_view::npos && !isUtf16(start);
    return netpbm || binary || start.starts_with("#?R");
}

bool isJsonContent(std::string_view start) {
    const std::string_view root = fromNextJsonValue(start);
    // A table's title may start with a bracket too.
    const std::string_view inside = trimmed(start.substr(start.find('[') + 1));
    const bool title = !inside.empty() && inside[0] >= 'A' &&
                       std::string_view("[]{").find(inside[0]) == std::string_view::npos;
    return root.starts_with('{') || (root.starts_with('[') && !title);
}

/// Nothing for the formats that may cover many images.
std::optional<Draft> readJsonDraft(JsonValue root, const std::string& path) {
    if (root.isArray()) {
        const bool features = root.first().isObject() && isGeoJson(JsonObject(root.first()));
        return features ? std::optional(readGeoJson(root)) : std::nullopt;
    }
    const JsonObject object(root);
    if (isProject(object)) {
        Project project = projectFrom(object, folderOf(path));
        const bool onlyObjects = project.objects && project.regions.empty();
        Draft draft{.regions = std::move(project.regions),
                    .imageSize = onlyObjects ? std::nullopt : project.imageSize,
                    .imagePath = project.image,
                    .withoutArea = project.marks.size(),
                    .marks = std::move(project.marks),
                    .objects = project.objects};
        draft.doubtPositions("the project", "region");
        return draft;
    }
    if (object.has("shapes")) {
        return readLabelMe(object, path);
    }
    return isGeoJson(object) ? std::optional(readGeoJson(root)) : std::nullopt;
}

RegionOptions withNoticesAbout(const std::string& path, RegionOptions options) {
    options.notice = [path, give = options.notice](const std::string& line) {
        if (give) {
            give(path + ": " + line);
        }
    };
    return options;
}

std::unique_ptr<RegionSource> openJson(Content content, const std::string& path,
                                       const RegionOptions& options) {
    JsonOutline outline = scanJson(content);
    // A table's rows may have an image_id too.
    const bool isTable =
        outline.emptyAnnotations > 0 && !outline.segmented &&
        fromNextJsonValue(content.start()).starts_with('[') && [&] {
            const JsonDocument json(content.all());
            return isJsonTable(json.root()) && !JsonObject(json.root().first()).has("segmentation");
        }();
    if ((!outline.annotations.empty() && !isTable) ||
        (outline.members.contains("images") && !outline.members.contains("shapes"))) {
        return openCoco(std::move(content), std::move(outline), path, options);
    }
    const JsonDocument json(content.all());
    if (std::optional<Draft> draft = readJsonDraft(json.root(), path)) {
        return openDraft(std::move(*draft), path, options);
    }
    return openDrafts(isVia(json.root())
                          ? readVia(json.root())
                          : readPointList(json.root(), withNoticesAbout(path, options)),
                      path, options);
}

std::unique_ptr<RegionSource> openText(std::string_view text, const std::string& path,
                                       const RegionOptions& options, ClassFinder* classes) {
    if (trimmed(text).empty()) {
        throw Error("the file is empty; save or export the regions again");
    }
    const RegionOptions reading = withNoticesAbout(path, options);
    const std::string_view top = text.substr(0, 1 << 20);
    if (isXml(top)) {
        return openDrafts(readCvat(text, reading), path, options);
    }
    if (!options.columns.empty() || !isYolo(top) || hasTableHeader(top)) {
        return openDrafts(readTextTable(text, reading), path, options);
    }
    const YoloSet none;
    return openDraft(readYolo(text, classes ? classes->setFor(folderOf(path)) : none, reading),
                     path, options);
}

} // namespace

std::unique_ptr<RegionSource> openContent(Content content, const std::string& path,
                                          const RegionOptions& options, ClassFinder* classes) {
    const auto single = [&](Draft draft) { return openDraft(std::move(draft), path, options); };
    const std::string start = content.start();
    if (start.starts_with("Iout")) {
        return single(readImageJRoi(content.all(), path));
    }
    if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
        return single(readImageJZip(content.all()));
    }
    if (isImageContent(start)) {
        if (!looksLikeImage(start) && !hasImageExtension(path)) {
            throw Error("it has bytes that no text has, and is neither a label image nor ImageJ's "
                        "ROIs; if it is an archive, unpack it, and else export the regions again");
        }
        return openLabelImage(std::move(content), path, options);
    }
    content.decodeAsText();
    return isJsonContent(content.start()) ? openJson(std::move(content), path, options)
                                          : openText(content.all(), path, options, classes);
}

} // namespace region_io

std::unique_ptr<RegionSource> openRegions(const std::string& path, const RegionOptions& options) {
    using namespace region_io;
    if (std::error_code error; std::filesystem::is_directory(path, error)) {
        return openFolder(path, options);
    }
    ClassFinder classes;
    return blaming(path,
                   [&] { return openContent(Content(InputFile(path)), path, options, &classes); });
}

std::unique_ptr<RegionSource> openRegionBytes(std::string bytes, const std::string& name,
                                              const RegionOptions& options) {
    using namespace region_io;
    return blaming(name,
                   [&] { return openContent(Content(std::move(bytes)), name, options, nullptr); });
}

} // namespace txs::io
