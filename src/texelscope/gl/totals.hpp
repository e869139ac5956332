#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/statistics.hpp"
#include "gl/gpu_image.hpp"
#include "gl/resources.hpp"

namespace txs::gl {

/// Statistics on their way back from the GPU. Read them once a fence has passed.
struct TotalsReadback {
    ReadbackLoan buffer;
    std::size_t records = 0;
    SampleType type = SampleType::U8;
    Detail detail = Detail::Full;
    /// Integer sums are not counted on the GPU, so this stands in.
    std::uint64_t pixels = 0;

    void appendTo(std::vector<ChannelStatistics>& statistics) const;
};

/// Where the work groups of a reduction put their results: one record for each channel of each
/// thing measured. Integers are added to it atomically, in 64 bits. Floats must be added in a
/// fixed order, so each group writes a partial result and a second pass merges them.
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

    /// Makes and binds the buffers, once all groups are added.
    void prepare();
    /// After the kernels.
    void merge() const;
    TotalsReadback read(std::uint64_t pixels);

private:
    /// The partial results of one record. shaders/reduce/merge.comp has the same layout.
    struct Range {
        std::uint32_t first;
        std::uint32_t count;
        std::uint32_t step;
    };

    Resources& resources_;
    SampleType type_;
    Detail detail_;
    std::uint32_t records_ = 0;
    std::uint32_t channels_ = 0;
    std::uint32_t partials_ = 0;
    std::vector<Range> ranges_;
    GLuint mergeProgram_ = 0;
    BufferLoan totals_;
    BufferLoan partialsBuffer_;
    BufferLoan rangesBuffer_;
};

} // namespace txs::gl
