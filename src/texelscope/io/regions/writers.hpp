#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/regions/format.hpp"
#include "io/regions/revision.hpp"
#include "io/regions/text_patch.hpp"
#include "io/regions/yolo/class_list.hpp"

/// What the formats' writers share.
namespace txs::io::region_io {

/// Counts what a format could not hold, through any number of images.
class Losses {
public:
    /// `wording` has a {} for the count and its noun, as in "3 regions".
    void add(std::string wording, std::size_t count = 1, std::string_view noun = "region");
    /// A region that was stored by its pixels. `storedAs` is such as "masks".
    void addRedrawn(const Region& region, const RegionFormat& format, std::string_view storedAs);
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

struct RegionClass {
    std::string name{};
    std::string id{};
    /// The source gives it a place in a list, which means more to YOLO than its id does.
    bool byPlace = false;
};

/// What the files of one save or conversion share.
struct Writing {
    /// These are edits to someone's set, where their habits come first.
    bool editing = false;
    /// Trace a region if the format's rule would give its vertices other pixels.
    bool keepPixels = false;
    /// Only some of the source's regions are written.
    bool narrowed = false;
    /// The source's numbers were read as something that its format does not mean by them.
    bool reinterpreted = false;
    /// The source's ids are those of tracks.
    bool tracked = false;
    /// The source's classes are YOLO's, where a number is a class whatever a list calls it.
    bool yoloNumbers = false;
    Losses losses{};
    /// Those that a new list of classes starts with, in order.
    std::vector<RegionClass> classes{};
    /// By folder.
    std::map<std::string, YoloClassList> yoloClasses{};

    /// The lists of classes that have grown, by path.
    [[nodiscard]] std::map<std::string, std::string> classFiles() const;
};

/// A new file of many images. Its calls throw Error.
class SetWriter {
public:
    virtual ~SetWriter() = default;
    /// An image that fails leaves nothing of itself behind.
    virtual void add(const std::string& imageName, const RegionSet& set) = 0;
    virtual void finish(const Put& put) = 0;
};

inline bool isWrittenBack(const RegionFormat* format) {
    return format != nullptr && format->savesEdits;
}

/// Whether the file is read with other numbers than its format has, which a writer would mix with
/// the format's own.
bool hasForeignNumbers(const RegionFormat* format, const RegionOptions& options);

/// The member that holds a line's width in JSON. A line without it is one pixel wide.
inline constexpr std::string_view lineWidthKey = "line_width";
/// 0 unless it is there, and a width.
double lineWidthIn(const JsonObject& object);
/// Of a record that held `before`.
void setLineWidth(JsonEdit& object, const Mark& before, const Mark& after);

/// Gives a `jsonFile` with items in the empty list that it has under that key, holding only a few.
void putWithList(std::string_view file, std::string_view key, std::size_t count,
                 const std::function<Json(std::size_t)>& item, const Put& put);

/// Counts what the format has no place for in the new and changed regions.
void noteUnheld(const Revision& revision, const RegionFormat& format, Losses& losses);
void noteUnheld(const RegionSet& added, const RegionFormat& format, Losses& losses);

/// Within the image, if its size is known.
SpanMask pixelsOf(const Region& region, const RegionSet& set);
bool isBox(const Region& region);
/// A box with the pixels of the region's own, under that rule.
Shape boxUnder(FillRule rule, const Region& box, const Writing& writing);
/// The region's own parts, or a box's with the sides moved. Nothing if its pixels are to be kept,
/// and the format's rule would change them.
std::optional<std::vector<Part>> partsFor(const RegionFormat& format, const Region& region,
                                          const RegionSet& set, const Writing& writing);
/// Counts the region if its own parts have been written, and the format's rule gives other pixels.
void noteChangedPixels(const RegionFormat& format, const Region& region, const RegionSet& set,
                       Losses& losses);
/// The part as one ring, which reaches each hole and comes back. Nothing if that changes a pixel.
std::optional<Part> withoutHoles(const Part& part, FillRule rule, const RegionSet& set);
/// The size of the image, which `format` cannot do without.
Size neededSize(const RegionSet& set, std::string_view format);

} // namespace txs::io::region_io
