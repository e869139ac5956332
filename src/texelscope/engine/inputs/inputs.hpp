#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/inputs/input.hpp"
#include "engine/inputs/selection.hpp"

namespace txs::engine {

class MemberIndex;

/// Every `count`th input, from the one at `index`.
struct Shard {
    std::size_t index = 0;
    std::size_t count = 1;

    [[nodiscard]] bool takes(std::size_t position) const { return position % count == index; }
};

/// What a batch is given, in order. An entry costs 16 bytes and its name without the folder.
class InputList {
public:
    enum class Archives : std::uint8_t {
        /// An archive is one entry, which a Feed reads through once.
        Streamed,
        /// Each member is an entry, to be read in any order. Adding the archive reads through it.
        Listed
    };
    InputList() = default;
    explicit InputList(Selection selection, Archives archives = Archives::Streamed);

    /// Adds a file, an archive, the images in and under a folder in natural order, or what a
    /// pattern matches. "-" is the image on standard input. Nothing is thrown: a folder that is
    /// unreadable or has no image becomes an entry with a `problem`.
    void add(const std::string& path);
    /// Adds the paths in a text file, one a line. "-" is standard input. An empty list becomes an
    /// entry with a `problem`. Throws FileError.
    void addListed(const std::string& listPath);
    /// At most one. `path` only names it.
    void addPicture(const std::string& path, std::shared_ptr<io::ImageFile> picture);
    /// In place of that: black frames, 60 to the second, for a shader that reads none.
    void addBlank(Size size, std::size_t frames);
    [[nodiscard]] bool isBlank() const { return blank_; }
    /// For --channel-files: each set becomes one entry, named by its first file. Files with none of
    /// the words are dropped. With no words it does nothing.
    void keepOneOfEachSet(const std::vector<std::string>& words);
    /// Keeps the inputs whose position is `index` modulo `count`.
    void keepShard(std::size_t index, std::size_t count);
    /// What is left of that for a Feed, since an archive hides the positions that follow it.
    [[nodiscard]] const Shard& shard() const { return shard_; }
    [[nodiscard]] const Selection& selection() const { return selection_; }

    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] bool empty() const { return entries_.empty(); }
    /// As given, or under the folder as given.
    [[nodiscard]] std::string path(std::size_t index) const;
    /// The path below the folder that was given, or else the file's name.
    [[nodiscard]] std::string relativePath(std::size_t index) const;
    /// The last part of the path. Valid until the list changes.
    [[nodiscard]] std::string_view name(std::size_t index) const;
    /// Why the entry is no input, or empty.
    [[nodiscard]] std::string_view problem(std::size_t index) const;
    /// Whether it is a streamed archive, which stands for many inputs.
    [[nodiscard]] bool isArchive(std::size_t index) const;
    /// Of any other entry. A failure becomes its `problem`.
    [[nodiscard]] Input input(std::size_t index, bool withBefore = false) const;
    /// The input before that entry, in any shard. Null if that is none, or is a streamed archive.
    [[nodiscard]] std::unique_ptr<Input> before(std::size_t index) const;
    /// The same without its content, so it cannot be opened.
    [[nodiscard]] Input named(std::size_t index) const;
    /// A hint that the entry is going to be read once more. If it is a member, and is passed on the
    /// way to another, it is then put aside, so that no order of reading unpacks an archive twice.
    void expect(std::size_t index) const;

    /// Whether any entry came from a folder or a list.
    [[nodiscard]] bool expanded() const { return expanded_; }
    [[nodiscard]] bool hasArchives() const { return hasArchives_; }
    /// Whether there may be more than one input.
    [[nodiscard]] bool several() const { return size() > 1 || hasArchives_; }
    /// The videos and archives in folders that gave other inputs, where no glob chose among them.
    [[nodiscard]] const std::vector<std::string>& passedOver() const { return passedOver_; }

private:
    class Walk;
    enum class Holds : std::uint8_t { Files, Archive, Members, StandardInput, Picture };
    struct Folder {
        /// Empty, or ends with a slash.
        std::string prefix{};
        /// How much of the prefix the user gave.
        std::size_t given = 0;
        std::string problem{};
        Holds holds = Holds::Files;
        bool operator==(const Folder&) const = default;
    };
    struct Entry {
        std::uint64_t nameOffset = 0;
        std::uint32_t nameLength = 0;
        std::uint32_t folder = 0;
    };

    void addPath(const std::string& path);
    void addMatches(const std::string& pattern);
    void addStandardInput();
    void addArchive(const std::string& path);
    /// The user gave so many of the path's folders.
    void addFile(std::string_view path, std::string problem = {}, Holds holds = Holds::Files,
                 std::size_t givenFolders = SIZE_MAX);
    void append(std::size_t folder, std::string_view name);
    [[nodiscard]] const Folder& folderOf(std::size_t index) const {
        return folders_[entries_[index].folder];
    }
    [[nodiscard]] std::string_view storedName(std::size_t index) const;

    Selection selection_;
    Shard shard_;
    std::vector<Folder> folders_;
    std::vector<Entry> entries_;
    std::string names_;
    std::shared_ptr<const io::InputFile> standardInput_;
    std::shared_ptr<io::ImageFile> picture_;
    /// Only where archives are listed.
    std::shared_ptr<MemberIndex> members_;
    /// How many files and folders the selection has dropped.
    std::size_t excluded_ = 0;
    bool blank_ = false;
    bool expanded_ = false;
    bool hasArchives_ = false;
    std::vector<std::string> passedOver_;
    /// Where `keepShard` has dropped entries: all of them, and which are left.
    std::shared_ptr<const InputList> whole_;
    Shard kept_;
};

} // namespace txs::engine
