#include "io/labels/set_conversion.hpp"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "io/labels/conversion.hpp"
#include "io/labels/label_files.hpp"
#include "io/paths.hpp"
#include "io/regions/draft.hpp"
#include "io/regions/framed_draft.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/text_patch.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace region_io {
namespace {

/// Whether the regions mean just what their file does.
bool isAsRead(const SetConversion& request) {
    const RegionOptions& options = request.options;
    return !options.rule && !options.fractions && !options.numbers;
}

Writing writingFor(const SetConversion& request, const RegionSource& regions) {
    Writing writing{.keepPixels = request.keepPixels,
                    .narrowed = bool(request.narrow),
                    .reinterpreted = request.options.fractions,
                    .tracked = regions.followsFrames()};
    if (!request.instances.className.empty()) {
        return writing;
    }
    const std::vector<std::string> ids = regions.classIds();
    for (const std::string& name : regions.classes()) {
        const std::size_t place = writing.classes.size();
        writing.classes.push_back({name, place < ids.size() ? ids[place] : "", true});
    }
    return writing;
}

/// A Conversion of what a request selects, as the instances that it asks for.
class RequestedConversion {
public:
    RequestedConversion(const SetConversion& request, const RegionSource& regions)
        : request_(request),
          conversion_(request.output, *request.format, writingFor(request, regions)),
          instances_(request.instances, request.source, *request.format, request.options.notice) {}

    /// `whole` is as it was read.
    void add(const std::string& file, const std::string& name,
             const std::shared_ptr<const RegionSet>& whole) {
        const auto kept = request_.narrow ? request_.narrow(whole) : whole;
        const auto changed = instances_.apply(*kept);
        conversion_.add(file, name, changed ? changed : kept,
                        isAsRead(request_) && !changed ? whole : nullptr);
    }

    std::vector<std::string> finish() { return conversion_.finish(); }

private:
    const SetConversion& request_;
    Conversion conversion_;
    InstanceMaker instances_;
};

/// One frame's regions, for a file or an entry of their own.
RegionSet asImage(RegionSet set) {
    for (Region& region : set.regions) {
        region.frames = {};
    }
    for (Mark& mark : set.marks) {
        mark.frames = {};
    }
    return set;
}

void tellAll(const std::vector<std::string>& lines, const RegionOptions& options) {
    if (options.notice) {
        std::for_each(lines.begin(), lines.end(), options.notice);
    }
}

/// A name in someone's file must not lead out of the output folder.
std::string withinFolder(const std::string& name) {
    std::filesystem::path inside;
    for (const auto& part : std::filesystem::path(name).relative_path()) {
        if (!isAnyOf(part.native(), {"", ".", ".."}) && !part.native().ends_with(':')) {
            inside /= part;
        }
    }
    if (inside.empty() || name.find('\0') != std::string::npos) {
        throw Error(fmt::format("{} cannot be a file's name; correct it", excerpt(name)));
    }
    return inside;
}

/// How long the folder is that absolute names all start with.
std::size_t sharedRootLength(const std::vector<RegionTarget>& images) {
    std::string_view root = images.empty() ? std::string_view() : images[0].imagePath;
    for (const RegionTarget& image : images) {
        const std::string& name = image.imagePath;
        root = {root.begin(),
                std::mismatch(root.begin(), root.end(), name.begin(), name.end()).first};
    }
    const bool absolute = root.starts_with('/') || root.find(":/") != std::string_view::npos;
    return absolute ? root.rfind('/') + 1 : 0;
}

class SetConverter {
public:
    SetConverter(const SetConversion& request, RegionSource& regions)
        : request_(request), regions_(regions), conversion_(request, regions) {}

    void run() {
        if (request_.images) {
            addGiven(*request_.images);
        } else if (isFolder()) {
            addFiles();
        } else {
            const std::vector<RegionTarget> listed = regions_.images();
            const std::size_t root =
                request_.format->writeSet != nullptr ? 0 : sharedRootLength(listed);
            for (const RegionTarget& image : listed) {
                attempt([&] {
                    const std::string path =
                        resolvedPath(image.imagePath, folderOf(request_.source));
                    RegionSet set = *regions_.regionsFor({path, image.size});
                    add(image.imagePath.substr(root),
                        frameNamed(path) ? asImage(std::move(set)) : std::move(set));
                });
            }
        }
        tellFailures();
        if (done_ == 0) {
            throw FileError(request_.source,
                            "none of its images could be converted, so nothing was written");
        }
        if (request_.beforeWriting) {
            request_.beforeWriting();
        }
        tellAll(conversion_.finish(), request_.options);
    }

private:
    [[nodiscard]] bool isFolder() const { return isLabelFolder(request_.source); }

    template <typename Work> void attempt(Work&& work) {
        try {
            blaming(request_.source, work);
        } catch (const FileError& error) {
            failures_.emplace_back(error.what());
            // Most often they all fail for one reason, which is then told once.
            if (constexpr std::size_t mostInARow = 10;
                done_ == 0 && failures_.size() == mostInARow) {
                throw;
            }
        }
        if (done_ > 0) {
            tellFailures();
        }
    }

    void tellFailures() {
        for (const std::string& message : std::exchange(failures_, {})) {
            request_.failed(message);
        }
    }

    void addGiven(const std::vector<SetImage>& images) {
        std::size_t unlabelled = 0;
        std::set<std::string> taken;
        for (const SetImage& image : images) {
            attempt([&] {
                try {
                    RegionSet set = *regions_.regionsFor(image.target);
                    // A results file answers for an image that it does not hold.
                    if (!set.from.shell || !set.from.imageRecord.empty() ||
                        !set.from.records.empty()) {
                        taken.insert(isFolder() ? set.from.file : set.from.entry + image.name);
                    }
                    set.imagePath = image.target.frames > 1 ? image.name : image.target.imagePath;
                    add(image.name,
                        image.target.frames > 0 ? asImage(std::move(set)) : std::move(set));
                } catch (const Unlabelled&) {
                    ++unlabelled;
                }
            });
        }
        const std::size_t held =
            isFolder() ? labelFilesIn(request_.source).size() : regions_.images().size();
        if (unlabelled > 0) {
            tellAll({fmt::format("{}: passed over {} that it has no regions for", request_.source,
                                 counted(unlabelled, "image"))},
                    request_.options);
        }
        if (held > taken.size()) {
            tellAll({fmt::format("{}: left out the regions of {} that {}", request_.source,
                                 counted(held - taken.size(), "image"), request_.notAmongImages)},
                    request_.options);
        }
    }

    void addFiles() {
        const std::vector<std::string> files = labelFilesIn(request_.source);
        // Each file would fail, but for the empty ones.
        if (!files.empty() && extensionOf(files[0]) == ".txt" &&
            LabelFolder(request_.source, request_.options).format() == &yoloFormat()) {
            throw FileError(request_.source, "YOLO's coordinates are fractions of each image's "
                                             "size; name the folder of images with --like");
        }
        for (const std::string& file : files) {
            attempt([&] {
                RegionSet set = readLabelFile(file, {}, request_.options);
                std::filesystem::path name =
                    std::filesystem::path(file).lexically_relative(request_.source);
                if (!isImageName(file)) {
                    name.replace_extension();
                }
                // COCO wants the image's extension, which the file may know.
                if (stemOf(set.imagePath) == name.filename().native()) {
                    name.replace_filename(nameOf(set.imagePath));
                }
                add(name, std::move(set));
            });
        }
    }

    void add(const std::string& name, RegionSet set) {
        std::string file;
        if (request_.format->writeSet == nullptr) {
            const std::string_view extension = request_.format->extensions[0];
            const std::string whole =
                (std::filesystem::path(request_.output) / withinFolder(name)).native();
            file = whole.substr(0, whole.size() -
                                       (isImageName(whole) ? extensionOf(whole).size() : 0));
            // Beside a.png, the labels of a.jpg go to a.jpg.json.
            if (!written_.insert(file.append(extension)).second &&
                !written_.insert((file = whole).append(extension)).second) {
                throw FileError(file, "two images would have this file; rename one of them");
            }
        }
        conversion_.add(file, name, std::make_shared<const RegionSet>(std::move(set)));
        ++done_;
    }

    const SetConversion& request_;
    RegionSource& regions_;
    RequestedConversion conversion_;
    std::set<std::string> written_;
    std::size_t done_ = 0;
    /// Those that are yet to be told.
    std::vector<std::string> failures_;
};

} // namespace
} // namespace region_io

void convertSet(const SetConversion& request, RegionSource& regions) {
    using namespace region_io;
    if (regions.setFormat() == request.format && !request.images && !request.narrow &&
        isAsRead(request) && request.instances.className.empty() && !request.instances.separate) {
        AtomicFile copy(request.output);
        TextPatch(Content(InputFile(request.source))).writeTo(copy);
        copy.commit();
        return;
    }
    if (isLabelFolder(request.source)) {
        // None may be written over before its turn to be read has come.
        for (const std::string& file : labelFilesIn(request.source)) {
            markAsRead(fileStatus(file));
        }
    }
    SetConverter(request, regions).run();
}

void convertOne(const SetConversion& request, RegionSource& regions, const RegionTarget& target) {
    using namespace region_io;
    const std::shared_ptr<const RegionSet> set = regions.regionsFor(target);
    RequestedConversion conversion(request, regions);
    conversion.add(request.output, std::string(nameOf(set->imagePath)), set);
    tellAll(conversion.finish(), request.options);
}

} // namespace txs::io
