#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "io/paths.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/table/table.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"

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

bool isNearImage(double fraction) {
    return fraction >= -0.5 && fraction <= 1.5;
}

/// A class and then numbers, which are not pixels.
bool isLabelLine(std::string_view line) {
    if (takeWord(line).starts_with('#')) {
        return false;
    }
    std::size_t fractions = 0;
    for (std::size_t index = 0; index < boxNumbers; ++index) {
        const std::optional<double> value = smallNumberIn(takeWord(line));
        if (!value) {
            return false;
        }
        fractions += isNearImage(*value) ? 1U : 0U;
    }
    return fractions + 1 >= boxNumbers;
}

/// Refuses a file past the limit before anything is built from it.
void checkLabelCount(std::string_view text) {
    if (text.size() / 4 > limits::verticesInFile) {
        // Every number but a line's class follows a space.
        checkVertexCount(countWordsAfter(text, ' ') / 2);
    }
}

/// Nothing for a word, which is the class's name.
std::optional<std::size_t> classNumberOf(std::string_view word) {
    const std::optional<double> number = smallNumberIn(word);
    if (number && (!(*number >= 0 && *number < 1e15) || *number != std::floor(*number))) {
        throw Error(
            fmt::format("{} is not a class number; start each line with one", excerpt(word)));
    }
    return number ? std::optional(static_cast<std::size_t>(*number)) : std::nullopt;
}

/// After its shape, ultralytics writes any keypoints, then a confidence, then a track id.
struct LabelLine {
    std::size_t number = 0;
    std::string name{};
    std::string classId{};
    std::vector<double> values{};
    /// The last word has digits only, as a track id has.
    bool endsInDigits = false;

    [[nodiscard]] bool couldEndInId() const {
        return values.size() > boxNumbers && values.back() >= 1 &&
               values.back() == std::floor(values.back());
    }
    [[nodiscard]] bool endsInId() const { return couldEndInId() && values.back() > 1; }
    /// A tracker's boxes keep to the image, give or take a little.
    [[nodiscard]] bool startsWithBox() const {
        const auto fits = [](double centre, double size) {
            return std::abs(centre - 0.5) + size / 2 <= 0.55;
        };
        return fits(values[0], values[2]) && fits(values[1], values[3]);
    }
};

std::vector<LabelLine> labelLines(std::string_view text, const ClassNames& classes) {
    std::vector<LabelLine> lines;
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view whole = takeLine(text);
        std::string_view rest = whole;
        const std::string_view first = takeWord(rest);
        const bool title = lines.empty() && !smallNumberIn(first) && !isLabelLine(whole);
        if (first.empty() || first.starts_with('#') || title) {
            continue;
        }
        within("line", number, [&] {
            LabelLine& line = lines.emplace_back(LabelLine{number, std::string(first)});
            if (const std::optional<std::size_t> id = classNumberOf(first)) {
                const auto named = classes.find(*id);
                line.classId = std::to_string(*id);
                line.name =
                    named == classes.end() || named->second.empty() ? line.classId : named->second;
            }
            for (std::string_view word = takeWord(rest); !word.empty(); word = takeWord(rest)) {
                const std::optional<double> value = smallNumberIn(word);
                if (!value) {
                    throw Error(fmt::format("{} is not a number; correct it", excerpt(word)));
                }
                line.values.push_back(*value);
                line.endsInDigits = std::all_of(word.begin(), word.end(), isDigit);
            }
            if (line.values.size() < boxNumbers) {
                throw Error("it has too few numbers; give a class, then a box or a polygon");
            }
        });
    }
    return lines;
}

/// Whether every third number after the box is 0, 1 or 2, and some keypoint is visible.
bool showsVisibility(const std::vector<LabelLine>& lines) {
    bool visible = false;
    for (const LabelLine& line : lines) {
        if (line.values.size() != lines[0].values.size()) {
            return false;
        }
        for (std::size_t at = boxNumbers + 2; at < line.values.size(); at += 3) {
            if (line.values[at] != 0 && line.values[at] != 1 && line.values[at] != 2) {
                return false;
            }
            visible = visible || line.values[at] == 2;
        }
    }
    return visible;
}

/// Whether the rest of the line could be points that lie around the middle of its box. A polygon's
/// first vertex seldom lies so among the others.
bool looksLikeKeypoints(const std::vector<double>& values, std::size_t stride) {
    Point low{HUGE_VAL, HUGE_VAL};
    Point high{-HUGE_VAL, -HUGE_VAL};
    // Two numbers at the end may be a confidence and an id.
    const std::size_t end = values.size() - (values.back() == 1 && stride == 2 ? 2 : 0);
    for (std::size_t at = boxNumbers; at + stride <= end; at += stride) {
        // A keypoint that is not seen is at 0, 0.
        if (values[at] != 0 || values[at + 1] != 0) {
            const Point offset{(values[at] - values[0]) / values[2],
                               (values[at + 1] - values[1]) / values[3]};
            low = {std::min(low.x, offset.x), std::min(low.y, offset.y)};
            high = {std::max(high.x, offset.x), std::max(high.y, offset.y)};
        }
    }
    return std::min(low.x, low.y) > -0.6 && std::max(high.x, high.y) < 0.6 &&
           std::max(low.x, low.y) < 0 && std::min(high.x, high.y) > 0 &&
           std::max(high.x - low.x, high.y - low.y) > 0.3;
}

/// How the lines of one file are read.
struct LabelStyle {
    /// Each starts with a box, and the rest is passed over.
    bool boxes = false;
    bool trackIds = false;
};

LabelStyle labelStyle(const std::vector<LabelLine>& lines, const YoloSet& set,
                      const RegionOptions& options) {
    const auto all = [&](auto test) { return std::all_of(lines.begin(), lines.end(), test); };
    const bool ids = !all([](const LabelLine& line) { return !line.endsInId(); });
    if (options.numbers || lines.empty()) {
        return {options.numbers != NumberLayout::Polygon, ids};
    }
    const auto doubt = [&](std::string_view reading) {
        options.notice(
            fmt::format("line {} is read as {}; settle it with --shapes cxcywh for boxes, "
                        "or --shapes polygon",
                        lines[0].number, reading));
    };
    const std::size_t count = lines[0].values.size();
    if (set.keypointNumbers > 0 && all([&](const LabelLine& line) {
            return line.values.size() - boxNumbers - set.keypointNumbers <= 2;
        })) {
        return {true};
    }
    if (showsVisibility(lines)) {
        if (count == boxNumbers + 3 && lines.size() == 1) {
            doubt("a box and a keypoint, but could be a triangle and a track id");
        }
        return {true};
    }
    // No two lines have one id, so only a line on its own can leave it unclear.
    if (lines.size() == 1 && !ids && lines[0].couldEndInId() && count % 2 == 0) {
        if (count == boxNumbers + 2 && lines[0].endsInDigits && lines[0].startsWithBox()) {
            doubt("a box, a confidence and a track id, but could be a triangle");
            return {true};
        }
        if (lines[0].endsInDigits || count == boxNumbers + 2) {
            doubt("a polygon, but could end in a confidence and a track id");
            return {};
        }
    }
    for (const std::size_t stride : {2U, 3U}) {
        if (all([&](const LabelLine& line) {
                return line.values.size() == count && looksLikeKeypoints(line.values, stride);
            })) {
            doubt(
                "a polygon, but could be a box and keypoints, as kpt_shape in data.yaml would say");
            break;
        }
    }
    return {false, ids};
}

Part labelPart(const LabelLine& line, LabelStyle style, std::optional<NumberLayout> layout,
               ImageDrafts& shapes) {
    std::span<const double> values = line.values;
    if (style.boxes) {
        values = values.first(boxNumbers);
    } else if (style.trackIds && line.couldEndInId()) {
        values = values.first(values.size() - 1);
    }
    for (const double value : values) {
        if (!isNearImage(value)) {
            throw Error(fmt::format("'{}' is not a YOLO coordinate; give finite fractions of the "
                                    "image's size, or use --shapes cxcywh if a box is followed by "
                                    "keypoints or other numbers",
                                    value));
        }
    }
    // An odd number at the end is a prediction's confidence.
    values = values.first(values.size() / 2 * 2);
    if (values.size() > boxNumbers) {
        return shapes.shape(values, NumberLayout::Polygon);
    }
    return shapes.shape(values, style.boxes && layout ? layout : NumberLayout::CentreAndSize);
}

/// `rest` is what follows the shape and any keypoints.
Identity labelIdentity(const LabelLine& line, std::span<const double> rest, LabelStyle style) {
    Identity identity{.classId = line.classId};
    if (!rest.empty() && line.couldEndInId() && line.values.back() < 1e15 &&
        (rest.size() == 2 || style.trackIds)) {
        identity.id = std::to_string(static_cast<std::int64_t>(rest.back()));
        rest = rest.first(rest.size() - 1);
    }
    if (rest.size() == 1) {
        identity.score = rest[0];
    }
    return identity;
}

bool isYolo(std::string_view text) {
    for (int line = 0; line < mostTitleLines && !text.empty(); ++line) {
        if (isLabelLine(takeLine(text))) {
            return true;
        }
        text = trimmed(text);
    }
    return false;
}

Draft readYolo(std::string_view text, const YoloSet& set, const RegionOptions& options) {
    checkLabelCount(text);
    const std::vector<LabelLine> lines = labelLines(text, set.names);
    const LabelStyle style = labelStyle(lines, set, options);
    Draft draft{.normalized = true};
    ImageDrafts shapes;
    for (const LabelLine& line : lines) {
        within("line", line.number, [&] {
            Region& region = draft.add(line.name, FillRule::OpenCv);
            const Part& part =
                region.parts.emplace_back(labelPart(line, style, options.numbers, shapes));
            // Write-back finds the line by it.
            region.origin = line.number;
            region.rule = part.shape ? FillRule::Center : FillRule::OpenCv;
            std::size_t rest =
                line.values.size() - (part.shape ? boxNumbers : 2 * part.rings[0].size());
            if (style.boxes &&
                (rest > 2 || (set.keypointNumbers > 0 && rest >= set.keypointNumbers))) {
                draft.from.unread.insert("keypoints");
                const std::size_t stated = rest - set.keypointNumbers;
                rest = stated <= 2 ? stated : options.numbers ? 0 : rest % 3;
            }
            region.identity = labelIdentity(line, std::span(line.values).last(rest), style);
        });
    }
    return draft;
}

std::unique_ptr<RegionSource> openYolo(RegionFile& file) {
    const YoloSet none;
    return file.sourceOf(readYolo(
        file.content.all(),
        file.classes != nullptr ? file.classes->setFor(folderOf(file.path)) : none, file.reading));
}

} // namespace

const RegionFormat& yoloFormat() {
    static const RegionFormat format{.name = "yolo",
                                     .title = "YOLO",
                                     .extensions = {".txt"},
                                     .ownsExtensions = true,
                                     .boxRule = FillRule::Center,
                                     .syntax = RegionFormat::Syntax::Text,
                                     .recognises =
                                         [](RegionFile& file) {
                                             return file.options.columns.empty() &&
                                                    isYolo(file.top()) &&
                                                    !hasTableHeader(file.top());
                                         },
                                     .open = openYolo,
                                     .rewrite = rewriteYolo,
                                     .converts = true,
                                     .savesEdits = true,
                                     .holds = {.classes = true}};
    return format;
}

} // namespace txs::io::region_io
