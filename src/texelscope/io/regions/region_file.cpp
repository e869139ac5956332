#include "io/regions/region_file.hpp"

#include "io/regions/json_scan.hpp"
#include "io/regions/paths.hpp"
#include "io/regions/project_json.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/set_cache.hpp"

namespace txs::io {
namespace region_io {
namespace {

/// One image's regions, which serve every input.
class SingleSource final : public RegionSource {
public:
    SingleSource(std::string path, Draft draft, RegionOptions options)
        : path_(std::move(path)), draft_(std::move(draft)), options_(std::move(options)) {
        noticeWithoutArea(path_, draft_.withoutArea, options_);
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

Draft readAny(Content file, const std::string& path) {
    if (file.start().starts_with("\x89PNG")) {
        return readLabelImage(file.all(), path);
    }
    file.decodeAsText();
    scanJson(file);
    const JsonValue root(file.all());
    if (root.isObject() && isProject(JsonObject(root))) {
        Project project = projectFrom(JsonObject(root), folderOf(path));
        return {std::move(project.regions), project.imageSize, project.image};
    }
    return readPointList(root);
}

} // namespace
} // namespace region_io

std::unique_ptr<RegionSource> openRegions(const std::string& path, const RegionOptions& options) {
    using namespace region_io;
    return blaming(path, [&] {
        return std::make_unique<SingleSource>(path, readAny(Content(InputFile(path)), path),
                                              options);
    });
}

std::unique_ptr<RegionSource> openRegionBytes(std::string bytes, const std::string& name,
                                              const RegionOptions& options) {
    using namespace region_io;
    return blaming(name, [&] {
        return std::make_unique<SingleSource>(name, readAny(Content(std::move(bytes)), name),
                                              options);
    });
}

} // namespace txs::io
