// tifffile starts each array that it writes with a description such as {"shape": [5, 20, 40],
// "axes": "ZYX"}. The pages hold the array's samples in C order, whatever its axes mean.
#include <algorithm>

#include <fmt/core.h>
#include <tiff.h>

#include "core/error.hpp"
#include "io/bytes.hpp"
#include "io/image/decoder.hpp"
#include "io/image/tiff_dialects/dialect.hpp"
#include "io/json.hpp"
#include "io/strings.hpp"

namespace txs::io {
namespace {

bool looksShaped(std::string_view description) {
    return description.starts_with('{') && description.find("\"shape\":") != std::string_view::npos;
}

std::vector<TiffAxis> withoutSingles(std::vector<TiffAxis> axes) {
    std::erase_if(axes, [](const TiffAxis& axis) { return axis.length == 1; });
    return axes;
}

class ShapedReader {
public:
    explicit ShapedReader(TiffSource& source) : source_(source), pages_(source.fullSizePages()) {}

    void read() {
        while (next_ < pages_.size()) {
            const std::size_t start = next_;
            if (pages_[start].hasDescription) {
                source_.tolerate("tifffile description", [&] { readArray(); });
            }
            if (next_ == start) {
                add(TiffSeries({pages_[next_++]}));
            }
        }
    }

private:
    void readArray() {
        const TiffTags tags = source_.chain.tagsOf(pages_[next_]);
        std::string text;
        for (std::size_t skipped = 0; skipped < 2 && !looksShaped(text); ++skipped) {
            text = tags.text(tags.find(TIFFTAG_IMAGEDESCRIPTION, skipped), textLeft_);
            textLeft_ -= text.size();
        }
        if (!looksShaped(text)) {
            return;
        }
        const JsonDocument document(text);
        const JsonObject description(document.root());
        std::vector<TiffAxis> axes = axesOf(description);
        TiffSeries series = takePlanes(axes, description["truncated"].boolean(false));
        arrange(series, std::move(axes));
        next_ += series.pages.size();
        source_.tolerate("tifffile metadata",
                         [&] { readMetadata(description, tags, series.metadata); });
        add(std::move(series));
    }

    [[nodiscard]] std::vector<TiffAxis> axesOf(const JsonObject& description) const {
        const JsonValue shape = description.required("shape");
        std::string letters = description["axes"].text();
        if (!letters.empty() && letters.size() != shape.size()) {
            throw Error(fmt::format("{} cannot name {} axes", excerpt(letters), shape.size()));
        }
        if (letters.empty() && pages_[next_].samples == 1 &&
            source_.options.axes.size() == shape.size()) {
            letters = source_.options.axes;
            std::replace(letters.begin(), letters.end(), 'H', 'Y');
            std::replace(letters.begin(), letters.end(), 'W', 'X');
        }
        letters.resize(shape.size(), 'Q');
        std::vector<TiffAxis> axes;
        for (const JsonValue length : shape) {
            const char letter = letters[axes.size()];
            axes.push_back({static_cast<char>(letter >= 'a' ? letter - 'a' + 'A' : letter),
                            static_cast<std::uint64_t>(std::max(length.integer(), 0))});
        }
        return axes;
    }

    [[nodiscard]] TiffSeries takePlanes(std::span<const TiffAxis> axes, bool truncated) {
        const TiffDirectory& first = pages_[next_];
        std::uint64_t samples = 1;
        for (const TiffAxis& axis : axes) {
            samples = saturatingProduct(samples, axis.length);
        }
        const std::uint64_t pageSamples =
            saturatingProduct(std::uint64_t{first.width} * first.height, first.samples);
        if (samples == 0 || pageSamples == 0 || samples % pageSamples != 0) {
            throw Error("its shape does not fit the pages");
        }
        const std::uint64_t planes = samples / pageSamples;
        const std::uint64_t bytes = barePlaneBytes(first);
        const std::uint64_t end =
            first.offset > first.dataOffset ? first.offset : source_.file.size();
        const bool fitsBlock =
            bytes > 0 && first.dataOffset < end && planes <= (end - first.dataOffset) / bytes;
        if (truncated && bytes > 0 && !fitsBlock && end == source_.file.size()) {
            throw FileError(source_.file.name(), "the file is truncated; copy or export it again");
        }
        // Old releases did not say that the other directories are left out.
        if (planes > 1 && fitsBlock && (truncated || next_ + 1 == pages_.size())) {
            TiffSeries series({first});
            series.blockStep = bytes;
            series.storedPalette = true;
            return series;
        }
        const auto start = pages_.begin() + static_cast<std::ptrdiff_t>(next_);
        const auto most = static_cast<std::ptrdiff_t>(std::min(planes, pages_.size() - next_));
        const auto stop = std::find_if(start + 1, start + most, [&](const TiffDirectory& page) {
            return page.width != first.width || page.height != first.height ||
                   page.samples != first.samples;
        });
        if (static_cast<std::uint64_t>(stop - start) < planes) {
            // Or each page of a long file could send us through all the rest.
            textLeft_ = 0;
            throw Error(
                fmt::format("it gives {} planes, but the file holds {}", planes, stop - start));
        }
        return TiffSeries({start, stop});
    }

    void arrange(TiffSeries& series, std::vector<TiffAxis> axes) const {
        const TiffDirectory& page = series.pages[0];
        const auto named = [&](char letter) {
            return std::count_if(axes.begin(), axes.end(),
                                 [&](const TiffAxis& axis) { return axis.letter == letter; });
        };
        std::vector<TiffAxis> own{{'Y', page.height}, {'X', page.width}};
        own.insert(page.planar ? own.begin() : own.end(), {'S', page.samples});
        own = withoutSingles(own);
        std::vector<TiffAxis> outer = withoutSingles(axes);
        const bool placed = named('X') == 1 && named('Y') == 1;
        const auto fits = [&](const TiffAxis& ofPage, const TiffAxis& stated) {
            return ofPage.length == stated.length &&
                   (!placed || ofPage.letter == (stated.letter == 'C' ? 'S' : stated.letter));
        };
        series.neverAlpha = named('C') > 0;
        if (own.size() <= outer.size() &&
            std::equal(own.rbegin(), own.rend(), outer.rbegin(), fits)) {
            outer.resize(outer.size() - own.size());
            // Where a page is one row or column, its other axis may be X or Y.
            if (std::none_of(outer.begin(), outer.end(), [](const TiffAxis& axis) {
                    return axis.letter == 'X' || axis.letter == 'Y';
                })) {
                noticeNarrowPages(page, !placed && !outer.empty());
                return series.arrange(outer);
            }
        }
        if (!placed) {
            throw Error("its axes do not fit the pages");
        }
        series.storedPalette = true;
        series.arrange(std::move(axes));
    }

    void noticeNarrowPages(const TiffDirectory& page, bool guessed) const {
        if (guessed && page.samples == 1 && page.width <= 4 && page.height > 4) {
            source_.notice(fmt::format("it does not name its axes, so its last, of length {}, is "
                                       "read as columns; if those are channels, give --axes HWC",
                                       page.width));
        }
    }

    static void readMetadata(const JsonObject& description, const TiffTags& tags,
                             Metadata& metadata) {
        const TiffFields fields = [&](const char* name) { return description[name].text(); };
        readImageJScale(fields, tags, metadata);
        readOmeScale(fields, metadata);
        if (description["Channel"].isObject()) {
            const JsonValue names = JsonObject(description["Channel"])["Name"];
            if (names.isString()) {
                metadata.channels.push_back({names.text()});
                return;
            }
            for (const JsonValue name : names) {
                metadata.channels.push_back({name.text()});
            }
        }
    }

    /// A stack that was written page by page is one array for each, and is kept as one series.
    void add(TiffSeries series) {
        const auto isPlain = [](const TiffSeries& one) {
            return one.frames() == one.pages.size() && one.channels() == 1 && !one.scattered() &&
                   one.frameAxes.size() <= 1 && one.metadata.depth == 0;
        };
        std::vector<TiffSeries>& all = source_.layout.series;
        if (all.empty() || !isPlain(series) || !isPlain(all.back()) ||
            series.metadata != all.back().metadata || series.neverAlpha != all.back().neverAlpha) {
            all.push_back(std::move(series));
            return;
        }
        TiffPages& pages = all.back().pages;
        pages.insert(pages.end(), series.pages.begin(), series.pages.end());
        all.back().frameAxes = {{'I', pages.size(), 1}};
    }

    TiffSource& source_;
    TiffPages pages_;
    std::size_t next_ = 0;
    /// Descriptions do not overlap in a sound file. This bounds the work in any other.
    std::uint64_t textLeft_ = 2 * source_.file.size();
};

} // namespace

bool readShapedDialect(TiffSource& source) {
    if (source.description(looksShaped).empty()) {
        return false;
    }
    ShapedReader(source).read();
    return true;
}

} // namespace txs::io
