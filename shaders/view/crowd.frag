// A picture of the canvas's size, whose rows start at the top.
layout(binding = 0) uniform sampler2D crowd;

layout(location = 0) out vec4 color;

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy);
    color = texelFetch(crowd, ivec2(at.x, textureSize(crowd, 0).y - 1 - at.y), 0);
}
