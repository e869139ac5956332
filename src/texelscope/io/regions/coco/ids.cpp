#include "io/regions/coco/ids.hpp"

#include <algorithm>
#include <numeric>

#include "io/paths.hpp"
#include "io/regions/json_scan.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {

std::string idInName(std::string_view image) {
    const std::string_view stem = stemOf(image);
    return !stem.empty() && stem.size() < 16 && std::ranges::all_of(stem, isDigit)
               ? std::to_string(idNumber(stem))
               : "";
}

void fillIds(std::vector<std::string>& ids) {
    std::uint64_t highest = 0;
    for (const std::string& id : ids) {
        highest = std::max(highest, wholeId(id).value_or(0));
    }
    for (std::string& id : ids) {
        id = id.empty() ? std::to_string(++highest) : id;
    }
}

std::size_t CocoCategories::use(const std::string& name, const std::string& id) {
    const std::size_t use = known_.try_emplace({name, id}, uses_.size()).first->second;
    if (use == uses_.size()) {
        uses_.push_back({{name, id}});
    }
    ++uses_[use].regions;
    return use;
}

void CocoCategories::settle(std::vector<RegionClass> listed) {
    std::map<std::string, std::size_t> byId;
    std::map<std::string, std::size_t> byName;
    const auto add = [&](RegionClass category) {
        byName.try_emplace(category.name, all_.size());
        if (!category.id.empty() && !byId.try_emplace(category.id, all_.size()).second) {
            category.id.clear();
        }
        all_.push_back(std::move(category));
        return all_.size() - 1;
    };
    std::ranges::for_each(listed, add);
    // A region that was renamed in another tool still has its old class's id, so the most decide.
    std::vector<std::size_t> order(uses_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t use) {
        return uses_[use].given.id.empty() ? 0 : uses_[use].regions;
    });
    for (const std::size_t index : order) {
        Use& use = uses_[index];
        const auto& [name, id, byPlace] = use.given;
        const auto same = byId.find(id);
        use.place = same != byId.end() && (all_[same->second].name == name || name == id)
                        ? same->second
                    : byName.contains(name) ? byName[name]
                                            : add(use.given);
    }
    std::vector<std::string> ids;
    std::ranges::transform(all_, std::back_inserter(ids), &RegionClass::id);
    fillIds(ids);
    for (std::size_t index = 0; index < ids.size(); ++index) {
        all_[index].id = ids[index];
    }
}

} // namespace txs::io::region_io
