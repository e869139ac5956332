#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/file.hpp"
#include "io/image/image_file.hpp"

namespace txs::engine {

/// A place in a batch: everything before this frame of this input is done.
struct Position {
    /// An entry of the InputList.
    std::size_t input = 0;
    std::size_t frame = 0;
    /// How many inputs precede it in that entry, if it is an archive.
    std::size_t member = 0;
    /// How many more inputs than entries precede that entry, modulo 2^64. With it, a shard knows
    /// its turn without going through the earlier archives again.
    std::size_t surplus = 0;
    bool operator==(const Position&) const = default;
};

/// A source of frames: a file, a member of an archive, or standard input.
struct Input {
    /// As a table shows it.
    std::string path{};
    /// How much of the path is the folder or archive that the user gave.
    std::size_t given = 0;
    /// Why it cannot be read, as a whole message, or empty.
    std::string problem{};
    /// Where the path leads to no file.
    std::optional<io::InputFile> content{};
    std::shared_ptr<io::ImageFile> picture{};
    /// Only for a job that looks back. If both are single images, a difference is from this one.
    std::unique_ptr<Input> before{};

    Position place{};
    /// Where a batch stands once this is done.
    Position after{};
    /// How far through its archive it lies, from 0 to 1.
    double share = 0;

    [[nodiscard]] std::string_view relativePath() const {
        return std::string_view(path).substr(given);
    }

    /// Only once, but `content` stays if the options have a slice. Throws Error.
    std::unique_ptr<io::ImageFile> open(const io::ReadOptions& options);
};

} // namespace txs::engine
