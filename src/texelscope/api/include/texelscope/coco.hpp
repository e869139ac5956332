#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <texelscope/regions.hpp>
#include <texelscope/types.hpp>

// COCO's annotations in memory, and its files of many images. RegionFile reads those.
// In a library that was built with TEXELSCOPE_WITH_FILES off, every call throws Error.

namespace texelscope {

/// A region for each annotation, which is the JSON text of one object. It is read as in a file, but
/// one with no area stays, as an empty region. With no size, that of any run lengths is taken.
TEXELSCOPE_API RegionSet regionsFromCoco(const std::vector<std::string>& annotations, int width = 0,
                                         int height = 0);

enum class CocoFile : std::uint8_t {
    /// Images, categories and annotations.
    Annotations,
    /// The list of scored masks that pycocotools' `loadRes` takes.
    Results
};

/// Writes any number of images' regions to one file, in little memory. The file takes its name only
/// in `finish`. One thread uses it.
class TEXELSCOPE_API CocoWriter {
public:
    /// `notice` is told of each thing that was left out or made up.
    CocoWriter(const std::string& path, CocoFile kind, const Notify& notice = {});

    /// One image's. The set has a size, and an image or regions with its id. Regions that have
    /// neither a class nor a name but their number are of the class "object".
    void add(const RegionSet& regions);
    void finish();

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace texelscope
