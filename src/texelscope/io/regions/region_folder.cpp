#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>
#include <set>

#include <fmt/core.h>

#include "io/paths.hpp"
#include "io/regions/readers.hpp"
#include "io/regions/set_cache.hpp"
#include "io/strings.hpp"
#include "io/text.hpp"

namespace txs::io::region_io {
namespace {

namespace fs = std::filesystem;

/// In order of preference. From `firstLabelImage` on they are images.
constexpr std::array<std::string_view, 11> regionExtensions{
    ".json", ".txt", ".geojson", ".zip", ".roi", ".csv", ".tsv", ".png", ".tif", ".tiff", ".npy"};
constexpr std::size_t firstLabelImage = 7;

std::size_t preferenceOf(std::string_view file) {
    return static_cast<std::size_t>(
        std::find(regionExtensions.begin(), regionExtensions.end(), extensionOf(file)) -
        regionExtensions.begin());
}

/// An image beside the input is another input, not its labels.
bool canServe(const std::string& file, const std::string& image) {
    std::error_code error;
    return fs::is_regular_file(file, error) &&
           (preferenceOf(file) < firstLabelImage ||
            !fs::equivalent(folderOf(file), folderOf(image), error));
}

/// Every region file in and under a folder, by the hash of its stem in lower case.
class FolderIndex {
public:
    explicit FolderIndex(const std::string& folder) : folder_(folder) {
        std::error_code error;
        fs::recursive_directory_iterator at(folder, fs::directory_options::skip_permission_denied,
                                            error);
        for (; !error && at != fs::recursive_directory_iterator(); at.increment(error)) {
            const std::string& file = at->path().native();
            if (nameOf(file).starts_with('.') || nameOf(file) == "__MACOSX") {
                at.disable_recursion_pending();
            } else if (preferenceOf(file) < regionExtensions.size()) {
                entries_.emplace_back(hashOf(stemOf(file)), names_.size());
                names_.append(file, folder.size()).push_back('\0');
            }
        }
        if (error) {
            throw Error(fmt::format("cannot list the folder: {}; check it", error.message()));
        }
        std::sort(entries_.begin(), entries_.end());
    }

    void addFilesNamed(std::string_view stem, std::vector<std::string>& files) const {
        const Entry first{hashOf(stem), 0};
        for (auto at = std::lower_bound(entries_.begin(), entries_.end(), first);
             at != entries_.end() && at->first == first.first; ++at) {
            std::string file = folder_ + (names_.c_str() + at->second);
            if (sameWord(stemOf(file), stem)) {
                files.push_back(std::move(file));
            }
        }
    }

private:
    using Entry = std::pair<std::size_t, std::size_t>;

    static std::size_t hashOf(std::string_view stem) {
        return std::hash<std::string>{}(lowerCase(stem));
    }

    std::string folder_;
    std::string names_;
    std::vector<Entry> entries_;
};

class FolderSource final : public RegionSource {
public:
    FolderSource(std::string path, RegionOptions options)
        : path_(std::move(path)), prefix_(path_.ends_with('/') ? path_ : path_ + '/'),
          options_(std::move(options)) {
        if (options_.notice) {
            options_.notice = [this, give = options_.notice](const std::string& line) {
                rationNotice(line, give);
            };
        }
    }

    std::shared_ptr<const RegionSet> regionsFor(const RegionTarget& target) override {
        return cache_.get(target.imagePath, target.size, [&] {
            const std::string file = blaming(path_, [&] { return fileFor(target.imagePath); });
            return blaming(file, [&] {
                Content content{InputFile(file)};
                // That is how YOLO labels an image with nothing in it.
                if (extensionOf(file) == ".txt" && content.size() < 16 &&
                    trimmed(decodeText(content.start())).empty()) {
                    return fit({.from = {file, RegionFormat::Yolo}}, target, options_);
                }
                return *openContent(std::move(content), file, options_, &classes_)
                            ->regionsFor(target);
            });
        });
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
            for (const std::string_view extension : regionExtensions) {
                for (const std::string* base : {&named, &bare}) {
                    if (std::string file = *base + std::string(extension); canServe(file, image)) {
                        return file;
                    }
                }
            }
        }
        return {};
    }

    /// Finds a name in another letter case or in any subfolder.
    std::string search(const std::string& image) {
        std::vector<std::string> files;
        {
            const std::lock_guard lock(indexMutex_);
            if (!index_) {
                index_.emplace(prefix_);
            }
        }
        index_->addFilesNamed(stemOf(image), files);
        index_->addFilesNamed(nameOf(image), files);
        std::erase_if(files, [&](const std::string& file) { return !canServe(file, image); });
        const auto rank = [&](const std::string& file) {
            return std::pair(preferenceOf(file), foldersApart(file, image));
        };
        std::sort(files.begin(), files.end(), [&](const std::string& a, const std::string& b) {
            return std::pair(rank(a), a) < std::pair(rank(b), b);
        });
        files.erase(std::unique(files.begin(), files.end()), files.end());
        if (files.size() > 1 && rank(files[0]) == rank(files[1])) {
            throw Error(fmt::format("both {} and {} could be for {}; name the folder of the right "
                                    "one",
                                    files[0], files[1], image));
        }
        return files.empty() ? std::string() : files[0];
    }

    /// How many of the file's subfolders are not in the image's path. It tells train/labels from
    /// val/labels for an image in train/images.
    [[nodiscard]] std::size_t foldersApart(const std::string& file,
                                           const std::string& image) const {
        const fs::path folders = fs::path(file.substr(prefix_.size())).parent_path();
        return static_cast<std::size_t>(
            std::count_if(folders.begin(), folders.end(), [&](const fs::path& name) {
                return image.find('/' + name.native() + '/') == std::string::npos;
            }));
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
    ClassFinder classes_;
    SetCache cache_;
    std::mutex indexMutex_;
    std::optional<FolderIndex> index_;
    std::mutex noticeMutex_;
    std::set<std::string> noticed_;
};

} // namespace

std::unique_ptr<RegionSource> openFolder(std::string path, RegionOptions options) {
    return std::make_unique<FolderSource>(std::move(path), std::move(options));
}

} // namespace txs::io::region_io
