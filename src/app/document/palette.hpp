#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <utility>

namespace txs::document {

/// 0xRRGGBB. Shades that are near in number are far apart in hue, and none is the objects' yellow.
std::uint32_t paletteColor(std::size_t shade);

/// Gives each class a shade of its own, in the order in which they are first asked for. Threads may
/// share one.
class ClassShades {
public:
    /// A class has another in each file, which tells a result from the truth.
    std::size_t of(const std::string& name, std::uint64_t file = 0);
    /// The same for the first file, but it uses up none on a name that may never become a class.
    [[nodiscard]] std::size_t peek(const std::string& name) const;

private:
    mutable std::mutex mutex_;
    std::map<std::pair<std::uint64_t, std::string>, std::size_t> shades_;
};

} // namespace txs::document
