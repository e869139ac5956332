// Six vertices for each rectangle. Corners are whole pixels, half a pixel from any sample, so no
// driver's snapping or tie-breaking can change what is covered. See gl/mask_pieces.hpp.
struct Piece {
    ivec4 box;
    ivec4 test;
};

layout(std430, binding = 0) restrict readonly buffer Pieces { Piece pieces[]; };
// 2 divided by the size of the target.
layout(location = 0) uniform vec2 pixelSize;

layout(location = 0) flat out ivec4 test;

void main() {
    int index = gl_VertexID / 6;
    int corner = gl_VertexID - 6 * index;
    Piece piece = pieces[index];
    // Bit i of each constant says whether corner i is on the far side.
    ivec2 far = (ivec2(0x32, 0x2c) >> corner) & 1;
    gl_Position = vec4(vec2(piece.box.xy + far * piece.box.zw) * pixelSize - 1.0, 0.0, 1.0);
    test = piece.test;
}
