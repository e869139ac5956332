#include "engine/inputs.hpp"

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "engine/natural_order.hpp"
#include "engine/path_list.hpp"
#include "engine/posix_files.hpp"
#include "io/file.hpp"
#include "io/image/image_file.hpp"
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
        std::string text;
        try {
            // Each name is stored after a letter for its kind, and ends with a zero.
            readFolder(path, [&](std::string_view name, FileKind kind) {
                if (kind == FileKind::Folder ||
                    (kind != FileKind::Other && io::hasImageExtension(name))) {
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
        addInOrder(withSlash(path), real, names);
    }

    [[nodiscard]] const std::string& realRoot() const { return realRoot_; }

private:
    void addInOrder(const std::string& prefix, const std::string& real,
                    const std::vector<std::string_view>& names) {
        const std::size_t folder = list_.folders_.size();
        list_.folders_.push_back({.prefix = prefix, .given = given_});
        for (const std::uint32_t position : naturalOrder(names)) {
            const std::string_view name = names[position];
            if (name.data()[-1] == 'f') {
                list_.append(folder, name);
                continue;
            }
            const std::string child = prefix + std::string(name);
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

void InputList::add(const std::string& path) {
    path == "-" ? addStandardInput() : addPath(path);
}

void InputList::addStandardInput() {
    try {
        folders_.push_back(
            {.content = std::make_shared<io::InputFile>(io::InputFile::standardInput())});
        append(folders_.size() - 1, "-");
    } catch (const FileError& error) {
        addFile("-", error.what());
    }
}

void InputList::addPath(const std::string& path) {
    if (fileStatus(path).kind != FileKind::Folder) {
        addFile(path);
        return;
    }
    expanded_ = true;
    const std::size_t before = size();
    Walk walk(*this, path);
    walk.visit(path, walk.realRoot());
    if (size() == before) {
        addFile(path, path + ": the folder holds no file with an image extension; check the "
                             "path, or name the files themselves");
    }
}

void InputList::addListed(const std::string& listPath) {
    expanded_ = true;
    const std::string text = io::decodeText(
        io::readFile(listPath == "-" ? io::InputFile::standardInput() : io::InputFile(listPath)));
    if (text.find('\0') != std::string::npos) {
        throw FileError(listPath, "not a list of paths; give a text file with one path a line");
    }
    const std::size_t before = size();
    readPathList(text, [this](const std::string& path) { addPath(path); });
    if (size() == before) {
        addFile(listPath, listPath + ": the list holds no path; check what wrote it");
    }
}

void InputList::keepShard(std::size_t index, std::size_t count) {
    std::vector<Entry> kept;
    for (std::size_t position = index; position < entries_.size(); position += count) {
        kept.push_back(entries_[position]);
    }
    entries_ = std::move(kept);
}

std::string InputList::path(std::size_t index) const {
    const std::string& prefix = folders_[entries_[index].folder].prefix;
    std::string path;
    path.reserve(prefix.size() + entries_[index].nameLength);
    return std::move(path.append(prefix).append(name(index)));
}

std::string InputList::relativePath(std::size_t index) const {
    return path(index).substr(folders_[entries_[index].folder].given);
}

std::string_view InputList::name(std::size_t index) const {
    return std::string_view(names_).substr(entries_[index].nameOffset, entries_[index].nameLength);
}

std::string_view InputList::problem(std::size_t index) const {
    return folders_[entries_[index].folder].problem;
}

std::unique_ptr<io::ImageFile> InputList::open(std::size_t index,
                                               const io::ReadOptions& options) const {
    const Folder& folder = folders_[entries_[index].folder];
    if (!folder.problem.empty()) {
        throw Error(folder.problem);
    }
    return folder.content
               ? io::openImage(folder.content->part(path(index), 0, folder.content->size()),
                               options)
               : io::openImage(path(index), options);
}

void InputList::addFile(std::string_view path, std::string problem) {
    const std::string_view prefix = path.substr(0, path.rfind('/') + 1);
    const bool shared = !folders_.empty() && folders_.back().prefix == prefix &&
                        folders_.back().given == prefix.size() &&
                        folders_.back().problem == problem && !folders_.back().content;
    if (!shared) {
        folders_.push_back({std::string(prefix), prefix.size(), std::move(problem)});
    }
    append(folders_.size() - 1, path.substr(prefix.size()));
}

void InputList::append(std::size_t folder, std::string_view name) {
    entries_.push_back({names_.size(), static_cast<std::uint32_t>(name.size()),
                        static_cast<std::uint32_t>(folder)});
    names_ += name;
}

} // namespace txs::engine
