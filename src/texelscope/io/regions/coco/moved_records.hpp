#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/regions/label_move.hpp"
#include "io/regions/writers.hpp"

namespace txs::io::region_io {

/// Rewrites the annotations of images that have another size, or whose pixels have been moved.
class MovedRecords {
public:
    /// Whether the set's records need it.
    static bool differ(const RegionSet& set);

    /// `region` is the annotation's, on the new frame, or null if it has none.
    std::string text(const std::string& annotation, const Region* region, const RegionSet& set,
                     Writing& writing);

private:
    /// For each of a category's keypoints, the one on the other side. Empty if it names none.
    const std::vector<std::size_t>& partnersIn(const std::string& shell,
                                               const std::string& category);

    std::optional<std::map<std::string, std::vector<std::size_t>>> partners_;
};

} // namespace txs::io::region_io
