#include <algorithm>
#include <filesystem>
#include <mutex>
#include <set>

#include <fmt/core.h>

#include "io/image/pyramid/pyramid_writer.hpp"
#include "io/image/zarr/zarr.hpp"
#include "io/paths.hpp"
#include "io/regions/matching.hpp"
#include "io/regions/reading.hpp"
#include "io/regions/set_cache.hpp"
#include "io/regions/yolo/classes.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

namespace fs = std::filesystem;

bool isLabelStore(const std::string& path) {
    return isZarrPath(path) && fileStatus(path).kind == FileKind::Folder && isZarrImage(path);
}

/// An image beside the input is another input, not its labels.
bool canServe(const std::string& file, const std::string& image) {
    std::error_code error;
    return (fs::is_regular_file(file, error) || isLabelStore(file)) &&
           (!isImageName(file) || !fs::equivalent(folderOf(file), folderOf(image), error));
}

/// Every region file in and under a folder, whose path ends in a slash.
std::vector<std::string> regionFilesUnder(const std::string& folder) {
    std::vector<std::string> names;
    std::error_code error;
    fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied,
                                        error);
    for (; !error && at != fs::recursive_directory_iterator(); at.increment(error)) {
        const std::string& file = at->path().native();
        if (nameOf(file).starts_with('.') || nameOf(file) == "__MACOSX") {
            at.disable_recursion_pending();
        } else if (regionExtensionRank(file) != SIZE_MAX) {
            names.push_back(file.substr(folder.size()));
            if (isLabelStore(file)) {
                at.disable_recursion_pending();
            }
        }
    }
    if (error) {
        throw Error(fmt::format("cannot list the folder: {}; check it", error.message()));
    }
    return names;
}

class FolderSource final : public RegionSource {
public:
    FolderSource(std::string path, RegionOptions options)
        : path_(std::move(path)), prefix_(path_.ends_with('/') ? path_ : path_ + '/'),
          options_(std::move(options)), check_(path_, prefix_, options_),
          classes_(options_.notice) {
        if (options_.notice) {
            options_.notice = [this, give = options_.notice](const std::string& line) {
                rationNotice(line, give);
            };
        }
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        // The source is kept, and not its answer, since a label stack has one for each frame.
        const auto source = cache_.get(target.imagePath, {}, [&] {
            return openFolderFile(blaming(path_, [&] { return fileFor(target.imagePath); }),
                                  options_, classes_);
        });
        return source->regionsFor(target);
    }

    [[nodiscard]] bool isPerImage() const override { return true; }

private:
    std::string fileFor(const std::string& image) {
        if (image.empty()) {
            throw Error("a folder holds the regions of many images; name one with --like");
        }
        const std::string whole = absolutePath(image);
        std::string file = probe(whole);
        if (file.empty()) {
            file = search(whole);
        } else {
            check_.confirm(file.substr(prefix_.size()), whole);
        }
        if (file.empty()) {
            throw Unlabelled(
                path_, fmt::format("no file here has the regions of {0}; add one named {1}.json or "
                                   "the like, or an empty {1}.txt if it has none",
                                   image, stemOf(image)));
        }
        return file;
    }

    /// Tries the usual names, so that a folder of any size is not listed. For /a/b/c.png it looks
    /// in the subfolder a/b, then in b, then in the folder itself.
    [[nodiscard]] std::string probe(const std::string& image) const {
        for (std::size_t slash = image.find('/'); slash != std::string::npos;
             slash = image.find('/', slash + 1)) {
            const std::string named = prefix_ + image.substr(slash + 1);
            if (std::error_code error; !fs::is_directory(folderOf(named), error)) {
                continue;
            }
            const std::string bare = named.substr(0, named.size() - extensionOf(named).size());
            if (std::string file = preferredFile(named, bare, image); !file.empty()) {
                return file;
            }
        }
        return {};
    }

    /// A label image beside another format is most often drawn from it, and gets no notice.
    [[nodiscard]] std::string preferredFile(const std::string& named, const std::string& bare,
                                            const std::string& image) const {
        std::string best;
        for (const std::string_view extension : regionExtensions()) {
            if (!best.empty() && isImageName("a" + std::string(extension))) {
                break;
            }
            for (const std::string* base : {&named, &bare}) {
                std::string file = *base + std::string(extension);
                if (file == best || !canServe(file, image)) {
                    continue;
                }
                if (best.empty()) {
                    best = std::move(file);
                } else if (options_.notice) {
                    options_.notice(
                        fmt::format("{}: where an image has both a {} and a {} file, the "
                                    "first is read; keep each format in its own folder",
                                    path_, best.substr(bare.size()), file.substr(bare.size())));
                }
            }
        }
        return best;
    }

    /// Finds a name in another letter case or in any subfolder.
    std::string search(const std::string& image) {
        {
            const std::lock_guard lock(indexMutex_);
            if (!index_) {
                index_.emplace(regionFilesUnder(prefix_));
            }
        }
        const std::optional<std::size_t> found =
            index_->find(image, check_, [&](const std::string& name) {
                return canServe(prefix_ + name, image) ? std::optional(regionExtensionRank(name))
                                                       : std::nullopt;
            });
        return found ? prefix_ + index_->name(*found) : std::string();
    }

    /// A folder of a million files must not give a million notices.
    void rationNotice(const std::string& line,
                      const std::function<void(const std::string&)>& give) {
        constexpr std::size_t most = 10;
        const std::lock_guard lock(noticeMutex_);
        if (noticed_.size() > most || !noticed_.insert(line).second) {
            return;
        }
        give(noticed_.size() <= most ? line
                                     : path_ + ": further notices about its files are not shown");
    }

    std::string path_;
    std::string prefix_;
    RegionOptions options_;
    FolderCheck check_;
    ClassFinder classes_;
    RecentAnswers<RegionSource> cache_;
    std::mutex indexMutex_;
    std::optional<NameIndex> index_;
    std::mutex noticeMutex_;
    std::set<std::string> noticed_;
};

} // namespace

bool isLabelFolder(const std::string& path) {
    return fileStatus(path).kind == FileKind::Folder && !isZarrImage(path);
}

std::unique_ptr<RegionSource> openFolder(std::string path, RegionOptions options) {
    return std::make_unique<FolderSource>(std::move(path), std::move(options));
}

} // namespace txs::io::region_io
