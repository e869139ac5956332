// The inputs, which every side generates alike.

#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace bench {

inline constexpr int photoWidth = 3840;
inline constexpr int photoHeight = 3160;
inline constexpr int stackSide = 512;
inline constexpr int stackFrames = 2000;
inline constexpr int nucleiSide = 4096;
/// Between the background of `drawNuclei` and its discs.
inline constexpr int nucleiLevel = 1000;
inline constexpr int smallSide = 64;
inline constexpr std::size_t smallBytes = std::size_t{smallSide} * smallSide;

struct Corner {
    int x = 0;
    int y = 0;
};
using Polygon = std::vector<Corner>;

/// RGB with shapes at several scales and sensor noise, which compresses as a photograph does.
void drawPhoto(std::uint8_t* samples);

/// 12-bit noise.
void drawStack(std::span<std::uint16_t> samples);

/// Nine pixels in ten are zero.
void drawSparse(std::span<std::uint8_t> samples, unsigned seed);

/// That many bright discs, apart from one another, on a noisy background. They cover about an
/// eighth of the frame.
void drawNuclei(std::span<std::uint16_t> samples, int count);

/// 5,000 discs of radius 12 to 16 on that background, which overlap in pairs.
void drawTouchingDiscs(std::span<std::uint16_t> samples);

inline constexpr int fieldWidth = 696;
inline constexpr int fieldHeight = 520;
inline constexpr int nucleiInField = 126;
/// Mottled ellipses with soft edges and shot noise, as a microscope's field. A third touch another.
void drawField(std::span<std::uint16_t> samples);

/// 64 points, centred on the photo, at radii of 1,500 and 700 in turn.
Polygon star();

/// 10,000 points, centred on the photo, at radii from 1,160 to 1,240.
Polygon outline();

/// Of radius 16, scattered over a frame of the stack.
std::vector<Polygon> discs(int count);

} // namespace bench
