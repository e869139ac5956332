#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "io/regions/region_file.hpp"

namespace txs::io {

/// What masks do not say about their instances.
struct Instancing {
    /// Every region is of this class, unless it is empty.
    std::string className{};
    /// Each 8-connected piece of a region becomes one of its own.
    bool separate = false;
};

namespace region_io {

/// Gives one class to those that have none and are named by a number, as objects are. A training
/// set must not take their numbers for classes.
void classifyNumbered(std::span<Region> regions);

/// Gives the regions of a conversion their classes, and parts them.
class InstanceMaker {
public:
    /// `source` is the file or folder that is converted. If `format` has classes, `notice` hears
    /// where a label image's values are taken for them.
    InstanceMaker(Instancing wanted, const std::string& source, const RegionFormat& format,
                  std::function<void(const std::string&)> notice);

    /// Null if it leaves them as they are. The source's records do not stand for new ones.
    std::shared_ptr<const RegionSet> apply(const RegionSet& given);

private:
    Instancing wanted_;
    std::string source_;
    bool classesWanted_;
    std::function<void(const std::string&)> notice_;
    /// From the classes.csv that `mask --classes` leaves beside its masks, by value.
    std::optional<std::map<std::string, std::string>> names_;
};

} // namespace region_io
} // namespace txs::io
