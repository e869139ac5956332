#pragma once

#include <memory>

#include "document/editor.hpp"

namespace txs::document {

/// Of the brush and the eraser alike.
struct Brush {
    static constexpr int largest = 2000;
    /// Its diameter, in pixels.
    int size = 16;
    /// It changes one region, and none of the others' pixels.
    bool keepsOut = true;

    /// By about a fifth for each step, and by at least a pixel.
    void resize(double steps);
};

/// Where a brush has been so far, within the frame.
class Trail {
public:
    Trail(int size, Size frame) : size_(size), frame_(Rect::of(frame)) {}

    /// Returns a box round what this has added.
    Rect extend(Point to);
    [[nodiscard]] const Rect& bounds() const { return bounds_; }
    /// Of a disc that is centred on the pixels, so that it is the same wherever it is put down.
    [[nodiscard]] const SpanMask& pixels() const { return pixels_; }
    /// Smooth, and of few vertices.
    [[nodiscard]] std::vector<Ring> outline() const;

private:
    int size_;
    Rect frame_;
    Ring path_;
    Rect bounds_;
    SpanMask pixels_;
};

/// One drag of the brush or the eraser. Its edits are left for the editor to commit.
class Stroke {
public:
    virtual ~Stroke() = default;
    virtual void extend(Point to) = 0;
    /// True if it has made a new region.
    virtual bool finish() = 0;
};

/// Paints the region that it starts on or, on empty ground, a new one. The selected region comes
/// first if the brush touches it, and with `toSelected` wherever it starts. Where the regions are
/// labels, those that it is not kept out of lose the pixels that it paints.
std::unique_ptr<Stroke> startPainting(Editor& editor, Brush brush, Size frame, Point at,
                                      bool toSelected);

/// Erases from every region that it crosses. One that keeps out erases from the selected regions if
/// it reaches any, and else from the first that it meets. A region with nothing left is removed.
std::unique_ptr<Stroke> startErasing(Editor& editor, Brush brush, Size frame);

} // namespace txs::document
