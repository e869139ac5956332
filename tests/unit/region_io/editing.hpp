#pragma once

#include <functional>

#include "core/shape.hpp"
#include "helpers.hpp"
#include "io/labels/label_set.hpp"

namespace txs::test {

using Edit = std::function<void(std::vector<Region>&)>;

inline void edit(io::LabelSet& set, const io::RegionTarget& image, const Edit& change) {
    const auto labels = set.read(image);
    std::vector<Region> regions = copyRegions(set.regionsOf(*labels));
    change(regions);
    set.edit(labels, shareRegions(std::move(regions)));
}

inline io::SavedLabels editAndSave(const std::string& path, const io::RegionTarget& image,
                                   const Edit& change) {
    io::LabelSet set(path);
    edit(set, image, change);
    return set.save();
}

inline Part rectangle(double left, double top, double right, double bottom) {
    return shapePart({Shape::Kind::Rectangle, {left, top}, {right, bottom}}, FillRule::OpenCv);
}

/// `from` must be there.
inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
    return text.replace(text.find(from), from.size(), to);
}

} // namespace txs::test
