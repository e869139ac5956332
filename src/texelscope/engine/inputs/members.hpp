#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "engine/inputs/posix_files.hpp"
#include "engine/inputs/selection.hpp"
#include "io/archive/archive_reader.hpp"

namespace txs::engine {

/// The members of an archive that are inputs, as the files of a folder would be.
class Members {
public:
    /// Throws FileError.
    Members(const std::string& archive, Selection selection,
            const std::atomic<bool>* stop = nullptr);

    /// False after the last. Throws FileError, also if the archive holds no image at all.
    bool next();
    [[nodiscard]] io::ArchiveReader& reader() { return reader_; }
    /// The first video so far that no glob has asked for, or empty.
    [[nodiscard]] const std::string& passedOver() const { return passedOver_; }

private:
    Selection selection_;
    io::ArchiveReader reader_;
    /// Its images are inputs, whatever else is.
    bool whole_;
    bool anyImage_ = false;
    std::string passedOver_;
};

/// Whether it is an archive with an image in it. A zip may hold ImageJ's regions instead.
bool holdsImages(const std::string& path);

/// Reads the members of listed archives in any order. One of a plain tar is read where it lies.
/// Any other is reached by going on from the last that was read, or else from the start.
class MemberIndex {
public:
    explicit MemberIndex(Selection selection) : selection_(std::move(selection)) {}

    /// Notes the member that `reader` is at, which is the `number`th of its Members, as `entry`.
    void add(std::size_t entry, std::size_t number, const io::ArchiveReader& reader);
    /// See InputList::expect.
    void expect(std::size_t entry);
    /// From any thread. Throws Error.
    io::InputFile read(std::size_t entry, const std::string& archive, const std::string& path);

private:
    struct Place {
        std::size_t number = 0;
        std::optional<std::uint64_t> offset{};
        std::uint64_t size = 0;
        std::int64_t archiveModified = 0;
        /// How many more times it is going to be read.
        int expected = 0;
        /// Where it lies in `aside_`, while it does.
        std::optional<std::uint64_t> aside{};
    };

    /// If it is going to be read again. Where that fails, it is unpacked again then.
    io::InputFile keeping(Place& place, io::InputFile content);

    Selection selection_;
    std::vector<Place> places_;

    std::mutex mutex_;
    std::optional<Members> open_;
    /// The entry of the open archive's first member, and how many members are behind.
    std::size_t openEntry_ = 0;
    std::size_t passed_ = 0;
    ScratchFile aside_;
};

} // namespace txs::engine
