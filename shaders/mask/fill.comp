// Where jobs overlap they store the same value, so their order does not matter.
layout(binding = 0, TARGET_FORMAT) restrict uniform TexelImage target;
layout(location = 1) uniform vec4 value;

void visit(ivec2 p) { imageStore(target, p, Texel(value)); }

void main() { runJob(); }
