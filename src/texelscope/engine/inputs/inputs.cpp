#include "engine/inputs/inputs.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>
#include <utility>

#include "core/error.hpp"
#include "engine/inputs/channel_files.hpp"
#include "engine/inputs/members.hpp"
#include "engine/inputs/natural_order.hpp"
#include "engine/inputs/path_list.hpp"
#include "engine/inputs/patterns.hpp"
#include "engine/inputs/posix_files.hpp"
#include "io/file.hpp"
#include "io/image/image_file.hpp"
#include "io/image/zarr/zarr.hpp"
#include "io/paths.hpp"
#include "io/text.hpp"

namespace txs::engine {
namespace {

std::string withSlash(std::string folder) {
    if (!folder.ends_with('/')) {
        folder += '/';
    }
    return folder;
}

} // namespace

/// Lists one given folder and all below it.
class InputList::Walk {
public:
    Walk(InputList& list, const std::string& root)
        : list_(list), given_(withSlash(root).size()),
          realRoot_(withSlash(realPath(root).value_or(root))) {}

    void visit(const std::string& path, const std::string& real) {
        const std::string prefix = withSlash(path);
        std::string text;
        try {
            // Each name is stored after a letter for its kind, and ends with a zero.
            readFolder(path, [&](std::string_view name, FileKind kind) {
                if (kind != FileKind::Other && selects(prefix, name, kind)) {
                    text.append(1, kind == FileKind::Folder ? 'd' : 'f').append(name) += '\0';
                }
            });
        } catch (const FileError& error) {
            list_.addFile(path, error.what());
            return;
        }
        std::vector<std::string_view> names;
        names.reserve(static_cast<std::size_t>(std::count(text.begin(), text.end(), '\0')));
        for (std::size_t at = 0; at < text.size(); at += names.back().size() + 2) {
            names.emplace_back(&text[at + 1]);
        }
        addInOrder(prefix, real, names);
    }

    [[nodiscard]] const std::string& realRoot() const { return realRoot_; }

private:
    bool selects(const std::string& prefix, std::string_view name, FileKind kind) {
        const Selection& selection = list_.selection_;
        const bool usual =
            kind == FileKind::Folder || (selection.include.empty() && io::hasImageExtension(name));
        if (usual && selection.exclude.empty()) {
            return true;
        }
        const std::string path = prefix + std::string(name);
        const bool excluded = selection.excludes(path, given_);
        if (!usual && !selection.includes(path)) {
            if (selection.include.empty() && !excluded && isVideoOrArchive(name)) {
                list_.passedOver_.push_back(path);
            }
            return false;
        }
        list_.excluded_ += excluded ? 1 : 0;
        return !excluded;
    }

    void addInOrder(const std::string& prefix, const std::string& real,
                    const std::vector<std::string_view>& names) {
        const std::size_t folder = list_.folders_.size();
        list_.folders_.push_back({.prefix = prefix, .given = given_});
        for (const std::uint32_t position : naturalOrder(names)) {
            const std::string_view name = names[position];
            if (name.data()[-1] == 'f') {
                io::hasArchiveExtension(name) ? list_.addArchive(prefix + std::string(name))
                                              : list_.append(folder, name);
                continue;
            }
            const std::string child = prefix + std::string(name);
            if (io::isZarrImage(child)) {
                if (list_.selection_.include.empty() || list_.selection_.includes(child)) {
                    list_.append(folder, name);
                }
                continue;
            }
            const std::string target = withSlash(realPath(child).value_or(child));
            const bool isLink = target != real + std::string(name) + '/';
            if (!(isLink && leadsBack(target, real)) && visited_.insert(target).second) {
                visit(child, target);
            }
        }
    }

    /// A link to a folder above this one, or to one that the walk reaches by its own name,
    /// would count files twice.
    [[nodiscard]] bool leadsBack(const std::string& target, const std::string& from) const {
        const bool reached = target.starts_with(realRoot_) &&
                             target.find("/.", realRoot_.size() - 1) == std::string::npos;
        return reached || from.starts_with(target) || realRoot_.starts_with(target);
    }

    InputList& list_;
    std::size_t given_;
    std::string realRoot_;
    std::set<std::string> visited_;
};

InputList::InputList(Selection selection, Archives archives)
    : selection_(std::move(selection)),
      members_(archives == Archives::Listed ? std::make_shared<MemberIndex>(selection_) : nullptr) {
}

void InputList::add(const std::string& path) {
    if (path == "-") {
        addStandardInput();
    } else if (!isPattern(path) || fileStatus(path).kind != FileKind::Missing) {
        addPath(path);
    } else {
        addMatches(path);
    }
}

void InputList::addMatches(const std::string& pattern) try {
    expanded_ = true;
    for (const std::string& path : expandPattern(pattern)) {
        addPath(path);
    }
} catch (const FileError& error) {
    addFile(pattern, error.what());
}

void InputList::addStandardInput() {
    try {
        if (!standardInput_) {
            standardInput_ = std::make_shared<io::InputFile>(io::InputFile::standardInput());
        }
        addFile("-", {}, Holds::StandardInput);
    } catch (const FileError& error) {
        addFile("-", error.what());
    }
}

void InputList::addPath(const std::string& path) {
    if (fileStatus(path).kind != FileKind::Folder) {
        const bool wanted = selection_.include.empty() || io::hasArchiveExtension(path) ||
                            selection_.includes(path);
        if (!wanted || selection_.excludes(path, 0)) {
            ++excluded_;
        } else {
            io::hasArchiveExtension(path) ? addArchive(path) : addFile(path);
        }
        return;
    }
    if (io::isZarrImage(path)) {
        addFile(std::string_view(path).substr(0, path.find_last_not_of('/') + 1));
        return;
    }
    expanded_ = true;
    const std::size_t before = size() + excluded_;
    const std::size_t passed = passedOver_.size();
    Walk walk(*this, path);
    walk.visit(path, walk.realRoot());
    if (size() + excluded_ == before) {
        passedOver_.resize(passed);
        addFile(
            path,
            path + (selection_.include.empty()
                        ? ": the folder holds no file with an image extension; check the path, "
                          "name the files themselves, or add --include '*.tar', '*.mp4' or the like"
                        : ": the folder holds no file that --include matches; widen it"));
    }
}

void InputList::addArchive(const std::string& path) {
    if (!members_) {
        hasArchives_ = true;
        addFile(path, {}, Holds::Archive);
        return;
    }
    try {
        Members members(path, selection_);
        folders_.push_back({path + '/', path.size() + 1, {}, Holds::Members});
        for (std::size_t number = 0; members.next(); ++number) {
            members_->add(size(), number, members.reader());
            append(folders_.size() - 1,
                   std::string_view(members.reader().path()).substr(path.size() + 1));
        }
    } catch (const FileError& error) {
        addFile(path, error.what());
    }
}

void InputList::addListed(const std::string& listPath) {
    expanded_ = true;
    const std::string text = io::decodeText(
        io::readFile(listPath == "-" ? io::InputFile::standardInput() : io::InputFile(listPath)));
    if (text.find('\0') != std::string::npos) {
        throw FileError(listPath, "not a list of paths; give a text file with one path a line");
    }
    const std::size_t before = size() + excluded_;
    readPathList(text, [this](const std::string& path) { addPath(path); });
    if (size() + excluded_ == before) {
        addFile(listPath, listPath + ": the list holds no path; check what wrote it");
    }
}

void InputList::addPicture(const std::string& path, std::shared_ptr<io::ImageFile> picture) {
    picture_ = std::move(picture);
    addFile(path, {}, Holds::Picture);
}

void InputList::keepOneOfEachSet(const std::vector<std::string>& words) {
    if (words.empty()) {
        return;
    }
    InputList all = std::exchange(*this, InputList(selection_));
    std::unordered_set<std::string> seen;
    for (std::size_t index = 0; index < all.size(); ++index) {
        Folder folder = all.folderOf(index);
        std::string path = all.path(index);
        try {
            if (folder.holds != Holds::Files) {
                throw FileError(path, "--channel-files joins files that lie in folders; unpack it");
            }
            if (folder.problem.empty()) {
                const std::vector<std::string> files = channelFilesOf(path, words);
                if (files.empty() && all.size() > 1 && fileStatus(path).kind != FileKind::Missing) {
                    continue;
                }
                path = files.empty() ? path : files.front();
            }
        } catch (const FileError& error) {
            folder.problem = error.what();
        }
        if (seen.insert(path).second) {
            // A word may be in a folder's name, so the part that was given may have changed.
            const auto depth =
                std::count(folder.prefix.begin(),
                           folder.prefix.begin() + static_cast<std::ptrdiff_t>(folder.given), '/');
            addFile(path, std::move(folder.problem), Holds::Files, static_cast<std::size_t>(depth));
        }
    }
    if (empty() && !all.empty()) {
        addFile(all.path(0), noChannelWord(all.path(0), words).what());
    }
    expanded_ = all.expanded_;
}

void InputList::keepShard(std::size_t index, std::size_t count) {
    if (hasArchives_ || members_) {
        shard_ = {index, count};
        return;
    }
    if (count == 1) {
        return;
    }
    whole_ = std::make_shared<InputList>(*this);
    kept_ = {index, count};
    std::vector<Entry> kept;
    for (std::size_t position = index; position < entries_.size(); position += count) {
        kept.push_back(entries_[position]);
    }
    entries_ = std::move(kept);
}

std::string InputList::path(std::size_t index) const {
    const std::string& prefix = folderOf(index).prefix;
    std::string path;
    path.reserve(prefix.size() + entries_[index].nameLength);
    return std::move(path.append(prefix).append(storedName(index)));
}

std::string InputList::relativePath(std::size_t index) const {
    return path(index).substr(folderOf(index).given);
}

std::string_view InputList::storedName(std::size_t index) const {
    return std::string_view(names_).substr(entries_[index].nameOffset, entries_[index].nameLength);
}

std::string_view InputList::name(std::size_t index) const {
    return io::nameOf(storedName(index));
}

std::string_view InputList::problem(std::size_t index) const {
    return folderOf(index).problem;
}

bool InputList::isArchive(std::size_t index) const {
    return folderOf(index).holds == Holds::Archive;
}

Input InputList::named(std::size_t index) const {
    return {
        .path = path(index), .given = folderOf(index).given, .problem = folderOf(index).problem};
}

void InputList::expect(std::size_t index) const {
    if (folderOf(index).holds == Holds::Members) {
        members_->expect(index);
    }
}

std::unique_ptr<Input> InputList::before(std::size_t index) const {
    if (whole_) {
        return whole_->before(index * kept_.count + kept_.index);
    }
    return index > 0 && problem(index - 1).empty() && !isArchive(index - 1)
               ? std::make_unique<Input>(input(index - 1))
               : nullptr;
}

Input InputList::input(std::size_t index, bool withBefore) const {
    const Folder& folder = folderOf(index);
    Input input = named(index);
    input.before = withBefore ? before(index) : nullptr;
    try {
        if (folder.holds == Holds::Picture) {
            input.picture = picture_;
        } else if (folder.holds == Holds::StandardInput) {
            input.content.emplace(standardInput_->part(input.path, 0, standardInput_->size()));
        } else if (folder.holds == Holds::Members) {
            const std::string archive = folder.prefix.substr(0, folder.prefix.size() - 1);
            input.content.emplace(members_->read(index, archive, input.path));
        }
    } catch (const Error& error) {
        input.problem = error.what();
    }
    return input;
}

void InputList::addFile(std::string_view path, std::string problem, Holds holds,
                        std::size_t givenFolders) {
    const std::string_view prefix = path.substr(0, path.rfind('/') + 1);
    std::size_t given = 0;
    for (std::size_t level = 0; level < givenFolders && given < prefix.size(); ++level) {
        given = prefix.find('/', given) + 1;
    }
    Folder folder{std::string(prefix), given, std::move(problem), holds};
    if (folders_.empty() || folders_.back() != folder) {
        folders_.push_back(std::move(folder));
    }
    append(folders_.size() - 1, path.substr(prefix.size()));
}

void InputList::append(std::size_t folder, std::string_view name) {
    entries_.push_back({names_.size(), static_cast<std::uint32_t>(name.size()),
                        static_cast<std::uint32_t>(folder)});
    names_ += name;
}

} // namespace txs::engine
