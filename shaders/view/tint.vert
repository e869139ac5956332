// One patch of a mask for each instance. Rectangles are left, top, right, bottom.
layout(location = 0) in vec4 onCanvas;
layout(location = 1) in vec4 inTexture;
layout(location = 2) in vec4 patchIn;
layout(location = 3) in vec4 regionIn;
layout(location = 4) in vec4 tintIn;

layout(location = 0) uniform vec2 canvasSize;

out vec2 texel;
flat out vec4 patchTexels;
flat out vec4 regionTexels;
flat out vec4 tint;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    texel = mix(inTexture.xy, inTexture.zw, corner);
    patchTexels = patchIn;
    regionTexels = regionIn;
    tint = tintIn;
    vec2 at = mix(onCanvas.xy, onCanvas.zw, corner) / canvasSize;
    gl_Position = vec4(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0);
}
