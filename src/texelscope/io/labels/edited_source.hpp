#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "io/labels/label_edits.hpp"

/// Regions that are being edited, as a batch sees them: the edits over what is on disk.
namespace txs::io::region_io {

/// The regions on disk. It opens them again once their file has changed.
class CurrentSource {
public:
    CurrentSource(std::string path, RegionOptions options);

    std::shared_ptr<RegionSource> get();
    /// Frees the index of a file that is about to change.
    void close();

private:
    std::string path_;
    RegionOptions options_;
    std::mutex mutex_;
    std::shared_ptr<RegionSource> source_;
    std::uint64_t stamp_ = 0;
};

/// What has regions of its own.
enum class Owner : std::uint8_t { Nothing, EachImage, EachFrame, EachFrameOfEachImage };

/// By their `editKey`.
using EditedImages = std::map<std::string, EditedImage>;
std::string editKey(Owner owner, const RegionTarget& target);

std::shared_ptr<RegionSource> editedSource(std::shared_ptr<CurrentSource> disk, EditedImages edits,
                                           Owner owner);

} // namespace txs::io::region_io
