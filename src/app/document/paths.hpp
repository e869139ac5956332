#pragma once

#include <string>
#include <vector>

namespace txs::document {

// The file system, for code that should not pay for including <filesystem>.

std::string homeFolder();
/// The product's own folders under XDG_CONFIG_HOME and XDG_STATE_HOME. They may not exist yet.
std::string configFolder();
std::string stateFolder();

/// `name` itself if that is absolute.
std::string joinPath(const std::string& folder, const std::string& name);

// Of the absolute path, so that "." and "frames/" have a folder and a name too.
std::string folderOf(const std::string& path);
std::string fileName(const std::string& path);
std::string fileStem(const std::string& path);

bool pathExists(const std::string& path);
bool isFolder(const std::string& path);
bool isSameFile(const std::string& a, const std::string& b);

/// Throws FileError.
void makeFolders(const std::string& path);
/// With all that it holds. A failure is ignored.
void removeFolder(const std::string& path);

struct FolderEntry {
    std::string name{};
    bool folder = false;
};

/// Without hidden entries, in no order. Throws FileError.
std::vector<FolderEntry> listFolder(const std::string& path);

} // namespace txs::document
