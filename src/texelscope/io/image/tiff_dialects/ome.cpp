// OME-XML says which page of which file holds each plane. A file gives the whole of each series
// that it has a share in.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_dialects/ome_set.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

class OmeReader {
public:
    OmeReader(TiffSource& source, std::string_view xml) : source_(source), set_(source, xml) {}

    void read() {
        TiffLayout& layout = source_.layout;
        bool leftToOthers = false;
        for (const OmeSeries* series : set_.ownSeries()) {
            if (set_.isReadElsewhere(*series)) {
                leftToOthers = true;
            } else {
                add(*series);
            }
        }
        if (layout.series.empty() && leftToOthers) {
            layout.readElsewhere = true;
            layout.series.emplace_back(TiffPages{source_.first});
        } else if (layout.series.empty()) {
            throw Error("it places no plane in a file of this name");
        } else {
            giveNotices(leftToOthers);
        }
    }

private:
    /// From T and Z to the page of each channel.
    using Frames =
        std::map<std::pair<std::uint64_t, std::uint64_t>, std::map<std::uint64_t, TiffDirectory>>;

    /// Counted in planes.
    OmePlace sizesOf(const OmeSeries& stated) {
        std::uint64_t samples = stated.samplesInPlane;
        if (samples == 0) {
            const OmeRun run = stated.runs.empty() ? OmeRun{{}, unlisted_} : stated.runs[0];
            const TiffPages& pages = set_.memberOf(run).pages;
            samples = run.page < pages.size() ? pages[run.page].samples : 1;
        }
        OmePlace sizes = stated.sizes;
        sizes[0] = std::max<std::uint64_t>(sizes[0] / std::max<std::uint64_t>(samples, 1), 1);
        return sizes;
    }

    /// Each page is placed once, which bounds the work whatever the counts claim.
    std::uint64_t place(const OmeRun& run, const OmeSeries& stated, OmePlace sizes,
                        Frames& frames) {
        OmeSet::Member& member = set_.memberOf(run);
        OmePlace at = run.first;
        std::uint64_t page = run.page;
        for (; page - run.page < run.count && page < member.pages.size() && !member.placed[page] &&
               at[0] < sizes[0] && at[1] < sizes[1] && at[2] < sizes[2];
             ++page) {
            member.placed[page] = true;
            frames[{at[2], at[1]}][at[0]] = member.pages[page];
            for (const std::size_t axis : stated.order) {
                if (++at[axis] < sizes[axis] || axis == stated.order[2]) {
                    break;
                }
                at[axis] = 0;
            }
        }
        return page - run.page;
    }

    /// A channel with no plane at all is left out, and so is a frame that lacks one of the others.
    void add(const OmeSeries& stated) {
        const OmePlace sizes = sizesOf(stated);
        Frames frames;
        if (stated.runs.empty()) {
            unlisted_ += place({{}, unlisted_, {}, UINT64_MAX}, stated, sizes, frames);
        }
        for (const OmeRun& run : stated.runs) {
            place(run, stated, sizes, frames);
        }
        std::set<std::uint64_t> channels;
        for (const auto& [frame, planes] : frames) {
            for (const auto& [channel, page] : planes) {
                channels.insert(channel);
            }
        }
        std::erase_if(frames,
                      [&](const auto& frame) { return frame.second.size() < channels.size(); });
        incomplete_ |= channels.size() < sizes[0] || frames.size() < sizes[1] * sizes[2];
        if (frames.empty()) {
            return;
        }
        TiffSeries& series = source_.layout.series.emplace_back(seriesOf(frames));
        describe(stated, frames, series.metadata);
    }

    static TiffSeries seriesOf(const Frames& frames) {
        TiffPages pages;
        std::size_t depth = 0;
        std::size_t timePoints = 0;
        for (const auto& [frame, planes] : frames) {
            timePoints = std::max(timePoints, frame.first - frames.begin()->first.first + 1);
            depth = std::max(depth, frame.second + 1);
            for (const auto& [channel, page] : planes) {
                pages.push_back(page);
            }
        }
        const TiffAxis channels{'C', pages.size() / frames.size()};
        TiffSeries series(std::move(pages));
        series.storedPalette = series.neverAlpha = true;
        // With a gap, a frame's number no longer gives its place.
        if (saturatingProduct(depth, timePoints) == frames.size()) {
            series.arrange({{'T', timePoints}, {'Z', depth}, channels});
        } else {
            series.arrange({{'I', frames.size()}, channels});
        }
        return series;
    }

    void describe(const OmeSeries& stated, const Frames& frames, Metadata& metadata) {
        metadata.pixelSize = stated.metadata.pixelSize;
        if (metadata.depth > 0) {
            metadata.interval = stated.metadata.interval;
        }
        for (const auto& [channel, page] : frames.begin()->second) {
            if (channel < stated.metadata.channels.size()) {
                metadata.channels.push_back(stated.metadata.channels[channel]);
            }
        }
        std::vector<double> times;
        for (const auto& [frame, planes] : frames) {
            // Some writers time only the first slice of each stack.
            auto time = stated.times.find(frame);
            time = time == stated.times.end() ? stated.times.find({frame.first, 0}) : time;
            if (time != stated.times.end()) {
                times.push_back(time->second);
            }
        }
        source_.tolerate("OME scale or timing", [&] {
            if (!stated.nonsense.empty()) {
                throw Error(stated.nonsense);
            }
            metadata.frameTimes = timesFromFirst(times);
        });
    }

    void giveNotices(bool leftToOthers) {
        const TiffLayout& layout = source_.layout;
        if (incomplete_) {
            const std::string absent = set_.describeAbsent();
            std::size_t frames = 0;
            for (const TiffSeries& series : layout.series) {
                frames += series.frames();
            }
            source_.notice(fmt::format(
                "some planes that its OME description lists are {}; it is read as {} of {}",
                absent.empty() ? "missing"
                               : fmt::format("in other files, which must lie unpacked in its "
                                             "folder ({})",
                                             absent),
                counted(frames, "frame"), counted(layout.series[0].channels(), "channel")));
        }
        const auto& isInput = source_.options.isInput;
        const auto inputs =
            std::count_if(layout.otherFiles.begin(), layout.otherFiles.end(),
                          [&](const auto& other) { return isInput && isInput(other.path); });
        if (inputs > 0) {
            source_.notice(
                fmt::format("its OME set is read once, under this name, with the planes of {}",
                            counted(static_cast<std::size_t>(inputs), "other input")));
        }
        const OmeSet::Member& self = set_.self();
        std::size_t unplaced = 0;
        for (std::size_t page = 0; page < self.pages.size(); ++page) {
            const TiffDirectory& own = self.pages[page];
            unplaced += self.placed[page] || own.reduced || own.isMask ? 0U : 1U;
        }
        if (unplaced > 0 && !leftToOthers) {
            source_.notice(fmt::format("its OME description leaves out {}, and so do its frames",
                                       counted(unplaced, "page")));
        }
    }

    TiffSource& source_;
    OmeSet set_;
    /// The next page for a series that does not say where its planes are.
    std::uint64_t unlisted_ = 0;
    bool incomplete_ = false;
};

} // namespace

bool readOmeDialect(TiffSource& source) {
    const std::string_view xml = source.description(looksLikeOme);
    if (xml.empty()) {
        return false;
    }
    // Damage to the pages themselves is not for the handler below.
    source.chain.read();
    try {
        OmeReader(source, xml).read();
    } catch (const Error& unusable) {
        // A lone page is one frame whatever its set is, and some sets have a file for each plane.
        const bool harmless =
            xml.find("BinaryOnly") != std::string_view::npos &&
            (!source.description(looksLikeImageJ).empty() || source.chain.read().size() == 1);
        if (!harmless) {
            source.notice(fmt::format("its OME description cannot be used, so its channels may be "
                                      "read as frames: {}",
                                      unusable.what()));
        }
    }
    return !source.layout.series.empty();
}

} // namespace txs::io
