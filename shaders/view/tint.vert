// One patch of a mask for each instance. Rectangles are left, top, right, bottom.
layout(location = 0) in vec4 onCanvas;
// The texels at three of its corners, in homogeneous form.
layout(location = 1) in vec3 topLeft;
layout(location = 2) in vec3 topRight;
layout(location = 3) in vec3 bottomLeft;
layout(location = 4) in vec4 patchIn;
layout(location = 5) in vec4 regionIn;
layout(location = 6) in vec4 tintIn;

layout(location = 0) uniform vec2 canvasSize;

out vec3 projected;
flat out vec4 patchTexels;
flat out vec4 regionTexels;
flat out vec4 tint;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    projected = topLeft + corner.x * (topRight - topLeft) + corner.y * (bottomLeft - topLeft);
    patchTexels = patchIn;
    regionTexels = regionIn;
    tint = tintIn;
    vec2 at = mix(onCanvas.xy, onCanvas.zw, corner) / canvasSize;
    gl_Position = vec4(2.0 * at.x - 1.0, 1.0 - 2.0 * at.y, 0.0, 1.0);
}
