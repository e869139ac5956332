#include "io/regions/matching.hpp"

#include <algorithm>
#include <filesystem>
#include <tuple>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/image/extension.hpp"
#include "io/image/slide.hpp"
#include "io/paths.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

/// A folder that tells one part of a set from another, as `train` does and `images` does not.
struct TellingFolder {
    /// In lower case, and without words such as "labels".
    std::string meaning;
    /// As it stands within the path.
    std::string_view text;
};

bool saysOnlyWhatItHolds(std::string_view word) {
    if (word.ends_with('s')) {
        word.remove_suffix(1);
    }
    return isAnyOf(word, {"",
                          "image",
                          "img",
                          "photo",
                          "picture",
                          "jpegimage",
                          "label",
                          "annotation",
                          "ann",
                          "mask",
                          "roi",
                          "region",
                          "gt",
                          "json",
                          "txt",
                          "geojson",
                          "yolo",
                          "labelme",
                          "segmentationclas",
                          "segmentationobject"});
}

/// From the innermost.
std::vector<TellingFolder> tellingFolders(std::string_view path) {
    std::vector<TellingFolder> folders;
    for (std::size_t slash = 0; (slash = path.rfind('/')) != std::string_view::npos;) {
        path = path.substr(0, slash);
        TellingFolder folder{{}, nameOf(path)};
        for (std::string_view rest = folder.text; !rest.empty();) {
            const std::string_view word = rest.substr(0, rest.find_first_of("_-. "));
            if (!saysOnlyWhatItHolds(word)) {
                folder.meaning += lowerCase(word) + ' ';
            }
            rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        }
        if (!folder.meaning.empty()) {
            folders.push_back(std::move(folder));
        }
    }
    return folders;
}

/// 1, 2 or 3 for a training, validation or test folder, or else 0.
int splitOf(std::string_view meaning) {
    const std::string_view word = meaning.substr(0, meaning.find_last_not_of("0123456789 ") + 1);
    return isAnyOf(word, {"train", "training"})            ? 1
           : isAnyOf(word, {"val", "valid", "validation"}) ? 2
           : isAnyOf(word, {"test", "testing"})            ? 3
                                                           : 0;
}

/// Also with a drive letter, or as a URL.
bool isAbsoluteName(std::string_view name) {
    return name.starts_with('/') || name.find(":/") != std::string_view::npos;
}

/// A table may name an image without its extension, and "scan.001" has none.
std::string_view stemOfName(std::string_view name) {
    const std::string extension = extensionOf(name);
    const bool isOne = extension.size() > 1 && extension.size() <= 8 && !isDigit(extension[1]);
    return isOne ? stemOf(name) : nameOf(name);
}

bool isAnotherFile(const std::string& path, const std::string& input) {
    std::error_code error;
    return std::filesystem::is_regular_file(path, error) &&
           !std::filesystem::equivalent(path, input, error);
}

std::string shownName(std::string_view name) {
    // The end of a path says the most.
    constexpr std::size_t longest = 36;
    return name.size() > longest ? excerpt("..." + std::string(name.substr(name.size() - longest)))
                                 : excerpt(name);
}

} // namespace

FolderCheck::FolderCheck(std::string source, const std::string& root, const RegionOptions& options)
    : source_(std::move(source)), root_(absolutePath(root) + '/'),
      ignoreFolders_(options.ignoreFolders), notice_(options.notice) {}

void FolderCheck::confirm(const std::string& name, const std::string& input, bool hasOwnNames) {
    if (ignoreFolders_) {
        return;
    }
    const bool absolute = isAbsoluteName(name);
    const std::string whole = absolute ? name : root_ + name;
    const std::vector<TellingFolder> mine = tellingFolders(input);
    const std::vector<TellingFolder> theirs = tellingFolders(whole);
    const auto [my, their] =
        std::mismatch(mine.begin(), mine.end(), theirs.begin(), theirs.end(),
                      [](const auto& a, const auto& b) { return a.meaning == b.meaning; });
    if (their == theirs.end()) {
        claim(name, input);
        return;
    }
    const auto before = [](const std::string& path, const TellingFolder& folder) {
        return path.substr(0, static_cast<std::size_t>(folder.text.data() - path.data()));
    };
    // The paths part either within the name, or above it, where the set happens to be kept.
    const bool inName = absolute || before(whole, *their).size() >= root_.size();
    const bool stemAlone = inName && my == mine.begin();
    bool foreign = (inName && hasOwnNames) || (stemAlone && !absolute) ||
                   (stemAlone && isAnotherFile(name, input));
    std::string twin;
    if (my != mine.end()) {
        const int split = splitOf(my->meaning);
        foreign = foreign ||
                  (split != 0 && splitOf(their->meaning) != 0 && split != splitOf(their->meaning));
        // The image that the name would be for, if the folders lie side by side.
        const std::string above = before(input, *my);
        const std::string folder = above + std::string(their->text) + '/';
        twin = folder + input.substr(above.size() + my->text.size() + 1);
        if ((twin != whole || inName) && isAnotherFile(twin, input)) {
            // A processed copy of a whole set, labels and all, is measured with the set's labels.
            foreign = foreign || inName || !whole.starts_with(folder);
        } else {
            twin.clear();
        }
    }
    if (std::error_code error; foreign && !std::filesystem::equivalent(whole, input, error)) {
        throw Unlabelled(
            source_, fmt::format("it has no regions for {}: {} is for another folder; add them, or "
                                 "use --ignore-folders if the images were moved",
                                 input, shownName(inName ? name : whole)));
    }
    if (!twin.empty() || (inName && !foreign && (!absolute || sharedFolders(name, input) == 0))) {
        doubt(fmt::format("{} takes the regions of {}, which is for another folder", input,
                          shownName(inName ? name : whole)));
    }
    claim(name, input);
}

void FolderCheck::doubt(const std::string& cause) {
    if (notice_) {
        std::call_once(
            noticed_, notice_,
            fmt::format("{}: {}; if that is meant, use --ignore-folders", source_, cause));
    }
}

void FolderCheck::claim(const std::string& name, const std::string& input) {
    // Memory must not grow with a batch.
    constexpr std::size_t mostClaims = 1 << 16;
    const std::size_t key = std::hash<std::string>{}(name);
    const std::size_t folder = std::hash<std::string>{}(folderOf(input));
    const std::lock_guard lock(mutex_);
    if (const auto found = claims_.find(key); found == claims_.end()) {
        if (claims_.size() < mostClaims) {
            claims_.emplace(key, folder);
        }
    } else if (found->second != folder) {
        doubt(fmt::format("{} takes the regions of {}, and so does an input in another folder",
                          input, shownName(name)));
    }
}

struct NameIndex::Candidate {
    std::size_t index = 0;
    /// How many telling folders it shares with the input, and whether it has no others.
    std::size_t depth = 0;
    bool complete = false;
    /// What decides among those that are equal so far.
    std::tuple<std::ptrdiff_t, std::size_t, bool, bool, bool> likeness{};

    [[nodiscard]] auto merit() const { return std::tie(depth, complete, likeness); }
};

NameIndex::NameIndex(std::vector<std::string> names) : names_(std::move(names)) {
    keys_.reserve(names_.size());
    for (const std::string& name : names_) {
        std::string key = lowerCase(stemOfName(name)) + '/';
        for (const TellingFolder& folder : tellingFolders(name)) {
            key += folder.meaning + '/';
            folders_.insert(std::hash<std::string>{}(folder.meaning));
        }
        keys_.emplace_back(std::move(key), keys_.size());
    }
    std::sort(keys_.begin(), keys_.end());
}

void NameIndex::addCandidates(std::string_view stem, const std::string& input, const Rank& rank,
                              std::vector<Candidate>& candidates) const {
    // Those with no further folders sort first, and among the rest any two are ambiguous.
    constexpr std::ptrdiff_t mostTried = 32;
    const std::vector<TellingFolder> folders = tellingFolders(input);
    std::string prefix = lowerCase(stem) + '/';
    auto first = keys_.begin();
    for (std::size_t depth = 0;; prefix += folders[depth++].meaning + '/') {
        first = std::partition_point(first, keys_.end(),
                                     [&](const auto& key) { return key.first < prefix; });
        auto at = first;
        for (; at != keys_.end() && at - first < mostTried && at->first.starts_with(prefix); ++at) {
            const std::string& name = names_[at->second];
            if (const std::optional<std::size_t> place = rank ? rank(name) : 0) {
                candidates.push_back({at->second,
                                      depth,
                                      at->first.size() == prefix.size(),
                                      {-static_cast<std::ptrdiff_t>(*place),
                                       sharedFolders(name, input), nameOf(name) == nameOf(input),
                                       stemOf(name) == nameOf(input), nameOf(name) == name}});
            }
        }
        if (at == first || depth == folders.size()) {
            return;
        }
    }
}

std::optional<std::size_t> NameIndex::find(const std::string& input, FolderCheck& check,
                                           const Rank& rank) const {
    std::vector<Candidate> candidates;
    addCandidates(stemOf(input), input, rank, candidates);
    if (stemOf(input) != nameOf(input)) {
        addCandidates(nameOf(input), input, rank, candidates);
    }
    if (candidates.empty()) {
        return std::nullopt;
    }
    const Candidate& best = *std::max_element(
        candidates.begin(), candidates.end(),
        [](const Candidate& a, const Candidate& b) { return a.merit() < b.merit(); });
    for (const Candidate& other : candidates) {
        if (other.index != best.index && other.merit() == best.merit()) {
            const std::string cause =
                fmt::format("both {} and {} could be for {}; keep each image in the folders that "
                            "its name there gives",
                            shownName(names_[best.index]), shownName(names_[other.index]), input);
            best.complete ? throw Error(cause) : throw Unlabelled(check.source(), cause);
        }
    }
    const std::vector<TellingFolder> folders = tellingFolders(input);
    check.confirm(names_[best.index], input,
                  best.depth < folders.size() &&
                      folders_.contains(std::hash<std::string>{}(folders[best.depth].meaning)));
    return best.index;
}

bool isImageName(std::string_view text) {
    return isAnyOf(extensionOf(text), {".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp",
                                       ".gif", ".npy", ".pgm", ".ppm", ".exr", ".zarr", ".svs"}) ||
           hasExtensionAmong(text, slideExtensions);
}

} // namespace txs::io::region_io
