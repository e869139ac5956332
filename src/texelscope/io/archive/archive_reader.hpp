#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "io/archive/unpacker.hpp"
#include "io/file.hpp"

namespace txs::io {

/// Such as ".tar", ".tar.gz" or ".zip", in any letter case.
bool hasArchiveExtension(std::string_view path);

/// The files in a tar or zip, in one pass and in their stored order. A BadMember fails one of
/// them, and a FileError ends the archive. Either message starts with the name.
///
/// Of several members with one name, as `tar -r` leaves, only the last counts. In a large
/// compressed tar that cannot be known in time, so there the first counts, and the others fail.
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
    std::unique_ptr<Unpacker> openUnpacker();
    /// Goes through the archive beforehand, if a name may come again and that costs little.
    void countVersions();
    /// False for a member that a later one replaces.
    bool isCurrent();
    InputFile unpack();
    [[noreturn]] void failPastLimit() const;
    /// In a catch block.
    [[noreturn]] void rethrowWithName() const;

    InputFile file_;
    const std::atomic<bool>* stop_;
    std::uint64_t reached_ = 0;
    std::unique_ptr<Unpacker> unpacker_;
    MemberHeader header_;
    std::string path_;
    std::optional<Repeats> repeats_;
    /// By part and name, how many members are yet to come.
    std::map<std::pair<std::size_t, std::string>, std::size_t> versions_;
    /// Where they were not counted, the hashes of those so far.
    std::unordered_set<std::size_t> seen_;
    bool repeated_ = false;
};

} // namespace txs::io
