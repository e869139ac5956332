#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "io/archive/unpacker.hpp"
#include "io/file.hpp"

namespace txs::io {

/// Such as ".tar", ".tar.gz" or ".zip", in any letter case.
bool hasArchiveExtension(std::string_view path);

/// The files in a tar or zip, in one pass and in their stored order. A BadMember fails one of
/// them, and a FileError ends the archive. Either message starts with the name.
class ArchiveReader {
public:
    /// Once `stop` is set, a long search for the next member ends with a FileError.
    explicit ArchiveReader(InputFile file, const std::atomic<bool>* stop = nullptr);
    ArchiveReader(const ArchiveReader&) = delete;
    ArchiveReader& operator=(const ArchiveReader&) = delete;

    [[nodiscard]] const InputFile& file() const { return file_; }

    /// Moves to the next member that is not hidden. False after the last.
    bool next();
    /// ARCHIVE/member, with no "." or empty part in the member's name. It may hold "..".
    [[nodiscard]] const std::string& path() const { return path_; }
    [[nodiscard]] const MemberHeader& header() const { return header_; }
    /// Once for each member. A large one of a plain tar is read where it lies.
    InputFile content();

    /// How much of the archive has been passed, from 0 to 1.
    [[nodiscard]] double share() const;

private:
    InputFile unpack();
    [[noreturn]] void failPastLimit() const;
    /// In a catch block.
    [[noreturn]] void rethrowWithName() const;

    InputFile file_;
    std::uint64_t reached_ = 0;
    std::unique_ptr<Unpacker> unpacker_;
    MemberHeader header_;
    std::string path_;
};

} // namespace txs::io
