// A quantile lies between two samples. Their sort keys are found a byte at a time: one pass counts
// the samples by that byte, and another picks the bin that holds each rank. Nothing comes back to
// the CPU in between.
//
// One buffer holds it all. First comes a record for each channel of each mask: its count, its
// count of non-zero samples and, for both neighbours of each quantile, the key so far and the rank
// among the samples that start so. Then come 256 bins a record for the highest byte, which all
// quantiles share, and 512 for the byte in hand.

#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#include "core/arithmetic.hpp"
#include "gl/jobs.hpp"
#include "gl/operations.hpp"

namespace txs::gl {
namespace {

constexpr GLuint digitBins = 256;
/// Each buffer stays within the least storage block that GL allows.
constexpr std::size_t mostTallyWords = std::size_t{3} << 20U;
constexpr std::size_t mostTallyJobs = 200'000;

struct TallyLayout {
    SampleType type;
    GLuint quantiles;
    GLuint records = 0;

    [[nodiscard]] GLuint recordWords() const { return neighbours(quantiles); }
    static GLuint neighbours(GLuint quantile) { return 2 + 4 * quantile; }
    [[nodiscard]] bool hasLaterDigits() const { return quantiles > 0 && type != SampleType::U8; }
    [[nodiscard]] GLuint firstBins() const { return records * recordWords(); }
    [[nodiscard]] GLuint laterBins() const {
        return firstBins() + (quantiles > 0 ? records * digitBins : 0);
    }
    [[nodiscard]] std::size_t words() const {
        return laterBins() + (hasLaterDigits() ? records * 2 * digitBins : 0);
    }
};

/// The passes over some masks, which share a buffer.
class TallyRound {
public:
    TallyRound(Resources& resources, const GpuImage& image, std::span<const double> fractions)
        : resources_(resources), image_(image),
          fractions_(fractions), layout_{image.format.type, static_cast<GLuint>(fractions.size())},
          first_(resources), later_(resources) {}

    [[nodiscard]] bool full() const {
        return layout_.words() >= mostTallyWords || first_.size() >= mostTallyJobs;
    }

    void add(const RegionMask* mask) {
        for (const ImageTile& tile : image_.tiles) {
            const auto slot = [&] {
                return layout_.records + static_cast<GLuint>(tile.firstChannel);
            };
            first_.add(tile, mask, slot);
            if (layout_.hasLaterDigits()) {
                later_.add(tile, mask, slot);
            }
        }
        layout_.records += static_cast<GLuint>(image_.format.channels);
    }

    /// Returns the records.
    BufferLoan run() {
        prepare(first_, true, fractions_.empty() ? 0 : digitBins);
        prepare(later_, false, 2 * digitBins);
        const GLuint chooseFirst = fractions_.empty() ? 0 : chooser(true);
        const GLuint chooseLater = layout_.hasLaterDigits() ? chooser(false) : 0;
        words_ = Buffers::zeros(layout_.words() * sizeof(GLuint));
        const auto highestShift = static_cast<GLuint>(8 * bytesPerSample(layout_.type) - 8);
        resources_.timer.time(StageKind::Reduce, "tally", first_.bytes(layout_.type), [&] {
            count(first_, layout_.firstBins(), 0, highestShift);
            for (GLuint quantile = 0; quantile < layout_.quantiles; ++quantile) {
                const auto bits = std::bit_cast<std::array<GLuint, 2>>(fractions_[quantile]);
                glProgramUniform2uiv(chooseFirst, 2, 1, bits.data());
                choose(chooseFirst, layout_.firstBins(), quantile);
                for (GLuint shift = highestShift; shift > 0; shift -= 8) {
                    count(later_, layout_.laterBins(), quantile, shift - 8);
                    choose(chooseLater, layout_.laterBins(), quantile);
                }
            }
        });
        return resources_.readbackOf(words_.name(), layout_.firstBins() * sizeof(GLuint));
    }

    [[nodiscard]] const TallyLayout& layout() const { return layout_; }

private:
    void prepare(JobList& jobs, bool first, GLuint bins) const {
        jobs.prepare([&](const ImageTile& tile) {
            return ProgramSource{.defines = sampleDefines(layout_.type, tile.channels) +
                                            define("FIRST", first) +
                                            define("BINS", static_cast<int>(bins)),
                                 .compute = {"reduce/digits.comp"}};
        });
    }

    GLuint chooser(bool first) {
        return resources_.groupProgram(
            {.defines = sampleDefines(SampleType::U8, 1) + define("FIRST", first),
             .compute = {"reduce/choose_digit.comp"}});
    }

    void count(const JobList& jobs, GLuint bins, GLuint quantile, GLuint shift) const {
        jobs.run([&](const ImageTile& tile) {
            glUniform4ui(1, layout_.recordWords(), bins, TallyLayout::neighbours(quantile), shift);
            return Uses{fetching(0, *tile.texture), buffer(Access::Write, words_.name())};
        });
    }

    void choose(GLuint program, GLuint bins, GLuint quantile) {
        const std::int64_t group = resources_.tuning.group.area();
        glUseProgram(program);
        glUniform4ui(1, layout_.recordWords(), bins, TallyLayout::neighbours(quantile),
                     layout_.records);
        resources_.passes.dispatch(
            {buffer(Access::Write, words_.name())},
            divideRoundingUp(std::size_t{2} * layout_.records, static_cast<std::size_t>(group)),
            group * digitBins);
    }

    Resources& resources_;
    const GpuImage& image_;
    std::span<const double> fractions_;
    TallyLayout layout_;
    JobList first_;
    JobList later_;
    Buffer words_;
};

Tally tallyAt(const MappedBuffer& records, const TallyLayout& layout, std::size_t record,
              std::span<const double> fractions) {
    std::vector<std::uint32_t> words(layout.recordWords());
    const std::size_t bytes = words.size() * sizeof(std::uint32_t);
    std::memcpy(words.data(), records.memory + record * bytes, bytes);
    const auto sample = [&](std::uint32_t key) {
        return layout.type == SampleType::F32 ? double{fromSortKey(key)} : static_cast<double>(key);
    };
    Tally tally{words[0], words[1]};
    for (GLuint quantile = 0; quantile < layout.quantiles; ++quantile) {
        const GLuint at = TallyLayout::neighbours(quantile);
        tally.quantiles.push_back(tally.count == 0
                                      ? Number(std::numeric_limits<double>::quiet_NaN())
                                      : QuantilePlace(tally.count, fractions[quantile])
                                            .between(sample(words[at]), sample(words[at + 2])));
    }
    return tally;
}

} // namespace

Collect<std::vector<Tallies>> tally(Resources& resources, const GpuImage& image,
                                    const GpuMasks& masks, std::span<const double> fractions) {
    if (image.format.size().area() > std::numeric_limits<std::uint32_t>::max()) {
        throw DeviceError("GL counts up to 2^32 samples of a channel; crop the frame");
    }
    std::vector<std::pair<BufferLoan, TallyLayout>> rounds;
    for (std::size_t next = 0; next < masks.size();) {
        TallyRound round(resources, image, fractions);
        while (next < masks.size() && !round.full()) {
            round.add(masks[next++]);
        }
        rounds.emplace_back(round.run(), round.layout());
    }
    return [rounds = std::move(rounds), channels = static_cast<std::size_t>(image.format.channels),
            wanted = std::vector(fractions.begin(), fractions.end())] {
        std::vector<Tallies> results;
        for (const auto& [records, layout] : rounds) {
            for (std::size_t record = 0; record < layout.records; ++record) {
                (record % channels == 0 ? results.emplace_back() : results.back())
                    .push_back(tallyAt(*records, layout, record, wanted));
            }
        }
        return results;
    };
}

} // namespace txs::gl
