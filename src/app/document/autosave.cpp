#include "document/autosave.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>

#include <fmt/core.h>

#include "core/error.hpp"
#include "document/paths.hpp"
#include "io/file.hpp"
#include "io/paths.hpp"
#include "io/regions/project_file.hpp"

namespace txs::document {
namespace {

// A folder holds an ordinary project, and an origin file: this line, then the project's own path.
// A path need not be UTF-8, which rules out JSON.
constexpr std::string_view originHeader = "texelscope autosave 1\n";
constexpr const char* originFile = "/origin";
constexpr const char* workFile = "/work.json";

bool holdsWork(const std::string& folder) {
    try {
        return pathExists(folder + workFile) &&
               io::readFile(folder + originFile).starts_with(originHeader);
    } catch (const FileError&) {
        return false;
    }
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
    std::unique_ptr<Autosave> autosave(new Autosave(folder));
    if (!autosave->lock()) {
        autosave->discard();
        throw FileError(folder, "cannot be locked; point XDG_STATE_HOME at a local disk");
    }
    return autosave;
}

std::unique_ptr<Autosave> Autosave::adoptOrphan(const std::string& root) {
    std::vector<FolderEntry> entries =
        isFolder(root) ? listFolder(root) : std::vector<FolderEntry>();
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
    io::writeFile(folder_ + originFile,
                  std::string(originHeader) +
                      (work.projectPath.empty() ? "" : io::absolutePath(work.projectPath)));
    io::writeFile(folder_ + workFile, io::projectToText(work.project, ""));
}

UnsavedWork Autosave::read() const {
    return {io::readProject(folder_ + workFile),
            io::readFile(folder_ + originFile).erase(0, originHeader.size())};
}

void Autosave::discard() const {
    removeFolder(folder_);
}

} // namespace txs::document
