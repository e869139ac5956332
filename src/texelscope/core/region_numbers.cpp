#include "core/region_numbers.hpp"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

namespace txs {
namespace {

/// 0 unless the name is a whole number, as it would be printed.
std::uint64_t numberInName(const Region& region) {
    const std::string& name = region.name;
    std::uint64_t number = 0;
    const char* end = std::from_chars(name.data(), name.data() + name.size(), number).ptr;
    return end == name.data() + name.size() && !name.starts_with('0') ? number : 0;
}

} // namespace

std::vector<std::uint64_t> labelNumbers(std::span<const Region> regions) {
    // A name such as a date is no label.
    constexpr std::uint64_t longestName = 65535;
    std::unordered_map<std::uint64_t, std::size_t> uses;
    for (const Region& region : regions) {
        ++uses[numberInName(region)];
    }
    std::vector<std::uint64_t> numbers(regions.size());
    std::unordered_set<std::uint64_t> taken{0};
    std::uint64_t spare = regions.size();
    for (std::size_t index = 0; index < regions.size(); ++index) {
        const Identity& identity = regions[index].identity;
        const std::uint64_t named = numberInName(regions[index]);
        const bool byName = named > 0 && named <= longestName && uses[named] == 1 &&
                            identity.classId != regions[index].name;
        if (const std::uint64_t own = byName ? named : identity.number; taken.insert(own).second) {
            numbers[index] = own;
            spare = std::max(spare, own);
        }
    }
    for (std::size_t index = 0; index < regions.size(); ++index) {
        for (std::uint64_t wanted = index + 1; numbers[index] == 0;) {
            taken.insert(wanted).second ? numbers[index] = wanted : wanted = ++spare;
        }
    }
    return numbers;
}

void numberAfter(std::span<const Region> others, std::span<Region> objects) {
    std::uint64_t highest = 0;
    for (const Region& region : others) {
        highest = std::max({highest, region.identity.number, numberInName(region)});
    }
    for (Region& object : objects) {
        object.identity.number = highest + numberInName(object);
        object.name = std::to_string(object.identity.number);
    }
}

} // namespace txs
