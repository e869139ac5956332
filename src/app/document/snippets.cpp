#include "document/snippets.hpp"

#include <cmath>

#include <fmt/core.h>

#include "core/error.hpp"

namespace txs::document {
namespace {

/// Each ring as its vertices, joined by commas, with `open` and `close` round each vertex.
std::vector<std::string> ringTexts(const std::vector<Region>& regions, char open, char close,
                                   bool floored) {
    std::vector<std::string> texts;
    for (const Region& region : regions) {
        for (const Part& part : region.parts) {
            if (part.bitmap) {
                throw Error("a bitmap region has no vertices to copy; export its mask instead");
            }
            for (const Ring& ring : part.rings) {
                std::string& text = texts.emplace_back(1, open);
                for (const Point at : ring) {
                    text += fmt::format("{}{}{}, {}{}", text.size() > 1 ? ", " : "", open,
                                        (floored ? std::floor(at.x) : at.x) + 0.0,
                                        (floored ? std::floor(at.y) : at.y) + 0.0, close);
                }
                text += close;
            }
        }
    }
    return texts;
}

std::string oneOrList(const std::vector<std::string>& texts, char open, char close) {
    if (texts.size() == 1) {
        return texts.front();
    }
    std::string list(1, open);
    for (const std::string& text : texts) {
        list += fmt::format("{}\n    {}", list.size() > 1 ? "," : "", text);
    }
    return list + '\n' + close;
}

} // namespace

std::string toJson(const std::vector<Region>& regions) {
    return oneOrList(ringTexts(regions, '[', ']', false), '[', ']');
}

std::string toNumpy(const std::vector<Region>& regions) {
    std::vector<std::string> arrays = ringTexts(regions, '[', ']', true);
    for (std::string& array : arrays) {
        array = fmt::format("np.array({}, dtype=np.int32)", array);
    }
    return oneOrList(arrays, '[', ']');
}

std::string toCpp(const std::vector<Region>& regions) {
    const std::vector<std::string> rings = ringTexts(regions, '{', '}', true);
    return (rings.size() == 1 ? "std::vector<cv::Point> polygon"
                              : "std::vector<std::vector<cv::Point>> polygons") +
           oneOrList(rings, '{', '}') + ";";
}

std::string shellQuote(const std::string& word) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,=@%";
    if (!word.empty() && word.front() != '=' &&
        word.find_first_not_of(plain) == std::string::npos) {
        return word;
    }
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
    }
    return quoted + "'";
}

std::string commandLine(const std::vector<std::string>& arguments) {
    std::string line = "texelscope";
    for (const std::string& argument : arguments) {
        line += ' ';
        line += shellQuote(argument);
    }
    return line;
}

} // namespace txs::document
