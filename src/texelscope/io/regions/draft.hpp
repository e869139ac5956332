#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"
#include "core/shape.hpp"
#include "io/json.hpp"
#include "io/regions/region_file.hpp"

namespace txs::io::region_io {

/// One image's regions as a file holds them, before they are fitted to an input.
struct Draft {
    std::vector<Region> regions{};
    std::optional<Size> imageSize{};
    std::string imagePath{};
    /// Coordinates are fractions of the image's width and height.
    bool normalized = false;
    /// Points and lines, which were passed over.
    std::size_t withoutArea = 0;
    std::size_t vertices = 0;
    /// What was read but looks like a mistake, for a notice.
    std::string doubt{};
    /// Those of the points and lines that could be read.
    std::vector<Mark> marks{};
    Provenance from{};
    /// The `doubt` is that of `doubtPositions`.
    bool tiedToPlanes = false;
    RegionRecipe recipe{};
    /// How single images are matched to the frames that its regions keep to. Each takes
    /// `frame_000000`.
    enum class FrameNames : std::uint8_t { Cvat, FromZero, FromOne };
    FrameNames frameNames = FrameNames::FromZero;
    /// Cells of a table that might name images, each with its column's title.
    std::map<std::string, std::string, std::less<>> otherNames{};

    Region& add(std::string name, FillRule rule);
    /// Counts vertices against the limit. Call it before making them.
    void charge(std::size_t count);
    /// Checks and counts a ring.
    Ring accept(Ring ring);
    Ring ringFrom(JsonValue points);
    /// Counts a line or some points among the shapes with no area, and keeps them.
    void addMark(std::string name, Mark::Kind kind, Ring points);
    /// Whether any region or line keeps to some frames.
    [[nodiscard]] bool hasFrames() const;
    /// Sets `doubt` if the tool ties any region to a plane.
    void doubtPositions(std::string_view tool, std::string_view noun);
    /// Adds to `from.unread` the members that say something, but for those that are `known`.
    void noteUnread(const JsonObject& object, std::initializer_list<std::string_view> known);
};

/// `[x, y]`, with any further numbers ignored, or `{"x": x, "y": y}`.
Point pointFrom(JsonValue value);
/// Nothing if either is null or 0, which is how tools say that they do not know.
std::optional<Size> sizeFrom(JsonValue width, JsonValue height);
/// `[[x, y], ...]`
Json ringJson(const Ring& ring);

/// Nothing unless it is a number that a frame could have.
std::optional<std::size_t> frameNumber(std::optional<double> value);
/// Without the noise that arithmetic leaves in a coordinate's last digits.
double tidied(double value);

/// Throws Error if a file that held the region could not be read back, as for an object that was
/// found past the limit on coordinates.
void checkStorable(const Region& region);

Part partOf(Ring ring);
Part partOf(SpanMask pixels);
Ring boxRing(Point corner, Point opposite);

/// Numbers the unnamed regions, applies the options, and checks or scales to the target's size.
RegionSet fit(Draft draft, const RegionTarget& target, const RegionOptions& options);

/// Gives the one notice about shapes with no area, if there were any. Some may be `closed` lines.
void noticeWithoutArea(const std::string& path, std::size_t count, const RegionOptions& options,
                       bool closed = false);

/// Runs `work`, and puts "NOUN NUMBER: " before the message of any Error.
template <typename Work> void within(std::string_view noun, std::size_t number, Work&& work) {
    try {
        work();
    } catch (const Error& error) {
        throw Error(std::string(noun) + " " + std::to_string(number) + ": " + error.what());
    }
}

/// Runs `work`, and turns each failure into a FileError.
template <typename Work> auto blaming(const std::string& path, Work&& work) {
    try {
        return work();
    } catch (const FileError&) {
        throw;
    } catch (const Error& error) {
        throw FileError(path, error.what());
    } catch (const std::bad_alloc&) {
        throw FileError(path, "there is not enough memory for its regions; split the file");
    }
}

} // namespace txs::io::region_io
