#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/regions/revision.hpp"
#include "io/regions/yolo_class_list.hpp"

/// One writer for each format. Each gives the bytes of a file after a revision, and throws Error.
namespace txs::io::region_io {

/// Counts what a format could not hold, through any number of images.
class Losses {
public:
    /// `wording` has a {} for the count and its noun, as in "3 regions".
    void add(std::string wording, std::size_t count = 1, std::string_view noun = "region");
    /// A region that was stored by its pixels. `storedAs` is such as "masks".
    void addRedrawn(const Region& region, RegionFormat format, std::string_view storedAs);
    /// A line for each kind of loss, which names the file.
    [[nodiscard]] std::vector<std::string> lines(const std::string& path) const;

private:
    struct Loss {
        std::string wording;
        std::string_view noun;
        std::size_t count;
    };
    std::vector<Loss> losses_;
};

/// What the files of one save or conversion share.
struct Writing {
    /// These are edits to someone's set, where their vertices and habits come first. A conversion
    /// puts the pixels first.
    bool editing = false;
    Losses losses{};
    /// Those that a new list of classes starts with, in order.
    std::vector<std::string> classes{};
    /// By folder.
    std::map<std::string, YoloClassList> yoloClasses{};

    /// The lists of classes that have grown, by path.
    [[nodiscard]] std::map<std::string, std::string> classFiles() const;
};

std::string rewriteLabelMe(const Revision& revision, Writing& writing);
std::string rewriteYolo(const Revision& revision, Writing& writing);
std::string rewriteGeoJson(const Revision& revision, Writing& writing);
std::string rewriteImageJ(const Revision& revision, Writing& writing);
std::string rewriteLabelImage(const Revision& revision, Writing& writing);

struct Format {
    std::string_view name;
    /// For messages.
    std::string_view title;
    std::string_view extension;
    /// The one that it is read by.
    FillRule rule;
    /// Null for COCO, which holds many images. A project is only ever written whole.
    std::string (*rewrite)(const Revision&, Writing&);
    /// Whether it holds colours, stack positions, lines and points, and the widths of lines.
    bool colours = false;
    bool positions = false;
    bool marks = false;
    bool widths = false;
};

const Format& formatOf(RegionFormat format);
std::optional<RegionFormat> formatNamed(std::string_view name);
inline bool isWrittenBack(std::optional<RegionFormat> format) {
    return format && format != RegionFormat::Project;
}

/// Whether the file is read with other numbers than its format has, which a writer would mix with
/// the format's own.
inline bool hasForeignNumbers(std::optional<RegionFormat> format, const RegionOptions& options) {
    return format == RegionFormat::Yolo ? options.numbers == NumberLayout::Corners ||
                                              options.numbers == NumberLayout::CornerAndSize
                                        : options.fractions;
}

/// Counts what the format has no place for in the new and changed regions.
void noteUnheld(const Revision& revision, RegionFormat format, Losses& losses);

/// Within the image, if its size is known.
SpanMask pixelsOf(const Region& region, const RegionSet& set);
/// Parts that give the region's pixels under the format's rule: its own, or a rectangle's with the
/// sides moved. Nothing if there are no such parts.
std::optional<std::vector<Part>> partsFor(RegionFormat format, const Region& region,
                                          const RegionSet& set);
/// Whether it is one ring of at least three vertices.
bool isPlainPolygon(const Part& part);
/// Whether each is, and there is one.
bool arePlainPolygons(const std::vector<Part>& parts);
/// The size of the image, which `format` cannot do without.
Size neededSize(const RegionSet& set, std::string_view format);

} // namespace txs::io::region_io
