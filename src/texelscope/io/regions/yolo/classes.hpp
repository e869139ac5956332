#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace txs::io::region_io {

using ClassNames = std::map<std::size_t, std::string>;

/// What the files beside a folder of YOLO labels say of them.
struct YoloSet {
    ClassNames names{};
    /// How many numbers the keypoints after a box take, by `kpt_shape`.
    std::size_t keypointNumbers = 0;
    /// The file that gave the names, if any did.
    std::string namesFile{};
    /// Of one keypoint: 2, or 3 with its visibility.
    std::size_t keypointSize = 3;
    /// By `flip_idx`: for each keypoint, the one on the other side.
    std::vector<std::size_t> partners{};
};

/// Finds the names of YOLO's class numbers, once for each folder. Threads may share one.
class ClassFinder {
public:
    /// `notice` gets a line that names the file.
    explicit ClassFinder(std::function<void(const std::string&)> notice = {})
        : notice_(std::move(notice)) {}

    /// From classes.txt or a YAML file's `names`, in the labels' folder or one of the two above it.
    /// Empty if there is none. Throws FileError.
    const YoloSet& setFor(const std::string& labelFolder);

private:
    std::function<void(const std::string&)> notice_;
    std::mutex mutex_;
    std::map<std::string, YoloSet> byFolder_;
};

} // namespace txs::io::region_io
