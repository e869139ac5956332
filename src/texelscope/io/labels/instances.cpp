#include "io/labels/instances.hpp"

#include <utility>

#include "core/components.hpp"
#include "io/paths.hpp"
#include "io/regions/coco/coco.hpp"
#include "io/regions/delimited.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/json_scan.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

std::map<std::string, std::string> classesBesideMasks(const std::string& source) {
    const bool folder = isLabelFolder(source);
    const std::string path = resolvedPath("classes.csv", folder ? source : folderOf(source));
    std::map<std::string, std::string> names;
    if (fileStatus(path).kind != FileKind::File) {
        return names;
    }
    const std::string text = decodeText(readFile(path));
    const std::size_t delimiter = text.find_first_of(",;\t");
    for (RowReader rows(text, delimiter != std::string::npos ? text[delimiter] : ',');
         rows.next();) {
        std::string_view name = rows.row().cell(1);
        // The apostrophe that keeps a spreadsheet from running it.
        if (name.size() > 1 && name[0] == '\'' &&
            std::string_view("=+-@").find(name[1]) != name.npos) {
            name.remove_prefix(1);
        }
        if (const auto value = wholeId(rows.row().cell(0)); value && !name.empty()) {
            names.emplace(std::to_string(*value), name);
        }
    }
    return names;
}

void addPieces(const Region& region, const RegionSet& set, std::vector<Region>& pieces) {
    std::vector<SpanMask> masks = connectedSets(pixelsOf(region, set));
    if (masks.size() <= 1) {
        pieces.push_back(region);
        return;
    }
    Region piece = region;
    for (SpanMask& mask : masks) {
        piece.parts = {partOf(std::move(mask))};
        pieces.push_back(piece);
        piece.identity = piece.identity.ofCopy();
    }
}

} // namespace

void classifyNumbered(std::span<Region> regions) {
    for (Region& region : regions) {
        if (region.identity.classId.empty() && wholeId(region.name)) {
            region.name = classOfUnclassed;
        }
    }
}

InstanceMaker::InstanceMaker(Instancing wanted, const std::string& source,
                             const RegionFormat& format,
                             std::function<void(const std::string&)> notice)
    : wanted_(std::move(wanted)), source_(source), classesWanted_(format.holds.classes),
      notice_(std::move(notice)) {}

std::shared_ptr<const RegionSet> InstanceMaker::apply(const RegionSet& given) {
    const bool ofMask = given.from.format != nullptr && given.from.format->holds.pixelsAlone;
    if (ofMask && !names_) {
        names_ = classesBesideMasks(source_);
    }
    const bool named = ofMask && !names_->empty();
    if (wanted_.className.empty() && !wanted_.separate && !named) {
        if (ofMask && classesWanted_ && !given.regions.empty() && notice_) {
            std::exchange(notice_, {})(
                source_ + ": each value of a mask becomes a class, and one instance; if the values "
                          "are instances, name their class with --class, and if a value covers "
                          "several, add --separate");
        }
        return nullptr;
    }
    RegionSet set = given;
    std::vector<Region> pieces;
    for (Region& region : set.regions) {
        if (!wanted_.className.empty()) {
            region.name = wanted_.className;
            region.identity.classId.clear();
        } else if (named && names_->contains(region.name)) {
            region.identity.classId = std::exchange(region.name, names_->at(region.name));
        }
        if (wanted_.separate) {
            addPieces(region, set, pieces);
        }
    }
    if (wanted_.separate) {
        set.regions = std::move(pieces);
    }
    set.from = {.entry = set.from.entry, .unread = set.from.unread};
    return std::make_shared<const RegionSet>(std::move(set));
}

} // namespace txs::io::region_io
