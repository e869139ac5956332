#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/regions/spool.hpp"

namespace txs::io::region_io {

/// Keeps the file as NAME.bak, or NAME.2.bak and so on if that is taken. Returns that name.
std::string keepBackup(const std::string& file);
/// Makes the folders that a file will be in, and returns the new ones from the outermost. Throws
/// FileError.
std::vector<std::string> makeFoldersOf(const std::string& file);

/// Files that are written all together, or not at all.
class StagedFiles {
public:
    /// A file that is `extended` has been read, and holds all that it did.
    void add(std::string path, std::string_view content, bool extended = false);
    /// Another content for the file that was added last, which it gets after `useAlternatives`.
    void addAlternative(std::string_view content);
    /// Returns how many files had one.
    std::size_t useAlternatives();

    /// Writes those that are extended first. One that holds its content already is left alone, and
    /// any other is kept as a backup. Returns the backups. After a FileError all is as it was.
    std::vector<std::string> commit();

private:
    struct Staged {
        std::string path;
        ByteRange content;
        bool extended;
        std::optional<ByteRange> alternative{};
    };

    std::vector<Staged> files_;
    Spool spool_;
};

} // namespace txs::io::region_io
