#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "io/paths.hpp"
#include "io/regions/outline.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

/// A short fraction that lands in the coordinate's pixel when it is multiplied out again.
std::string fractionText(double coordinate, int side) {
    constexpr double unit = 1e8;
    double steps = std::round(coordinate / side * unit);
    steps += std::floor(coordinate) - std::floor(steps / unit * side);
    return fmt::format("{:.8f}", steps / unit);
}

/// Training tools refuse a label that leaves the image.
bool staysInside(const Region& region, Size size) {
    const Rect allowed{0, 0, size.width + 1, size.height + 1};
    return enclose(pixelBounds(region), allowed) == allowed;
}

std::vector<Ring> labelRingsOf(const Region& region, const RegionSet& set, Redrawn& redrawn) {
    if (!isPlainPolygons(region) || !staysInside(region, *set.imageSize) ||
        !suitsRule(region, FillRule::OpenCv, set)) {
        redrawn.add(region);
        return traceForOpenCv(pixelsOf(region, set));
    }
    std::vector<Ring> rings;
    rings.reserve(region.parts.size());
    for (const Part& part : region.parts) {
        rings.push_back(part.rings[0]);
    }
    return rings;
}

/// The classes of a folder. New names get new numbers, so the labels already there keep theirs.
class ClassList {
public:
    explicit ClassList(const std::string& folder) : path_(folder + "/classes.txt") {
        ClassFinder finder;
        for (const auto& [number, name] : finder.namesFor(folder)) {
            if (number > 1'000'000) {
                throw Error("the class numbers beside it are too large to add to; write elsewhere");
            }
            while (lines_ < number) {
                append(std::to_string(lines_));
            }
            append(oneLine(name));
        }
        known_ = lines_;
    }

    static std::string oneLine(std::string_view name) {
        std::string line = repairUtf8(trimmed(name));
        std::replace_if(
            line.begin(), line.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
        return line.empty() ? "unnamed" : line;
    }

    std::size_t numberOf(const std::string& name) {
        if (!numbers_.contains(name)) {
            append(name);
        }
        return numbers_[name];
    }

    void save() const {
        if (lines_ > known_) {
            writeFile(path_, text_);
        }
    }

private:
    void append(const std::string& name) {
        numbers_.try_emplace(name, lines_++);
        text_ += name + '\n';
    }

    std::string path_;
    std::string text_;
    std::map<std::string, std::size_t> numbers_;
    std::size_t lines_ = 0;
    std::size_t known_ = 0;
};

} // namespace

Losses writeYolo(const std::string& path, const RegionSet& set) {
    const Size size = neededSize(set, "YOLO");
    if (nameOf(path) == "classes.txt") {
        throw Error("that name is for YOLO's list of classes; name the labels after their image");
    }
    ClassList classes(folderOf(path));
    Redrawn redrawn("YOLO", FillRule::OpenCv);
    std::size_t split = 0;
    std::size_t empty = 0;
    std::size_t renamed = 0;
    std::string text;
    for (const Region& region : set.regions) {
        const std::vector<Ring> rings = labelRingsOf(region, set, redrawn);
        const std::string name = ClassList::oneLine(region.name);
        if (rings.size() != 1) {
            ++(rings.empty() ? empty : split);
        }
        renamed += name != region.name ? 1U : 0U;
        for (const Ring& ring : rings) {
            text += std::to_string(classes.numberOf(name));
            for (const Point& vertex : ring) {
                text += fmt::format(" {} {}", fractionText(vertex.x, size.width),
                                    fractionText(vertex.y, size.height));
            }
            text += '\n';
        }
    }
    classes.save();
    writeFile(path, text);
    Losses losses = redrawn.losses("traced outlines");
    addLoss(losses, split, "split {} into a line for each part: a YOLO line holds one polygon");
    addLoss(losses, empty, "left out {} with no pixels in the image");
    addLoss(losses, renamed, "renamed {}: a class name is one line of text");
    return losses;
}

} // namespace txs::io::region_io
