#include "io/regions/conversion.hpp"

#include <fmt/format.h>

#include "io/paths.hpp"
#include "io/regions/draft.hpp"

namespace txs::io::region_io {

Conversion::Conversion(std::string path, RegionFormat format, std::vector<std::string> classes)
    : path_(std::move(path)), format_(format), writing_{.classes = std::move(classes)},
      listed_(writing_.classes.begin(), writing_.classes.end()) {
    if (format == RegionFormat::LabelImage) {
        throw FileError(path_, "regions are not converted to a label image; use mask --labels");
    }
    if (format == RegionFormat::Coco) {
        coco_.emplace(path_, writing_);
    }
}

bool Conversion::canCopy(const std::string& file, const RegionSet& set) const {
    const Provenance& from = set.from;
    if (from.format != format_ || (from.imageSize && from.imageSize != set.imageSize)) {
        return false;
    }
    if (format_ != RegionFormat::Yolo) {
        return true;
    }
    // Its class numbers must mean the same there.
    ClassFinder finder;
    const YoloSet& here = finder.setFor(folderOf(from.file));
    const YoloSet& there = finder.setFor(folderOf(file));
    const bool gapless = here.names.empty() || here.names.rbegin()->first + 1 == here.names.size();
    return here.keypointNumbers == there.keypointNumbers &&
           (here.names == there.names || (there.names.empty() && gapless));
}

void Conversion::listClasses(const RegionSet& set, bool copying) {
    const auto list = [&](const std::string& name) {
        if (listed_.insert(name).second) {
            writing_.classes.push_back(name);
        }
    };
    if (set.from.format == RegionFormat::Yolo &&
        sourceFolders_.insert(folderOf(set.from.file)).second) {
        for (const std::string& name : YoloClassList(folderOf(set.from.file)).names()) {
            list(name);
        }
    }
    for (std::size_t index = 0; !copying && index < set.regions.size(); ++index) {
        list(set.regions[index].name);
    }
}

void Conversion::add(const std::string& file, const std::string& imageName, const RegionSet& set,
                     bool asRead) {
    blaming(coco_ ? path_ : file, [&] {
        const bool copying = asRead && !coco_ && canCopy(file, set);
        if (!copying) {
            unread_.insert(set.from.unread.begin(), set.from.unread.end());
        }
        if (coco_) {
            coco_->add(imageName, newFile(path_, set));
            return;
        }
        Revision revision = newFile(
            file,
            copying ? RegionSet{.imageSize = set.imageSize, .imagePath = set.imagePath} : set);
        if (copying) {
            revision.original = readFile(set.from.file);
        }
        if (format_ == RegionFormat::Yolo) {
            listClasses(set, copying);
        }
        writeFile(file, formatOf(format_).rewrite(revision, writing_));
    });
}

std::vector<std::string> Conversion::finish() {
    if (coco_) {
        coco_->finish();
    }
    for (const auto& [file, bytes] : writing_.classFiles()) {
        writeFile(file, bytes);
    }
    std::vector<std::string> lines = writing_.losses.lines(path_);
    if (!unread_.empty()) {
        lines.push_back(fmt::format("{}: left out what only the source holds: {}", path_,
                                    fmt::join(unread_, ", ")));
    }
    return lines;
}

} // namespace txs::io::region_io
