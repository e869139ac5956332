#include "io/labels/label_files.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include <fmt/core.h>

#include "io/file.hpp"
#include "io/image/image_file.hpp"
#include "io/image/image_writer.hpp"
#include "io/image/png_chunks.hpp"
#include "io/labels/label_set.hpp"
#include "io/paths.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/label_image/label_image.hpp"
#include "io/regions/label_image/stored_pixels.hpp"
#include "io/regions/labelme/labelme.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/writers.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"

namespace txs::io {

std::uint64_t fileStamp(const std::string& path) {
    const FileStatus file = fileStatus(path);
    if (file.kind == FileKind::Missing) {
        return 0;
    }
    // Not the time of its last change of any kind, which a new link or mode moves too.
    constexpr std::uint64_t mixer = 0x9E3779B97F4A7C15;
    const auto written = static_cast<std::uint64_t>(file.modifiedNanoseconds);
    return ((written * mixer + file.bytes) * mixer + file.identity.second) << 1 | 1;
}

namespace region_io {

namespace fs = std::filesystem;

std::vector<std::string> labelFilesIn(const std::string& folder, std::size_t most) {
    std::vector<std::string> files;
    std::vector<std::string> images;
    std::error_code error;
    fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied,
                                        error);
    for (; !error && at != decltype(at)() && files.size() < most; at.increment(error)) {
        const std::string& file = at->path().native();
        if (nameOf(file).starts_with('.') ||
            isAnyOf(nameOf(file), {"__MACOSX", "classes.txt", "classes.csv"})) {
            at.disable_recursion_pending();
        } else if (regionExtensionRank(file) == SIZE_MAX) {
            continue;
        } else if (!isImageName(file)) {
            files.push_back(file);
        } else if (images.size() < most) {
            images.push_back(file);
        }
        if (extensionOf(file) == ".zarr") {
            at.disable_recursion_pending();
        }
    }
    if (error) {
        throw FileError(folder,
                        fmt::format("cannot list the folder: {}; check it", error.message()));
    }
    if (files.empty()) {
        files = std::move(images);
    }
    std::sort(files.begin(), files.end());
    return files;
}

RegionSet readLabelFile(const std::string& file, const RegionTarget& target,
                        RegionOptions options) {
    options.forWriting = true;
    ClassFinder classes(options.notice);
    return *openFolderFile(file, options, classes)->regionsFor(target);
}

RegionSet readAtAnySize(const std::string& file, RegionOptions options) {
    options.rescale = true;
    options.notice = {};
    return readLabelFile(file, {.size = Size{1024, 1024}}, std::move(options));
}

std::vector<std::string> classesIn(std::span<const RegionSet> sets) {
    // More are the names of regions, and not of classes.
    constexpr std::size_t mostNames = 10'000;
    std::vector<std::string> names;
    if (!sets.empty() && sets[0].from.format == &yoloFormat()) {
        names = YoloClassList(folderOf(sets[0].from.file)).names();
    }
    std::set<std::string> others;
    for (const RegionSet& set : sets) {
        for (const Region& region : set.regions) {
            if (others.size() < mostNames) {
                others.insert(region.name);
            }
        }
    }
    for (const std::string& name : names) {
        others.erase(name);
    }
    names.insert(names.end(), others.begin(), others.end());
    return names;
}

LabelFolder::LabelFolder(std::string path, const RegionOptions& options,
                         const RegionFormat* ifEmpty)
    : path_(std::move(path)) {
    // Opening a folder must not take as long as reading it.
    constexpr std::size_t mostFiles = 500;
    constexpr std::uintmax_t mostBytes = 16 << 20;
    constexpr std::size_t mostImages = 4;
    // By name, which is empty for all that cannot be saved to.
    std::map<std::string_view, std::vector<RegionSet>> byFormat;
    std::uintmax_t bytes = 0;
    for (const std::string& file : labelFilesIn(path_, mostFiles)) {
        try {
            RegionSet set = readAtAnySize(file, options);
            for (Region& region : set.regions) {
                region.parts.clear();
                followsFrames_ = followsFrames_ || !std::exchange(region.frames, {})->isEvery();
            }
            const RegionFormat* format = set.from.format;
            byFormat[isWrittenBack(format) && !set.from.readOnly && format->rewrite != nullptr
                         ? format->name
                         : ""]
                .push_back(std::move(set));
        } catch (const FileError&) {
            // It is reported if an image asks for it.
        }
        std::error_code error;
        bytes += hasImageExtension(file) ? mostBytes / mostImages : fs::file_size(file, error);
        if (bytes >= mostBytes && !byFormat.empty()) {
            break;
        }
    }
    const auto commonest =
        std::max_element(byFormat.begin(), byFormat.end(), [](const auto& a, const auto& b) {
            return a.second.size() < b.second.size();
        });
    if (commonest == byFormat.end()) {
        classes_ = ifEmpty != nullptr ? std::vector<std::string>() : YoloClassList(path_).names();
        format_ = ifEmpty != nullptr ? ifEmpty
                  : classes_.empty() ? &labelMeFormat()
                                     : &yoloFormat();
        return;
    }
    format_ = commonest->first.empty() ? nullptr : commonest->second[0].from.format;
    example_ = commonest->second[0].from.file;
    classes_ = classesIn(commonest->second);
}

std::string LabelFolder::newFileFor(const std::string& image,
                                    const std::function<bool(const std::string&)>& taken) const {
    std::string extension(format_ != nullptr ? format_->extensions[0] : ".json");
    // GeoJSON is often named so.
    if (extensionOf(example_) == ".json") {
        extension = ".json";
    }
    const std::string name = std::string(stemOf(image)) + extension;
    const std::string imageFolder = folderOf(absolutePath(image));
    std::error_code error;

    std::vector<std::string> folders;
    // ultralytics looks in "labels" for what is in "images".
    std::string twin = imageFolder + '/';
    if (const std::size_t at = twin.rfind("/images/"); at != std::string::npos) {
        twin.replace(at, 8, "/labels/").pop_back();
        if ((twin + '/').starts_with(path_ + '/') &&
            (example_.empty() || example_.find("/labels/") != std::string::npos)) {
            folders.push_back(twin);
        }
    }
    if ((imageFolder + '/').starts_with(path_ + '/') && format_ != &labelImageFormat()) {
        folders.push_back(imageFolder);
    }
    // The subfolders that mirror the image's own, the longest first.
    std::vector<std::string> mirrors;
    for (std::size_t slash = imageFolder.find('/'); slash != std::string::npos;
         slash = imageFolder.find('/', slash + 1)) {
        mirrors.push_back(path_ + imageFolder.substr(slash));
    }
    std::copy_if(mirrors.begin(), mirrors.end(), std::back_inserter(folders),
                 [&](const std::string& mirror) { return fs::is_directory(mirror, error); });
    if (example_.empty() || folderOf(example_) == path_) {
        folders.push_back(path_);
    }
    folders.insert(folders.end(), mirrors.rbegin(), mirrors.rend());
    for (const std::string& folder : folders) {
        if (std::string file = fmt::format("{}/{}", folder, name);
            !fs::exists(file, error) && !taken(file)) {
            return file;
        }
    }
    throw FileError(path_,
                    fmt::format("{} is taken by another image's labels; rename {}", name, image));
}

std::string LabelFolder::blankLabelImage(Size size) const {
    if (const std::string example = readFile(example_); example.starts_with(pngSignature)) {
        StoredPixels pixels = loadPng(example);
        pixels.size = size;
        pixels.bytes.assign(static_cast<std::size_t>(size.area()) * pixels.pixelBytes(), '\0');
        return storePng(example, pixels);
    }
    const ImageFormat like = openImage(example_)->info().format;
    const SampleType type = like.type == SampleType::U8 ? SampleType::U8 : SampleType::U16;
    return encodePng(Image::zeros({size.width, size.height, like.colorChannels(), type}).view());
}

} // namespace region_io
} // namespace txs::io
