#include "filters/disk_cover.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace txs::filters {

// The squares are as large as those next to the tips can be. It works on one quarter of the disk.
DiskCover::DiskCover(int radius) : half(static_cast<int>(std::sqrt(2 * radius - 1))) {
    half = std::min(half, radius - 1);
    const auto inDisk = [&](int x, int y) { return x * x + y * y <= radius * radius; };
    std::vector<char> covered(static_cast<std::size_t>(radius * radius));
    const auto at = [&](int x, int y) { return covered.begin() + (y * radius + x); };
    const auto place = [&](int x, int y) {
        bool needed = false;
        for (int row = std::max(y - half, 0); row <= y + half; ++row) {
            const auto first = at(std::max(x - half, 0), row);
            const auto end = at(x + half + 1, row);
            needed = needed || std::find(first, end, 0) != end;
            std::fill(first, end, 1);
        }
        for (int mirror = 0; needed && mirror < 4; ++mirror) {
            if ((x > 0 || mirror % 2 == 0) && (y > 0 || mirror < 2)) {
                centers.push_back({mirror % 2 == 0 ? x : -x, mirror < 2 ? y : -y});
            }
        }
    };
    const auto placeUnder = [&](const auto& wanted) {
        for (int y = radius - 1; y >= 0; --y) {
            for (int x = radius - 1; x >= 0; --x) {
                if (inDisk(x, y) && *at(x, y) == 0 && wanted(x, y)) {
                    place(std::max(x - half, 0), std::max(y - half, 0));
                }
            }
        }
    };
    placeUnder([&](int x, int y) { return !inDisk(x + 1, y) && !inDisk(x, y + 1); });
    for (int y = 0; y + half < radius; y += 2 * half + 1) {
        for (int x = 0; x + half < radius && inDisk(x + half, y + half); x += 2 * half + 1) {
            place(x, y);
        }
    }
    placeUnder([](int, int) { return true; });
    std::ranges::sort(centers, {}, [](Center center) { return std::tuple(center.y, center.x); });
}

} // namespace txs::filters
