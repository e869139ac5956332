#include "io/labels/staged_files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include <fmt/core.h>

#include "io/paths.hpp"

namespace txs::io::region_io {
namespace {

/// Not through an InputFile, where looking would count as reading an input.
bool holdsAlready(const std::string& path, const std::string& content) {
    std::ifstream file(path, std::ios::binary);
    return file &&
           std::equal(std::istreambuf_iterator<char>(file), {}, content.begin(), content.end());
}

} // namespace

std::string keepBackup(const std::string& file) {
    namespace fs = std::filesystem;
    std::string backup = file + ".bak";
    std::error_code error;
    for (int number = 2; fs::exists(fs::symlink_status(backup, error)); ++number) {
        backup = fmt::format("{}.{}.bak", file, number);
    }
    // The file is replaced and not written over, so a second name keeps it at no cost.
    fs::create_hard_link(fs::canonical(file, error), backup, error);
    if (error) {
        fs::copy_file(file, backup, error);
    }
    if (error) {
        throw FileError(backup, fmt::format("cannot keep a backup, so nothing was changed: {}",
                                            error.message()));
    }
    return backup;
}

std::vector<std::string> makeFoldersOf(const std::string& file) {
    const std::string folder = folderOf(file);
    if (fileStatus(folder).kind == FileKind::Folder || folder == file) {
        return {};
    }
    std::vector<std::string> made = makeFoldersOf(folder);
    std::error_code error;
    if (std::filesystem::create_directory(folder, error)) {
        made.push_back(folder);
    } else if (error) {
        throw FileError(folder, fmt::format("cannot make the folder: {}; check its parent's "
                                            "permissions, or write elsewhere",
                                            error.message()));
    }
    return made;
}

void StagedFiles::add(std::string path, std::string_view content, bool extended) {
    files_.push_back({std::move(path), spool_.add(content), extended});
}

void StagedFiles::addAlternative(std::string_view content) {
    files_.back().alternative = spool_.add(content);
}

std::size_t StagedFiles::useAlternatives() {
    std::size_t count = 0;
    for (Staged& file : files_) {
        file.content = file.alternative.value_or(file.content);
        count += file.alternative ? 1U : 0U;
    }
    return count;
}

std::vector<std::string> StagedFiles::commit() {
    namespace fs = std::filesystem;
    // Labels never have a class that their list lacks, even after a power cut.
    std::stable_partition(files_.begin(), files_.end(), [](auto& file) { return file.extended; });
    for (const Staged& file : files_) {
        if (!file.extended && filePolicy().protectInputs) {
            refuseIfRead(file.path);
        }
    }
    // Each file or folder that is new or replaced, with its backup.
    std::vector<std::pair<std::string, std::string>> done;
    std::vector<std::string> backups;
    try {
        for (const Staged& file : files_) {
            const std::string content = spool_.read(file.content);
            const FileStatus old = fileStatus(file.path);
            if (old.kind == FileKind::File && old.bytes == content.size() &&
                holdsAlready(file.path, content)) {
                continue;
            }
            for (std::string& folder : makeFoldersOf(file.path)) {
                done.emplace_back(std::move(folder), "");
            }
            if (file.extended) {
                noteWritten(file.path, old);
            }
            AtomicFile output(file.path);
            output.write(std::as_bytes(std::span(content)));
            if (old.kind == FileKind::File) {
                done.emplace_back(file.path, backups.emplace_back(keepBackup(file.path)));
            }
            output.commit();
            if (old.kind == FileKind::Missing) {
                done.emplace_back(file.path, "");
            }
        }
    } catch (const std::exception&) {
        std::error_code error;
        for (auto at = done.rbegin(); at != done.rend(); ++at) {
            const auto& [path, backup] = *at;
            if (backup.empty()) {
                fs::remove(path, error);
            } else if (fs::rename(backup, fs::canonical(path, error), error); !error) {
                // Renaming does nothing where both are still one file.
                fs::remove(backup, error);
            }
        }
        throw;
    }
    return backups;
}

} // namespace txs::io::region_io
