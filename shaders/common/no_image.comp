// Run with nothing bound, so that the driver lets go of the last pass's images.
layout(local_size_x = 1) in;
layout(binding = 0, r8ui) restrict writeonly uniform uimage2D none;

void main() { imageStore(none, ivec2(0), uvec4(0u)); }
