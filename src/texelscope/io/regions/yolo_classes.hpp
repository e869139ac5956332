#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <string>

namespace txs::io::region_io {

using ClassNames = std::map<std::size_t, std::string>;

/// Finds the names of YOLO's class numbers, once for each folder. Threads may share one.
class ClassFinder {
public:
    /// From classes.txt or a YAML file's `names`, in the labels' folder or one of the two above it.
    /// Empty if there is none. Throws FileError.
    const ClassNames& namesFor(const std::string& labelFolder);

private:
    std::mutex mutex_;
    std::map<std::string, ClassNames> byFolder_;
};

} // namespace txs::io::region_io
