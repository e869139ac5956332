#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/fill_rule.hpp"
#include "core/geometry.hpp"
#include "core/rare.hpp"
#include "core/span_mask.hpp"

namespace txs {

/// "opencv", "center" or "coco".
std::string_view toString(FillRule rule);
std::optional<FillRule> parseFillRule(std::string_view text);

/// Closed: the last vertex joins the first.
using Ring = std::vector<Point>;

Ring rectangleRing(Point corner, Point opposite);

/// An upright rectangle or ellipse, by the corners of its box.
struct Shape {
    enum class Kind : std::uint8_t { Rectangle, Ellipse };
    Kind kind = Kind::Rectangle;
    Point low{};
    Point high{};

    static Shape between(Kind kind, Point corner, Point opposite);
    static Shape over(Kind kind, const Rect& pixels);
    [[nodiscard]] double width() const { return high.x - low.x; }
    [[nodiscard]] double height() const { return high.y - low.y; }
    [[nodiscard]] Point centre() const { return {(low.x + high.x) / 2, (low.y + high.y) / 2}; }
    /// The pixels whose centres are in the box.
    [[nodiscard]] Rect nearestPixels() const;
    bool operator==(const Shape&) const = default;
};

/// The plane of a stack that ImageJ ties a ROI to. Each counts from 1, and 0 means any.
struct StackPosition {
    int c = 0;
    int z = 0;
    int t = 0;
    /// Its place among all the planes, for a stack that names no axes.
    int plane = 0;
    bool operator==(const StackPosition&) const = default;
};

/// Rings filled even-odd, which gives holes, or else a bitmap.
struct Part {
    std::vector<Ring> rings{};
    std::shared_ptr<const SpanMask> bitmap{};
    /// What its one ring was drawn as. The ring alone gives the pixels. See core/shape.hpp.
    std::optional<Shape> shape{};
    /// Bitmaps compare by their pixels.
    bool operator==(const Part& other) const;
};

/// What a region is known by, whatever becomes of its name and shape. An id is text, as a file may
/// hold a number or a word, and is empty where there is none.
struct Identity {
    /// Its own, such as an annotation's or a track's.
    std::string id{};
    std::string classId{};
    std::string imageId{};
    std::optional<double> score{};
    /// Its value in a label image, or its number among a frame's objects, or else 0.
    std::uint64_t number = 0;
    bool crowd = false;

    /// That of a copy, which is another instance of the same class.
    [[nodiscard]] Identity ofCopy() const {
        return {.classId = classId, .imageId = imageId, .score = score, .crowd = crowd};
    }
    bool operator==(const Identity&) const = default;
};

/// A shape as it was set on one frame. See core/track.hpp for the frames between.
struct TrackKey {
    std::size_t frame = 0;
    /// Upright. A line's points are its one ring.
    Part part{};
    /// Degrees clockwise, about the centre of the part's `shape`.
    double turn = 0;
    /// It is gone from this frame until the next key.
    bool outside = false;
    bool operator==(const TrackKey&) const = default;
};

/// In rising order of frame.
using ShapeTrack = std::vector<TrackKey>;

/// The frames of a stack or video that something applies to, counted from 0. By default, all.
struct FrameScope {
    std::optional<std::size_t> only{};
    /// One for each part that moves. The owner's own shape is then that of its first frame.
    std::vector<ShapeTrack> tracks{};
    /// Its file numbered frames from 1, as the names of its sequence of images then do.
    bool namedFromOne = false;

    [[nodiscard]] bool isEvery() const { return !only && tracks.empty(); }
    bool operator==(const FrameScope&) const = default;
};

/// What a RegionRecipe has found out about one frame's region. It is never stored.
struct Kinship {
    /// For an object: the name of the region that it lies in.
    std::string parent{};
    /// For such a region: how many objects do.
    std::optional<std::size_t> objects{};
    /// Its pixels before it grew, or became a ring.
    std::shared_ptr<const SpanMask> inner{};
};

/// The union of its parts. A slide may have a million, so its size counts.
struct Region {
    std::string name{};
    FillRule rule = FillRule::OpenCv;
    std::vector<Part> parts{};
    /// 0xRRGGBB. Colour and visibility are for display, and never change a result.
    std::optional<std::uint32_t> color{};
    bool visible = true;
    StackPosition position{};
    /// Which of its file's records it was read from, or 0 for a new region. An edit keeps it, and a
    /// copy starts again at 0. Comparisons pass over it.
    std::uint64_t origin = 0;
    /// The chain and the fill apply to it. If not, it is only measured: see device::Zones.
    bool processed = true;
    Identity identity{};
    Rare<FrameScope> frames{};
    /// Comparisons pass over it.
    Rare<Kinship> kin{};

    static Region polygon(Ring ring, FillRule rule = FillRule::OpenCv, std::string name = {});
    static Region ofPixels(SpanMask pixels, std::string name = {});
    bool operator==(const Region& other) const;
};

/// A line or some points, which have no area.
struct Mark {
    enum class Kind : std::uint8_t { Line, Points };
    std::string name{};
    Kind kind = Kind::Line;
    std::vector<Point> points{};
    /// Of a line's stroke, in pixels, or 0 if it has none of its own.
    double width = 0;
    StackPosition position{};
    Rare<FrameScope> frames{};
    /// As a region's. The marks of one record share it.
    std::uint64_t origin = 0;
    bool operator==(const Mark& other) const;
};

/// Throws Error, naming the limit, unless the vertex is finite and within limits::coordinate.
void checkVertex(Point vertex);
/// Likewise for limits::verticesInFile.
void checkVertexCount(std::size_t count);

/// A vertex coordinate in 1/4096 of a pixel, as the `center` rule rounds it.
std::int64_t toSubpixels(double coordinate);

/// A rectangle that holds every pixel of the part under any rule. It may leave the image.
Rect pixelBounds(const Part& part);
Rect pixelBounds(const Region& region);

/// u8 for a mask of that many regions, or u16 for their labels. Throws Error if they are too many.
ImageFormat maskFormat(Size frame, std::size_t regions, bool labels);

} // namespace txs
