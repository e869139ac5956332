#include "document/paths.hpp"

#include <cstdlib>
#include <filesystem>

#include "core/error.hpp"
#include "io/paths.hpp"

namespace txs::document {
namespace {

namespace fs = std::filesystem;

std::string xdgFolder(const char* variable, const char* underHome) {
    const char* set = std::getenv(variable);
    // The specification says to ignore a relative path.
    return (set != nullptr && set[0] == '/' ? set : homeFolder() + underHome) + "/texelscope";
}

} // namespace

std::string homeFolder() {
    const char* home = std::getenv("HOME");
    return home != nullptr && home[0] != 0 ? home : ".";
}

std::string configFolder() {
    return xdgFolder("XDG_CONFIG_HOME", "/.config");
}

std::string stateFolder() {
    return xdgFolder("XDG_STATE_HOME", "/.local/state");
}

std::string joinPath(const std::string& folder, const std::string& name) {
    return fs::path(folder) / name;
}

std::string folderOf(const std::string& path) {
    return fs::path(io::absolutePath(path)).parent_path();
}

std::string fileName(const std::string& path) {
    return fs::path(io::absolutePath(path)).filename();
}

std::string fileStem(const std::string& path) {
    return fs::path(io::absolutePath(path)).stem();
}

bool pathExists(const std::string& path) {
    std::error_code ignored;
    return fs::exists(path, ignored);
}

bool isFolder(const std::string& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored);
}

bool isSameFile(const std::string& a, const std::string& b) {
    std::error_code ignored;
    return fs::equivalent(a, b, ignored);
}

void makeFolders(const std::string& path) {
    std::error_code error;
    fs::create_directories(path, error);
    if (error) {
        throw FileError(path, "cannot make the folder: " + error.message());
    }
}

void removeFolder(const std::string& path) {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

std::vector<FolderEntry> listFolder(const std::string& path) {
    std::vector<FolderEntry> entries;
    std::error_code error;
    for (fs::directory_iterator entry(path, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        std::string name = entry->path().filename();
        std::error_code dangling;
        if (!name.starts_with('.')) {
            entries.push_back({std::move(name), entry->is_directory(dangling)});
        }
    }
    if (error) {
        throw FileError(path, "cannot list the folder: " + error.message());
    }
    return entries;
}

} // namespace txs::document
