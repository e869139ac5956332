#include "cli/region_paths.hpp"

#include <fstream>
#include <set>
#include <vector>

#include <fmt/core.h>

#include "engine/posix_files.hpp"
#include "io/image/image_file.hpp"
#include "io/strings.hpp"

namespace txs::cli {
namespace {

/// Or an empty file, which is how one begins.
bool isResultTable(const std::string& path) {
    std::string start(11, '\0');
    std::ifstream(path).read(start.data(), static_cast<std::streamsize>(start.size()));
    return start == "file,frame," || start[0] == '\0';
}

bool mayHoldRegions(const std::string& path) {
    const std::string_view extension = std::string_view(path).substr(path.rfind('.') + 1);
    if (io::isAnyOf(extension, {"csv", "tsv"})) {
        return !isResultTable(path);
    }
    return io::hasImageExtension(path) ||
           io::isAnyOf(extension, {"json", "geojson", "txt", "zip", "roi", "yaml"});
}

} // namespace

void visitRegionFiles(const std::string& path,
                      const std::function<void(const std::string&)>& visit) {
    if (engine::fileStatus(path).kind == engine::FileKind::File) {
        visit(path);
    }
    std::set<engine::FileIdentity> seen;
    for (std::vector<std::string> folders{path}; !folders.empty();) {
        const std::string folder = std::move(folders.back());
        folders.pop_back();
        const engine::FileStatus status = engine::fileStatus(folder);
        if (status.kind != engine::FileKind::Folder || !seen.insert(status.identity).second) {
            continue;
        }
        engine::readFolder(folder, [&](std::string_view name, engine::FileKind kind) {
            std::string child = fmt::format("{}/{}", folder, name);
            if (kind == engine::FileKind::Folder) {
                folders.push_back(std::move(child));
            } else if (kind == engine::FileKind::File && mayHoldRegions(child)) {
                visit(child);
            }
        });
    }
}

} // namespace txs::cli
