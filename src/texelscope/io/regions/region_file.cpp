#include "io/regions/region_file.hpp"

#include <filesystem>

#include "io/paths.hpp"
#include "io/regions/project_json.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/set_cache.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io {
namespace region_io {
namespace {

/// One image's regions, which serve every input.
class SingleSource final : public RegionSource {
public:
    SingleSource(std::string path, Draft draft, RegionOptions options)
        : path_(std::move(path)), draft_(std::move(draft)), options_(std::move(options)) {
        draft_.from.file = path_;
        noticeWithoutArea(path_, draft_.withoutArea, options_);
        if (!draft_.doubt.empty() && options_.notice) {
            options_.notice(path_ + ": " + draft_.doubt);
        }
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        return blaming(path_, [&] {
            return cache_.get({}, target.size, [&] { return fit(draft_, target, options_); });
        });
    }

private:
    std::string path_;
    Draft draft_;
    RegionOptions options_;
    SetCache cache_;
};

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

Draft readJsonDraft(JsonValue root, const std::string& path) {
    if (root.isArray()) {
        const bool features = root.first().isObject() && isGeoJson(JsonObject(root.first()));
        return features ? readGeoJson(root) : readPointList(root);
    }
    const JsonObject object(root);
    if (isProject(object)) {
        Project project = projectFrom(object, folderOf(path));
        return {std::move(project.regions), project.imageSize, project.image};
    }
    if (object.has("shapes")) {
        return readLabelMe(object, path);
    }
    return isGeoJson(object) ? readGeoJson(root) : readPointList(root);
}

Draft readTextDraft(std::string_view text, const std::string& path, ClassFinder* classes) {
    if (trimmed(text).empty()) {
        throw Error("the file is empty; save or export the regions again");
    }
    const std::string_view top = text.substr(0, 1 << 20);
    if (hasVertexHeader(top) || !isYolo(top)) {
        return readVertexTable(text);
    }
    return classes ? readYolo(text, classes->namesFor(folderOf(path))) : readYolo(text, {});
}

} // namespace

std::unique_ptr<RegionSource> openContent(Content content, const std::string& path,
                                          const RegionOptions& options, ClassFinder* classes) {
    const auto single = [&](Draft draft) {
        return std::make_unique<SingleSource>(path, std::move(draft), options);
    };
    const std::string start = content.start();
    if (start.starts_with("Iout")) {
        return single(readImageJRoi(content.all(), path));
    }
    if (start.starts_with("PK\3\4") || start.starts_with("PK\5\6")) {
        return single(readImageJZip(content.all()));
    }
    if (isImageContent(start)) {
        return single(readLabelImage(content.all(), path));
    }
    content.decodeAsText();
    if (!isJsonContent(content.start())) {
        return single(readTextDraft(content.all(), path, classes));
    }
    JsonOutline outline = scanJson(content);
    if (!outline.annotations.empty() ||
        (outline.members.contains("images") && !outline.members.contains("shapes"))) {
        return openCoco(std::move(content), std::move(outline), path, options);
    }
    const JsonDocument json(content.all());
    return single(readJsonDraft(json.root(), path));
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
