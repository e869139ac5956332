#pragma once

#include <cstdint>
#include <string>

namespace txs::document {

/// A file or a folder as it was at one moment.
struct FileVersion {
    std::string path{};
    /// 0 if there is nothing there that can be read again, as with a pipe or an archive's member.
    std::uint64_t stamp = 0;

    static FileVersion of(const std::string& path);
    bool operator==(const FileVersion&) const = default;
};

/// Says when to read a file again. It goes by name, so it follows a program that renames as well as
/// one that writes in place, and it waits for the writing to pause.
class FileWatch {
public:
    /// `shown` is the version in use. True once for each other version that has come to rest, and
    /// once more if that is still not in use a second later.
    bool due(const FileVersion& shown, double now);

    /// The file has been at rest for so long that a failure to read it is worth telling.
    [[nodiscard]] bool overdue() const { return tries_ > 1; }
    [[nodiscard]] double nextLook() const { return nextLook_; }

private:
    FileVersion seen_;
    double seenAt_ = 0;
    double changingSince_ = 0;
    int tries_ = 0;
    double nextLook_ = 0;
};

} // namespace txs::document
