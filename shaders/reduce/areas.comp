// Statistics of whole tiles or of regions, one job to a work group.
layout(binding = 0) uniform TexelSampler image;

void visit(ivec2 p) { add(texelFetch(image, p, 0)); }

void main() {
    begin();
    finish(runJob());
}
