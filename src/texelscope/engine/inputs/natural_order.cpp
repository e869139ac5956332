#include "engine/inputs/natural_order.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "io/strings.hpp"

namespace txs::engine {
namespace {

/// Text whose byte order is the natural order: a number becomes '0', its length and its digits.
void makeSortKey(std::string_view name, std::string& key) {
    key.clear();
    for (std::size_t at = 0; at < name.size();) {
        if (!io::isDigit(name[at])) {
            key += io::lowerLetter(name[at++]);
            continue;
        }
        while (at < name.size() && name[at] == '0') {
            ++at;
        }
        const std::size_t first = at;
        while (at < name.size() && io::isDigit(name[at])) {
            ++at;
        }
        key += '0';
        key += static_cast<char>(std::min<std::size_t>(at - first, 255));
        key += name.substr(first, at - first);
    }
}

std::size_t sharedKeyLength(std::span<const std::string_view> names) {
    std::string shared;
    std::string key;
    makeSortKey(names.front(), shared);
    for (std::size_t i = 1; i < names.size() && !shared.empty(); ++i) {
        makeSortKey(names[i], key);
        shared.erase(std::mismatch(shared.begin(), shared.end(), key.begin(), key.end()).first,
                     shared.end());
    }
    return shared.size();
}

} // namespace

bool naturalLess(std::string_view a, std::string_view b) {
    thread_local std::string keyA;
    thread_local std::string keyB;
    makeSortKey(a, keyA);
    makeSortKey(b, keyB);
    return keyA != keyB ? keyA < keyB : a < b;
}

std::vector<std::uint32_t> naturalOrder(std::span<const std::string_view> names) {
    if (names.empty()) {
        return {};
    }
    // The first 16 bytes in which the keys can differ settle nearly every comparison.
    struct Head {
        std::array<std::uint64_t, 2> words{};
        std::uint32_t position = 0;
    };
    const std::size_t shared = sharedKeyLength(names);
    std::vector<Head> heads(names.size());
    std::string key;
    for (std::uint32_t i = 0; i < names.size(); ++i) {
        makeSortKey(names[i], key);
        key.resize(shared + 16);
        for (std::size_t at = 0; at < 16; ++at) {
            std::uint64_t& word = heads[i].words[at / 8];
            word = word << 8 | static_cast<unsigned char>(key[shared + at]);
        }
        heads[i].position = i;
    }
    std::sort(heads.begin(), heads.end(), [&](const Head& a, const Head& b) {
        if (a.words[0] != b.words[0]) {
            return a.words[0] < b.words[0];
        }
        return a.words[1] != b.words[1] ? a.words[1] < b.words[1]
                                        : naturalLess(names[a.position], names[b.position]);
    });
    std::vector<std::uint32_t> order(names.size());
    std::transform(heads.begin(), heads.end(), order.begin(),
                   [](const Head& head) { return head.position; });
    return order;
}

} // namespace txs::engine
