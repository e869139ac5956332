// One segment of an outline for each instance. The colour's fourth part is the line's width.
layout(location = 0) in vec4 ends;
layout(location = 1) in vec4 styleIn;

layout(location = 0) uniform vec2 canvasSize;

out float across;
flat out vec4 style;

void main() {
    vec2 along = normalize(ends.zw - ends.xy);
    bool atEnd = (gl_VertexID & 1) == 1;
    across = (gl_VertexID < 2 ? -1.0 : 1.0) * (styleIn.w / 2.0 + 0.5);
    style = styleIn;
    vec2 at = (atEnd ? ends.zw + 0.3 * along : ends.xy - 0.3 * along) +
              across * vec2(-along.y, along.x);
    gl_Position = vec4(2.0 * at.x / canvasSize.x - 1.0, 1.0 - 2.0 * at.y / canvasSize.y, 0.0, 1.0);
}
