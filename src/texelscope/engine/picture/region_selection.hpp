#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "io/regions/region_file.hpp"

namespace txs::engine {

/// Keeps only the regions that have certain names. Threads may share one.
class RegionSelection {
public:
    explicit RegionSelection(const std::vector<std::string>& names)
        : names_(names.begin(), names.end()), unseen_(names_) {}

    /// In their own order. For the same set twice in a row, the pointer is the same. Those that are
    /// chosen `toChange` the image are processed, whatever their file says.
    std::shared_ptr<const io::RegionSet> of(const std::shared_ptr<const io::RegionSet>& all,
                                            bool toChange = false);
    /// The names that no region has had so far.
    [[nodiscard]] std::set<std::string> unseen() const;

private:
    std::set<std::string> names_;
    mutable std::mutex mutex_;
    std::set<std::string> unseen_;
    std::pair<std::shared_ptr<const io::RegionSet>, bool> lastAsked_;
    std::shared_ptr<const io::RegionSet> lastGiven_;
};

/// Throws UsageError, listing the names that there are, if the source is sure to have no such
/// region. One whose regions differ from image to image may not know.
void checkRegionName(io::RegionSource& source, const std::string& name);

} // namespace txs::engine
