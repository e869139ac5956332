#pragma once

#include <string>
#include <vector>

#include "io/regions/region_file.hpp"

/// One writer for each format. Each returns a line for each kind of thing that was lost.
namespace txs::io::region_io {

using Losses = std::vector<std::string>;

Losses writeLabelMe(const std::string& path, const RegionSet& set);
Losses writeCoco(const std::string& path, const RegionSet& set);
Losses writeYolo(const std::string& path, const RegionSet& set);
Losses writeGeoJson(const std::string& path, const RegionSet& set);
Losses writeImageJ(const std::string& path, const RegionSet& set);

/// Within the image, if its size is known.
SpanMask pixelsOf(const Region& region, const RegionSet& set);
/// Whether the region's own parts cover the same pixels under `rule`.
bool suitsRule(const Region& region, FillRule rule, const RegionSet& set);
/// Whether each part is one ring of at least three vertices, and there is one.
bool isPlainPolygons(const Region& region);
/// The size of the image, which `format` cannot do without.
Size neededSize(const RegionSet& set, std::string_view format);

/// Adds `wording`, with "N regions" for its {}, unless there are none.
void addLoss(Losses& losses, std::size_t regions, std::string_view wording);

/// Counts the regions that were stored by their pixels, and words the loss.
class Redrawn {
public:
    Redrawn(std::string_view format, FillRule rule) : format_(format), rule_(rule) {}
    void add(const Region& region);
    /// `storedAs` is such as "masks".
    [[nodiscard]] Losses losses(std::string_view storedAs) const;

private:
    std::string_view format_;
    FillRule rule_;
    std::size_t forRule_ = 0;
    std::size_t forShape_ = 0;
};

} // namespace txs::io::region_io
