#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/arguments.hpp"
#include "engine/job.hpp"

namespace txs::cli {

/// CRC-32 of `text`, carried on from `before`.
std::uint64_t checksum(std::uint64_t before, std::string_view text);

/// What a table depends on, as checksums.
struct RunIdentity {
    std::uint64_t options = 0;
    std::uint64_t regions = 0;
    std::uint64_t inputs = 0;

    /// `regionsPath` is the file or folder that the job's regions came from.
    static RunIdentity of(const engine::Job& job, const Arguments& arguments,
                          const std::string& regionsPath);
};

/// Kept beside an unfinished table: what it is, and how much of it is whole.
struct ResumeRecord {
    RunIdentity identity{};
    bool onGl = false;
    std::uint64_t tableBytes = 0;
    std::uint64_t tableChecksum = 0;
    engine::Position next{};
    std::size_t inputsFailed = 0;

    /// Always of one length, so that it can be rewritten in place on a full disk.
    [[nodiscard]] std::string text() const;
    /// Nothing if it is damaged, or of another version.
    static std::optional<ResumeRecord> parse(std::string_view text);
};

} // namespace txs::cli
