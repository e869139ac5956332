#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "core/parse_number.hpp"
#include "io/paths.hpp"
#include "io/regions/outline.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

constexpr std::size_t boxNumbers = 4;

std::string_view takeWord(std::string_view& line) {
    line = trimmed(line);
    const std::string_view word(line.begin(), std::find_if(line.begin(), line.end(), [](char c) {
                                    return c == ' ' || c == '\t';
                                }));
    line.remove_prefix(word.size());
    return word;
}

/// No value reaches 1,000, so a comma can only be a decimal one.
std::optional<double> parseFraction(std::string_view word) {
    if (const std::optional<double> plain = parseNumber(word)) {
        return plain;
    }
    std::string text(word);
    std::replace(text.begin(), text.end(), ',', '.');
    return parseNumber(text);
}

bool isLabelLine(std::string_view line) {
    if (takeWord(line).starts_with('#')) {
        return false;
    }
    for (std::size_t index = 0; index < boxNumbers; ++index) {
        if (!parseFraction(takeWord(line))) {
            return false;
        }
    }
    return true;
}

/// Refuses a file past the limit before anything is built from it.
void checkLabelCount(std::string_view text) {
    if (text.size() / 4 > limits::verticesInFile) {
        // Every number but a line's class follows a space.
        checkVertexCount(countWordsAfter(text, ' ') / 2);
    }
}

std::string classNameOf(std::string_view word, const ClassNames& classes) {
    const std::optional<double> number = parseFraction(word);
    if (!number) {
        return repairUtf8(word);
    }
    if (!(*number >= 0 && *number < 1e15) || *number != std::floor(*number)) {
        throw Error(
            fmt::format("{} is not a class number; start each line with one", excerpt(word)));
    }
    const auto found = classes.find(static_cast<std::size_t>(*number));
    return found == classes.end() ? std::to_string(static_cast<std::size_t>(*number))
                                  : found->second;
}

Ring labelRing(std::string_view line) {
    std::vector<double> values;
    for (std::string_view word = takeWord(line); !word.empty(); word = takeWord(line)) {
        const std::optional<double> value = parseFraction(word);
        if (!value || !(*value >= -0.5 && *value <= 1.5)) {
            throw Error(fmt::format("{} is not a YOLO coordinate; give finite fractions of the "
                                    "image's size, from 0 to 1",
                                    excerpt(word)));
        }
        values.push_back(*value);
    }
    if (values.size() < boxNumbers) {
        throw Error("it has too few numbers; give a class, then a box or a polygon");
    }
    // An odd number at the end is a prediction's confidence.
    if (values.size() / 2 * 2 == boxNumbers) {
        return boxRing({values[0] - values[2] / 2, values[1] - values[3] / 2},
                       {values[0] + values[2] / 2, values[1] + values[3] / 2});
    }
    Ring ring;
    for (std::size_t index = 0; index + 1 < values.size(); index += 2) {
        ring.push_back({values[index], values[index + 1]});
    }
    return ring;
}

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

bool isYolo(std::string_view text) {
    for (int line = 0; line < mostTitleLines && !text.empty(); ++line) {
        if (isLabelLine(takeLine(text))) {
            return true;
        }
        text = trimmed(text);
    }
    return false;
}

Draft readYolo(std::string_view text, const ClassNames& classes) {
    checkLabelCount(text);
    Draft draft{.normalized = true};
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view whole = takeLine(text);
        std::string_view line = whole;
        const std::string_view first = takeWord(line);
        const bool title = draft.regions.empty() && !parseFraction(first) && !isLabelLine(whole);
        if (first.empty() || first.starts_with('#') || title) {
            continue;
        }
        within("line", number, [&] {
            Ring ring = draft.accept(labelRing(line));
            draft.add(classNameOf(first, classes), FillRule::OpenCv)
                .parts.push_back(partOf(std::move(ring)));
        });
    }
    return draft;
}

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
