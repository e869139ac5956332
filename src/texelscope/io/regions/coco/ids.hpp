#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "io/regions/writers.hpp"

/// The ids of a new COCO file. Each that came with the regions is kept if nothing else has it.
namespace txs::io::region_io {

/// The number that is an image's whole name, or else empty.
std::string idInName(std::string_view image);

/// Gives each empty one a number above the rest.
void fillIds(std::vector<std::string>& ids);

class CocoCategories {
public:
    /// Notes one region of the class. The result stands for it in `idOf`.
    std::size_t use(const std::string& name, const std::string& id);
    /// After the last use. The `listed` ones come first, and keep their ids.
    void settle(std::vector<RegionClass> listed);

    [[nodiscard]] const std::string& idOf(std::size_t use) const {
        return all_[uses_[use].place].id;
    }
    [[nodiscard]] const std::vector<RegionClass>& all() const { return all_; }

private:
    struct Use {
        RegionClass given;
        std::size_t regions = 0;
        std::size_t place = 0;
    };

    std::map<std::pair<std::string, std::string>, std::size_t> known_;
    std::vector<Use> uses_;
    std::vector<RegionClass> all_;
};

} // namespace txs::io::region_io
