#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gl/operations.hpp"

namespace txs::gl {

/// Where the work groups of a reduction put their results: one record for each channel of each
/// thing measured. Integers are added to it atomically, in 64 bits. Floats must be added in a
/// fixed order, so each group writes a partial result, and the CPU merges them.
class Totals {
public:
    Totals(Resources& resources, SampleType type, Detail detail)
        : resources_(resources), type_(type), detail_(detail) {}

    /// The files and definitions that give a kernel `begin`, `add` and `finish`.
    [[nodiscard]] ProgramSource kernel(int channels, const std::string& file) const;
    /// The same, for a kernel that does not run from a JobList.
    GLuint program(int channels, const std::string& file, const std::string& defines = {}) const;

    /// Starts the records of the next `channels` channels.
    void addRecords(int channels);
    /// For each of an image's tiles in turn. The first one of some channels starts their records.
    void startTile(const ImageTile& tile);
    /// The slot of the first of `groups` more groups that add to the latest records.
    std::uint32_t addGroups(std::uint32_t groups = 1);

    /// Makes the buffer, once all groups are added, and says how the kernels use it.
    Use prepare();
    /// After the kernels. An integer sum alone is not counted on the GPU, so `pixels` stands in.
    Collect<Statistics> read(std::uint64_t pixels);

private:
    /// The partial results of one record.
    struct Range {
        std::uint32_t first;
        std::uint32_t count;
        std::uint32_t step;
    };

    [[nodiscard]] std::size_t bytes() const;

    Resources& resources_;
    SampleType type_;
    Detail detail_;
    std::uint32_t records_ = 0;
    std::uint32_t channels_ = 0;
    std::uint32_t partials_ = 0;
    std::vector<Range> ranges_;
    Buffer results_;
};

/// The records of several passes, one after another.
Collect<Statistics> joined(std::vector<Collect<Statistics>> passes);

} // namespace txs::gl
