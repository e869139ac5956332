#include "filters/search.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string>
#include <tuple>

#include "filters/catalogue.hpp"

namespace txs::filters {
namespace {

/// In lower case, with a space before each word.
std::string spacedWords(std::string_view text) {
    std::string words = " ";
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        words += std::isalnum(code) != 0 ? static_cast<char>(std::tolower(code)) : ' ';
    }
    return words;
}

bool startsWordsOf(std::string_view text, const std::string& wanted) {
    const std::string words = spacedWords(text);
    std::istringstream each(wanted);
    for (std::string word; each >> word;) {
        if (words.find(' ' + word) == std::string::npos) {
            return false;
        }
    }
    return true;
}

} // namespace

std::string_view toString(Group group) {
    constexpr std::array<std::string_view, everyGroup.size()> names{
        "Tone", "Colour", "Smooth", "Detail", "Shape", "Combine", "Geometry", "Your own"};
    return names.at(static_cast<std::size_t>(group));
}

std::vector<const Definition*> search(std::string_view text) {
    const std::string wanted = spacedWords(text);
    std::vector<std::tuple<int, Group, const Definition*>> ranked;
    for (const Definition& filter : catalogue()) {
        const std::string known = filter.name + ' ' + filter.words;
        if (startsWordsOf(known + ' ' + filter.summary + ' ' + std::string(toString(filter.group)),
                          wanted)) {
            const int rank = wanted == ' ' + filter.name             ? 0
                             : startsWordsOf(filter.name, wanted)    ? 1
                             : !startsWordsOf(known, wanted)         ? 4
                             : startsWordsOf(filter.summary, wanted) ? 2
                                                                     : 3;
            ranked.emplace_back(rank, filter.group, &filter);
        }
    }
    std::ranges::sort(ranked);
    std::vector<const Definition*> found;
    found.reserve(ranked.size());
    for (const auto& [rank, group, filter] : ranked) {
        found.push_back(filter);
    }
    return found;
}

} // namespace txs::filters
