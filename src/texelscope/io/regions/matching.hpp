#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "io/regions/region_file.hpp"

/// Which of a set's names stands for an input. docs/region-files.md gives the rules. A name is an
/// image's or a label file's path with forward slashes, and an input's path is absolute.
namespace txs::io::region_io {

/// Tells whether a name with an input's stem belongs to some other folder. Threads may share one.
class FolderCheck {
public:
    /// `source` is the file or folder that holds the names, and relative ones start at `root`.
    FolderCheck(std::string source, const std::string& root, const RegionOptions& options);

    [[nodiscard]] const std::string& source() const { return source_; }
    /// Throws Unlabelled if the name is another folder's, and gives one notice if it may be.
    /// `hasOwnNames` says that the set has other names for the input's folder.
    void confirm(const std::string& name, const std::string& input, bool hasOwnNames = false);

private:
    void doubt(const std::string& cause);
    void claim(const std::string& name, const std::string& input);

    std::string source_;
    std::string root_;
    bool ignoreFolders_;
    std::function<void(const std::string&)> notice_;
    std::once_flag noticed_;
    std::mutex mutex_;
    /// The hash of the folder whose input first took each name, by the name's hash.
    std::unordered_map<std::size_t, std::size_t> claims_;
};

/// A look-up takes the same few steps however many names share a stem. Threads may share one.
class NameIndex {
public:
    /// Lower is better, and nothing rules the name out.
    using Rank = std::function<std::optional<std::size_t>(const std::string& name)>;

    explicit NameIndex(std::vector<std::string> names);

    [[nodiscard]] const std::string& name(std::size_t index) const { return names_[index]; }
    /// The place of the input's name, or nothing if none has its stem. Throws Error if two are as
    /// good as each other, or if `check` does.
    std::optional<std::size_t> find(const std::string& input, FolderCheck& check,
                                    const Rank& rank = {}) const;

private:
    struct Candidate;
    void addCandidates(std::string_view stem, const std::string& input, const Rank& rank,
                       std::vector<Candidate>& candidates) const;

    std::vector<std::string> names_;
    /// In order: each name's stem and then its folders from the innermost, with its place.
    std::vector<std::pair<std::string, std::size_t>> keys_;
    /// The hashes of those folders.
    std::unordered_set<std::size_t> folders_;
};

/// Whether the text ends in an image's extension.
bool isImageName(std::string_view text);

} // namespace txs::io::region_io
