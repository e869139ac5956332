// Repaints the edited labels among the file's own samples, so that every other value stays.

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>
#include <set>

#include <fmt/core.h>

#include "core/span_algebra.hpp"
#include "io/bytes.hpp"
#include "io/regions/label_image/label_image.hpp"
#include "io/regions/label_image/stored_pixels.hpp"
#include "io/regions/writers.hpp"
#include "io/strings.hpp"

namespace txs::io::region_io {
namespace {

/// The bytes of one stored pixel.
using Ink = std::string;

template <typename Whole> std::optional<Whole> wholeIn(std::string_view text, int base = 10) {
    Whole value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

const SpanMask& pixelsOfLabel(const Region& label) {
    return *label.parts[0].bitmap;
}

class LabelCanvas {
public:
    /// `labels` are those that the pixels were read as.
    LabelCanvas(StoredPixels pixels, const std::vector<Region>& labels)
        : pixels_(std::move(pixels)), background_(pixels_.pixelBytes(), '\0') {
        std::vector<Span> all;
        for (const Region& label : labels) {
            const std::vector<Span>& spans = pixelsOfLabel(label).spans;
            used_.emplace(inks_[label.name] = inkAt(spans[0].begin, spans[0].y));
            all.insert(all.end(), spans.begin(), spans.end());
            coloured_ = coloured_ || label.color;
        }
        // Zero if the file uses it, or else whatever it has there, such as NaN.
        const SpanMask empty = SpanMask::fromSpans(std::move(all)).complement(pixels_.size);
        if (!empty.spans.empty() && !anyZero(empty)) {
            background_ = inkAt(empty.spans[0].begin, empty.spans[0].y);
        }
        used_.insert(background_);
    }

    [[nodiscard]] const StoredPixels& pixels() const { return pixels_; }
    [[nodiscard]] const Ink& background() const { return background_; }

    /// Takes the value that the name spells, if the file can hold it. Do that for every name
    /// first, so that no free value is one that a later name asks for.
    void reserve(const std::string& name) {
        if (inks_.contains(name)) {
            return;
        }
        if (const std::optional<Ink> ink = spelledBy(name); ink && *ink != background_) {
            used_.insert(inks_[name] = *ink);
        }
    }

    /// A label that has been given a word for a name keeps its value.
    void inherit(const std::string& name, const std::string& oldName) {
        if (const auto old = inks_.find(oldName); old != inks_.end()) {
            inks_.try_emplace(name, old->second);
        }
    }

    const Ink& inkFor(const std::string& name) {
        if (!inks_.contains(name)) {
            used_.insert(inks_[name] = freeInk(name));
        }
        return inks_[name];
    }

    void paint(const SpanMask& area, const Ink& ink) {
        for (const Span& span : area.spans) {
            for (int x = span.begin; x < span.end; ++x) {
                ink.copy(&pixels_.bytes[pixels_.offsetOf(x, span.y)], ink.size());
            }
        }
    }

private:
    [[nodiscard]] Ink inkAt(int x, int y) const {
        return pixels_.bytes.substr(pixels_.offsetOf(x, y), pixels_.pixelBytes());
    }

    [[nodiscard]] bool anyZero(const SpanMask& area) const {
        return std::any_of(area.spans.begin(), area.spans.end(), [&](const Span& span) {
            int x = span.begin;
            while (x < span.end && inkAt(x, span.y) != background_) {
                ++x;
            }
            return x < span.end;
        });
    }

    /// The same number in each colour channel, and opaque. Nothing if a sample cannot hold it.
    [[nodiscard]] std::optional<Ink> inkOf(std::uint64_t magnitude, bool negative = false) const {
        using Kind = StoredType::Kind;
        const Kind kind = pixels_.kind;
        const std::size_t digits = kind == Kind::Boolean  ? 1
                                   : kind == Kind::Signed ? pixels_.bits - 1
                                   : kind != Kind::Float  ? pixels_.bits
                                   : pixels_.bits == 64   ? 53
                                   : pixels_.bits == 32   ? 24
                                                          : 0;
        if ((digits < 64 && magnitude >> digits != 0) ||
            (negative && kind != Kind::Signed && kind != Kind::Float)) {
            return std::nullopt;
        }
        const double real = (negative ? -1 : 1) * static_cast<double>(magnitude);
        const std::uint64_t bits = kind != Kind::Float ? (negative ? -magnitude : magnitude)
                                   : pixels_.bits == 64
                                       ? std::bit_cast<std::uint64_t>(real)
                                       : std::bit_cast<std::uint32_t>(static_cast<float>(real));
        Ink ink;
        for (std::size_t channel = 0; channel < (pixels_.channels < 3 ? 1U : 3U); ++channel) {
            appendUnsigned(ink, bits, pixels_.sampleBytes(), std::endian::little);
        }
        ink.resize(pixels_.pixelBytes(), '\x7F');
        return opaque(std::move(ink));
    }

    [[nodiscard]] Ink opaque(Ink ink) const {
        if (pixels_.channels % 2 == 0 && pixels_.kind == StoredType::Kind::Unsigned) {
            const std::size_t size = pixels_.sampleBytes();
            ink.replace(ink.size() - size, size, size, '\xFF');
        }
        return ink;
    }

    std::optional<Ink> inkOfColor(std::uint32_t color) {
        std::vector<std::uint32_t>& palette = pixels_.palette;
        if (palette.empty()) {
            Ink ink;
            appendUnsigned(ink, color, 3, std::endian::big);
            ink.resize(pixels_.pixelBytes());
            return pixels_.channels >= 3 && pixels_.bits == 8 ? std::optional(opaque(ink))
                                                              : std::nullopt;
        }
        auto index = static_cast<std::size_t>(std::find(palette.begin(), palette.end(), color) -
                                              palette.begin());
        if (index == palette.size()) {
            index = 1;
            while (!isSpareEntry(index)) {
                ++index;
            }
            claimEntry(index, color);
        }
        return inkOf(index);
    }

    /// Past the palette's end, or among the repeats that pad it.
    [[nodiscard]] bool isSpareEntry(std::size_t index) const {
        const std::vector<std::uint32_t>& palette = pixels_.palette;
        return index >= palette.size() ||
               (std::find(palette.begin(), palette.end(), palette[index]) !=
                    palette.begin() + static_cast<std::ptrdiff_t>(index) &&
                !used_.contains(inkOf(index).value_or(Ink())));
    }

    /// Labels are told apart by colour, so a spare entry needs one of its own.
    void claimEntry(std::size_t index, std::uint32_t color = 0x010101) {
        std::vector<std::uint32_t>& palette = pixels_.palette;
        if (palette.empty() || !inkOf(index) || !isSpareEntry(index)) {
            return;
        }
        while (std::find(palette.begin(), palette.end(), color) != palette.end()) {
            color = (color + 0x010101) & 0xFFFFFF;
        }
        palette.resize(std::max(palette.size(), index + 1));
        palette[index] = color;
    }

    std::optional<Ink> spelledBy(std::string_view name) {
        if (name.size() == 7 && name[0] == '#') {
            const auto color = wholeIn<std::uint32_t>(name.substr(1), 16);
            return color ? inkOfColor(*color) : std::nullopt;
        }
        const bool negative = name.starts_with('-');
        const auto number = wholeIn<std::uint64_t>(name.substr(negative ? 1 : 0));
        if (!number || *number == 0) {
            return std::nullopt;
        }
        // A palette's labels are read as its grey values, if they are all grey.
        const std::vector<std::uint32_t>& palette = pixels_.palette;
        const auto grey = static_cast<std::uint32_t>(*number * 0x010101);
        if (!palette.empty() && !coloured_ && !negative && *number < 256 &&
            (*number >= palette.size() || std::count(palette.begin(), palette.end(), grey) > 0)) {
            return inkOfColor(grey);
        }
        claimEntry(*number);
        return inkOf(*number, negative);
    }

    Ink freeInk(const std::string& name) {
        for (; const std::optional<Ink> ink = inkOf(nextFree_); ++nextFree_) {
            if (!used_.contains(*ink)) {
                claimEntry(nextFree_);
                return *ink;
            }
        }
        throw Error(fmt::format("its samples have no value left for {}; name that region after "
                                "another label, or export the regions instead",
                                excerpt(name)));
    }

    StoredPixels pixels_;
    Ink background_;
    bool coloured_ = false;
    std::map<std::string, Ink> inks_;
    std::set<Ink> used_;
    std::uint64_t nextFree_ = 1;
};

struct PaintedLabel {
    std::string name;
    SpanMask pixels;
};

/// A file may mean something else by a sample than the painting took it to, as one that is stored
/// on its side does. What it reads as now must be the labels that were wanted, under some name.
void checkPainted(const std::string& bytes, std::size_t frame,
                  const std::map<Ink, PaintedLabel>& wanted, Losses& losses) {
    std::map<std::pair<int, int>, const PaintedLabel*> byStart;
    for (const auto& [ink, label] : wanted) {
        if (!label.pixels.spans.empty()) {
            byStart[{label.pixels.spans[0].y, label.pixels.spans[0].begin}] = &label;
        }
    }
    const std::vector<Region> read = readLabelImage(bytes, "the edited labels", frame).regions;
    bool same = read.size() == byStart.size();
    for (const Region& label : read) {
        const SpanMask& pixels = pixelsOfLabel(label);
        const PaintedLabel* meant = byStart[{pixels.spans[0].y, pixels.spans[0].begin}];
        same = same && meant != nullptr && meant->pixels == pixels;
        if (same && meant->name != label.name) {
            losses.add(
                fmt::format("saved {{}} named {} as the label {}: a label image holds values, "
                            "not names",
                            excerpt(meant->name), label.name));
        }
    }
    if (!same) {
        throw Error("the edited labels would not read back from this image as they are drawn; "
                    "export the regions instead");
    }
}

} // namespace

std::string rewriteLabelImage(const Revision& revision, Writing& writing) {
    const Storage* storage = storageOf(revision.original);
    if (storage == nullptr) {
        throw Error("only a PNG, TIFF or .npy label image is written back; export the regions");
    }
    noteUnheld(revision, labelImageFormat(), writing.losses);
    // The revision's own regions may have been scaled, and these have the file's very pixels.
    const Draft old = readLabelImage(revision.original, revision.set.from.file, revision.frame);
    StoredPixels stored = storage->load(revision.original, revision.frame);
    if (stored.size != old.imageSize) {
        throw Error("it is stored turned, and is not written back; export the regions instead");
    }
    LabelCanvas canvas(std::move(stored), old.regions);

    std::set<std::string> replaced;
    std::vector<PaintedLabel> strokes;
    const auto addStroke = [&](const Region& region) {
        canvas.reserve(region.name);
        strokes.push_back({region.name, pixelsOf(region, {.imageSize = old.imageSize})});
    };
    for (const Change& change : revision.changes) {
        replaced.insert(change.before.name);
        if (change.after) {
            addStroke(*change.after);
            canvas.inherit(change.after->name, change.before.name);
        }
    }
    std::for_each(revision.added.begin(), revision.added.end(), addStroke);

    std::map<Ink, PaintedLabel> wanted;
    for (const Region& label : old.regions) {
        if (replaced.contains(label.name)) {
            canvas.paint(pixelsOfLabel(label), canvas.background());
        } else {
            wanted[canvas.inkFor(label.name)] = {label.name, pixelsOfLabel(label)};
        }
    }
    for (const PaintedLabel& stroke : strokes) {
        const Ink& ink = canvas.inkFor(stroke.name);
        canvas.paint(stroke.pixels, ink);
        const auto [own, isNew] = wanted.try_emplace(ink, stroke);
        if (!isNew) {
            writing.losses.add("joined {} with another of the same value");
            own->second.pixels = unite(std::vector{own->second.pixels, stroke.pixels});
        }
        writing.losses.add("left out {} with no pixels in the image",
                           stroke.pixels.spans.empty() ? 1 : 0);
        for (auto& [other, label] : wanted) {
            if (other != ink && !overlap(label.pixels, stroke.pixels).spans.empty()) {
                writing.losses.add("painted over part of {}: a pixel has one label");
                label.pixels = without(label.pixels, stroke.pixels);
            }
        }
    }
    std::string bytes = storage->store(revision.original, canvas.pixels(), revision.frame);
    checkPainted(bytes, revision.frame, wanted, writing.losses);
    return bytes;
}

std::vector<Region> asPainted(const RegionSet& drawn, std::vector<Region> read) {
    std::map<std::string, Region*> unclaimed;
    for (Region& label : read) {
        label.origin = 0;
        unclaimed[label.name] = &label;
    }
    std::vector<Region> regions;
    for (const Region& region : drawn.regions) {
        if (const auto label = unclaimed.extract(region.name)) {
            Region& kept = regions.emplace_back(region);
            if (pixelsOf(region, drawn) != pixelsOf(*label.mapped(), drawn)) {
                kept.parts = label.mapped()->parts;
            }
        }
    }
    std::ranges::copy_if(read, std::back_inserter(regions),
                         [&](const Region& label) { return unclaimed.contains(label.name); });
    return regions;
}

} // namespace txs::io::region_io
