#include "io/file_ledger.hpp"

#include <array>
#include <map>
#include <mutex>

namespace txs::io {
namespace {

/// One bit for each file, since a disk numbers the files of a folder in runs.
class NodeSet {
public:
    void set(FileIdentity file, bool value) {
        Shelf& shelf = shelfOf(file);
        const std::lock_guard lock(shelf.mutex);
        std::uint64_t& word = shelf.words[keyOf(file)];
        word = value ? word | bitOf(file) : word & ~bitOf(file);
    }

    bool contains(FileIdentity file) {
        Shelf& shelf = shelfOf(file);
        const std::lock_guard lock(shelf.mutex);
        const auto found = shelf.words.find(keyOf(file));
        return found != shelf.words.end() && (found->second & bitOf(file)) != 0;
    }

private:
    /// Threads seldom meet on one.
    struct Shelf {
        std::mutex mutex;
        std::map<FileIdentity, std::uint64_t> words;
    };

    static FileIdentity keyOf(FileIdentity file) { return {file.first, file.second / 64}; }
    static std::uint64_t bitOf(FileIdentity file) { return std::uint64_t{1} << file.second % 64; }
    Shelf& shelfOf(FileIdentity file) { return shelves_[keyOf(file).second % shelves_.size()]; }

    std::array<Shelf, 61> shelves_;
};

NodeSet& filesRead() {
    static NodeSet files;
    return files;
}

void tellWatcher(const std::string& path, const FileStatus& file) {
    if (const auto& watcher = filePolicy().watcher; watcher && file.kind != FileKind::Other) {
        watcher(path, file);
    }
}

} // namespace

void markAsRead(const FileStatus& file) {
    if (file.kind == FileKind::File) {
        filesRead().set(file.identity, true);
    }
}

bool wasRead(const FileStatus& file) {
    return file.kind == FileKind::File && filesRead().contains(file.identity);
}

void refuseIfRead(const std::string& output) {
    if (wasRead(fileStatus(output))) {
        throw OverwriteError(output);
    }
}

FilePolicy& filePolicy() {
    static FilePolicy policy;
    return policy;
}

FileStatus lookFor(const std::string& path) {
    const FileStatus file = fileStatus(path);
    if (file.kind == FileKind::Missing) {
        tellWatcher(path, file);
    }
    return file;
}

void noteOpened(const std::string& path, const FileStatus& file) {
    markAsRead(file);
    tellWatcher(path, file);
}

void noteWritten(const std::string& path, const FileStatus& file) {
    if (wasRead(file)) {
        filesRead().set(file.identity, false);
    }
    tellWatcher(path, file);
}

} // namespace txs::io
