#include "document/autosave.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>

#include <fmt/core.h>

#include "core/error.hpp"
#include "document/paths.hpp"
#include "io/file.hpp"
#include "io/json.hpp"
#include "io/paths.hpp"
#include "io/regions/project_file.hpp"

namespace txs::document {
namespace {

// A folder holds an ordinary project, and an origin file: one of these lines, then the project's
// own path in version 1, and JSON in version 2.
constexpr std::string_view firstHeader = "texelscope autosave 1\n";
constexpr std::string_view secondHeader = "texelscope autosave 2\n";
constexpr const char* originFile = "/origin";
constexpr const char* workFile = "/work.json";

bool holdsWork(const std::string& folder) {
    try {
        const std::string origin = io::readFile(folder + originFile);
        return pathExists(folder + workFile) &&
               (origin.starts_with(firstHeader) || origin.starts_with(secondHeader));
    } catch (const FileError&) {
        return false;
    }
}

/// Regions and paths say what is in a picture that others may not read.
void keepToOwner(const std::string& path) {
    if (chmod(path.c_str(), isFolder(path) ? S_IRWXU : S_IRUSR | S_IWUSR) != 0) {
        throw FileError(path, "cannot be kept from other users; point XDG_STATE_HOME at a folder "
                              "of your own");
    }
}

void writeForOwner(const std::string& path, const std::string& text) {
    io::writeFile(path, text);
    keepToOwner(path);
}

} // namespace

Autosave::Autosave(std::string folder)
    : folder_(std::move(folder)),
      descriptor_(open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}

Autosave::~Autosave() {
    if (descriptor_ >= 0) {
        close(descriptor_);
    }
}

bool Autosave::lock() const {
    return flock(descriptor_, LOCK_EX | LOCK_NB) == 0;
}

std::unique_ptr<Autosave> Autosave::create(const std::string& root) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    const std::string folder =
        fmt::format("{}/{:020}-{}", root, now / std::chrono::microseconds(1), getpid());
    makeFolders(folder);
    keepToOwner(root);
    keepToOwner(folder);
    std::unique_ptr<Autosave> autosave(new Autosave(folder));
    if (!autosave->lock()) {
        autosave->discard();
        throw FileError(folder, "cannot be locked; point XDG_STATE_HOME at a local disk");
    }
    return autosave;
}

std::unique_ptr<Autosave> Autosave::adoptOrphan(const std::string& root) {
    if (!isFolder(root)) {
        return nullptr;
    }
    // What is there may have been left open to all. It is offered back even if that stays so.
    chmod(root.c_str(), S_IRWXU);
    std::vector<FolderEntry> entries = listFolder(root);
    std::sort(entries.begin(), entries.end(), [](auto& a, auto& b) { return a.name > b.name; });
    for (const FolderEntry& entry : entries) {
        const std::string folder = joinPath(root, entry.name);
        if (holdsWork(folder)) {
            std::unique_ptr<Autosave> orphan(new Autosave(folder));
            if (orphan->lock()) {
                return orphan;
            }
        }
    }
    return nullptr;
}

void Autosave::write(const UnsavedWork& work) const {
    const std::vector more(work.labels.begin() + (work.labels.empty() ? 0 : 1), work.labels.end());
    writeForOwner(
        folder_ + originFile,
        std::string(secondHeader) +
            io::jsonFile(
                {{"project", work.projectPath.empty() ? "" : io::absolutePath(work.projectPath)},
                 {"project_stamp", std::to_string(work.projectStamp)},
                 {"changed_images", work.changedImages},
                 {"labels", work.labels.empty() ? "" : work.labels.front()},
                 {"more_labels", io::Json::listOf(more, std::identity())}}));
    writeForOwner(folder_ + workFile, io::projectToText(work.project, ""));
}

UnsavedWork Autosave::read() const {
    const Project project = io::readProject(folder_ + workFile);
    const std::string origin = io::readFile(folder_ + originFile);
    if (origin.starts_with(firstHeader)) {
        return {project, origin.substr(firstHeader.size())};
    }
    try {
        const io::JsonDocument json(std::string_view(origin).substr(secondHeader.size()));
        const io::JsonObject root(json.root());
        std::vector<std::string> labels{root["labels"].text()};
        for (const io::JsonValue more : root["more_labels"]) {
            labels.push_back(more.text());
        }
        std::erase(labels, "");
        return {project, root["project"].text(),
                std::strtoull(root["project_stamp"].text().c_str(), nullptr, 10), labels,
                static_cast<std::size_t>(root["changed_images"].integer())};
    } catch (const Error& error) {
        throw FileError(folder_ + originFile, error.what());
    }
}

void Autosave::discard() const {
    removeFolder(folder_);
}

} // namespace txs::document
