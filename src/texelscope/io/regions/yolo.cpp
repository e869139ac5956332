#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "core/limits.hpp"
#include "core/parse_number.hpp"
#include "io/regions/readers.hpp"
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

Part labelPart(std::string_view line) {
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
        return shapePart(Shape::between(Shape::Kind::Rectangle,
                                        {values[0] - values[2] / 2, values[1] - values[3] / 2},
                                        {values[0] + values[2] / 2, values[1] + values[3] / 2}),
                         FillRule::OpenCv);
    }
    Ring ring;
    for (std::size_t index = 0; index + 1 < values.size(); index += 2) {
        ring.push_back({values[index], values[index + 1]});
    }
    return partOf(std::move(ring));
}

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
    Draft draft{.normalized = true, .from = {.format = RegionFormat::Yolo}};
    for (std::size_t number = 1; !text.empty(); ++number) {
        const std::string_view whole = takeLine(text);
        std::string_view line = whole;
        const std::string_view first = takeWord(line);
        const bool title = draft.regions.empty() && !parseFraction(first) && !isLabelLine(whole);
        if (first.empty() || first.starts_with('#') || title) {
            continue;
        }
        within("line", number, [&] {
            Part part = labelPart(line);
            draft.charge(part.rings[0].size());
            Region& region = draft.add(classNameOf(first, classes), FillRule::OpenCv);
            region.parts.push_back(std::move(part));
            // Write-back finds the line by it.
            region.origin = number;
        });
    }
    return draft;
}

} // namespace txs::io::region_io
