// Write-back to every format that has it: whatever is saved must read again.

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <random>

#include "io/file.hpp"
#include "io/labels/label_set.hpp"

namespace {

namespace fs = std::filesystem;
using namespace txs;

/// The first image that the file names, or else any.
io::RegionTarget firstImage(const std::string& path) {
    const std::vector<io::RegionTarget> images = io::openRegions(path)->images();
    return {images.empty() ? "1.png" : images[0].imagePath, Size{64, 48}};
}

void editEveryWay(std::vector<Region>& regions, FillRule rule) {
    const Region triangle = Region::polygon({{3, 4}, {30.5, 6}, {9, 25}}, rule, "1");
    if (regions.size() > 2) {
        regions.erase(regions.begin() + 1);
    }
    if (!regions.empty()) {
        regions.front().parts = triangle.parts;
        regions.back().name = "2";
    }
    regions.push_back(triangle);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const fs::path folder =
        fs::temp_directory_path() / ("texelscope-fuzz-" + std::to_string(std::random_device()()));
    fs::create_directories(folder);
    const std::string path = folder / "labels";
    io::writeFile(path, {reinterpret_cast<const char*>(data), size});
    const io::RegionOptions options{.rescale = true, .ignoreFolders = true};
    bool saved = false;
    try {
        const io::RegionTarget image = firstImage(path);
        io::LabelSet set(path, options);
        const auto labels = set.read(image);
        std::vector<Region> regions = labels->set->regions;
        editEveryWay(regions, set.rule());
        set.edit(labels, txs::shareRegions(regions));
        io::LabelSet::recover(set.unsavedText())->save();
        saved = true;
        io::openRegions(path, options)->regionsFor(image);
    } catch (const FileError&) {
        if (saved) {
            std::abort();
        }
    }
    fs::remove_all(folder);
    return 0;
}
