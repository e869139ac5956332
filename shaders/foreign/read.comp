// Copies the caller's texture into a tile.
layout(binding = 0) uniform ForeignSampler foreign;
layout(binding = 0) restrict writeonly uniform TexelImage tile;
layout(location = 1) uniform ivec2 tileOrigin;

void visit(ivec2 p) {
    ivec2 from = p + tileOrigin;
    if (FLIP_ROWS == 1) {
        from.y = textureSize(foreign, 0).y - 1 - from.y;
    }
    imageStore(tile, p, fromForeign(texelFetch(foreign, from, 0)));
}

void main() { runJob(); }
