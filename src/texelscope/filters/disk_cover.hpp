#pragma once

#include <vector>

namespace txs::filters {

/// Squares of one size whose union is the disk x² + y² <= radius², less its four tips. There are
/// under three for each unit of the radius, so that is what the least of a disk costs once the
/// least of each square is known.
struct DiskCover {
    struct Center {
        int x;
        int y;
    };

    explicit DiskCover(int radius);

    /// A square's side is twice this, plus one.
    int half;
    /// From the top row down.
    std::vector<Center> centers;
};

} // namespace txs::filters
