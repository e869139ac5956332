#include "document/numbering.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_set>

namespace txs::document {
namespace {

/// 0 unless its name is a number, and no class.
std::uint64_t numberNamed(const Region& region) {
    const std::string& name = region.name;
    std::uint32_t number = 0;
    const char* end = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
    return end == name.data() + name.size() && region.identity.classId != name ? number : 0;
}

} // namespace

std::uint64_t highestNumber(const Region& region) {
    return std::max(numberNamed(region), region.identity.number);
}

std::uint64_t highestNumber(const ItemList& items) {
    std::uint64_t highest = 0;
    for (const Item& item : items) {
        highest = std::max(highest, highestNumber(*item.whole()));
    }
    return highest;
}

void giveWay(std::vector<Region>& regions, const ItemList& items, bool namesAreClasses) {
    std::unordered_set<std::uint64_t> wantedNumbers;
    std::unordered_set<std::string_view> wantedIds;
    for (const Region& region : regions) {
        wantedNumbers.insert({numberNamed(region), region.identity.number});
        wantedIds.insert(region.identity.id);
    }
    wantedNumbers.erase(0);
    wantedIds.erase("");
    if (wantedNumbers.empty() && wantedIds.empty()) {
        return;
    }
    std::unordered_set<std::uint64_t> numbers;
    std::unordered_set<std::string_view> ids;
    for (const Item& item : items) {
        for (const std::uint64_t number :
             {numberNamed(*item.region), item.region->identity.number}) {
            if (wantedNumbers.contains(number)) {
                numbers.insert(number);
            }
        }
        if (wantedIds.contains(item.region->identity.id)) {
            ids.insert(item.region->identity.id);
        }
    }
    for (Region& region : regions) {
        if (!namesAreClasses && numbers.contains(numberNamed(region))) {
            region.name.clear();
        }
        if (numbers.contains(region.identity.number)) {
            region.identity.number = 0;
        }
        if (ids.contains(region.identity.id)) {
            region.identity.id.clear();
        }
    }
}

} // namespace txs::document
