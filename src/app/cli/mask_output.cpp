#include "cli/mask_output.hpp"

#include <fstream>
#include <iterator>

#include "cli/console.hpp"
#include "engine/batch/outputs.hpp"
#include "engine/inputs/posix_files.hpp"
#include "io/image/image_writer.hpp"
#include "io/paths.hpp"

namespace txs::cli {

void writeClassTable(const engine::ClassValues& classes, const std::string& folder) {
    const std::string path = folder + (folder.ends_with('/') ? "" : "/") + "classes.csv";
    const std::string table = classes.table();
    // Not through io, where looking would count as reading an input.
    std::ifstream file(path, std::ios::binary);
    const std::string old(std::istreambuf_iterator<char>(file), {});
    if (old == table) {
        return;
    }
    if (!old.empty() && !old.starts_with("id,name\n")) {
        throw FileError(
            path, "this is not the table of some masks' classes; move it, or name another folder");
    }
    engine::makeFoldersFor(path);
    io::writeFile(path, table);
    if (!old.empty()) {
        report(path + ": the classes have changed, so older masks in this folder may not match it");
    }
}

void prepareMasks(engine::Job& job) {
    if (!job.masks) {
        return;
    }
    const engine::ImageOutput& output = *job.images;
    if (!output.folder || !output.extension.empty()) {
        io::checkMaskPath(output.folder ? output.path + "/*" + output.extension : output.path);
    }
    if (job.masks->kind == engine::MaskKind::Classes) {
        job.masks->classes = engine::classValuesOf(job);
        writeClassTable(job.masks->classes,
                        output.folder ? output.path : io::folderOf(output.path));
    }
}

} // namespace txs::cli
