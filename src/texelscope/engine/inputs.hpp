#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/file.hpp"
#include "io/image/image_file.hpp"

namespace txs::engine {

/// The files of a batch, in order. An entry costs 16 bytes and its name without the folder.
class InputList {
public:
    /// Adds a file, or the images in and under a folder in natural order. Nothing is thrown:
    /// a folder that is unreadable or has no image becomes an entry with a `problem`.
    /// "-" is the image on standard input.
    void add(const std::string& path);
    /// Adds the paths in a text file, one a line. "-" is standard input. An empty list becomes an
    /// entry with a `problem`. Throws FileError.
    void addListed(const std::string& listPath);
    /// Keeps the entries whose position is `index` modulo `count`.
    void keepShard(std::size_t index, std::size_t count);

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
    /// Throws Error, as for an entry with a `problem`.
    [[nodiscard]] std::unique_ptr<io::ImageFile> open(std::size_t index,
                                                      const io::ReadOptions& options) const;
    /// Whether any entry came from a folder or a list.
    [[nodiscard]] bool expanded() const { return expanded_; }

private:
    class Walk;
    struct Folder {
        /// Empty, or ends with a slash.
        std::string prefix{};
        /// How much of the prefix the user gave.
        std::size_t given = 0;
        std::string problem{};
        /// Where the entry is no file with a name.
        std::shared_ptr<const io::InputFile> content{};
    };
    struct Entry {
        std::uint64_t nameOffset = 0;
        std::uint32_t nameLength = 0;
        std::uint32_t folder = 0;
    };

    void addPath(const std::string& path);
    void addStandardInput();
    void addFile(std::string_view path, std::string problem = {});
    void append(std::size_t folder, std::string_view name);

    std::vector<Folder> folders_;
    std::vector<Entry> entries_;
    std::string names_;
    bool expanded_ = false;
};

} // namespace txs::engine
