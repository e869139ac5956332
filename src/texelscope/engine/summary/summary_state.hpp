#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "engine/summary/summary.hpp"

namespace txs::engine {

inline constexpr int summaryStateVersion = 2;

/// A summary as it is stored, with what tells whether another may be added to it.
struct SummaryState {
    /// One run that went into it.
    struct Part {
        /// A checksum of the paths of all shards.
        std::uint64_t list = 0;
        std::uint64_t shard = 0;
        std::uint64_t shards = 1;
        std::uint64_t inputsFailed = 0;
        bool operator==(const Part&) const = default;
    };

    Summary summary{};
    /// Whatever changes the figures, such as "--filter gray".
    std::vector<std::string> settings{};
    std::vector<Part> parts{};
    /// The `frameMark` of each frame, sorted.
    std::vector<std::uint64_t> marks{};

    /// Throws Error, and changes nothing, if the settings differ or a frame would count twice.
    void add(const SummaryState& other);
    /// One line for each list of inputs of which some shards are not here.
    [[nodiscard]] std::vector<std::string> missingShards() const;
    [[nodiscard]] std::uint64_t inputsFailed() const;
    bool operator==(const SummaryState&) const = default;
};

/// The same for one frame in any run. It covers its figures too, since other machines may have
/// other pictures under that path. It is part of the stored format.
std::uint64_t frameMark(const std::string& path, std::size_t frame,
                        std::span<const ChannelStatistics> figures);

std::string toText(const SummaryState& state);
/// Throws Error.
SummaryState parseSummaryState(std::string_view text);
/// Throws FileError.
SummaryState readSummaryState(const std::string& path);

} // namespace txs::engine
