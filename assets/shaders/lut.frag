// Grades colours by a lookup table: shader:file=lut.frag,lut=table.png
// The table is N squares of N by N pixels in a row. Red runs along a square, green down it, and
// blue from square to square.
#version 330 core

uniform sampler2D frame;
uniform sampler2D lut;
uniform float amount = 1.0; // 0..1 How much of the grade to apply

in vec2 uv;
out vec4 graded;

// The sampler interpolates red and green.
vec3 inSquare(vec2 place, float square) {
    vec2 position = (place + 0.5 + vec2(square * textureSize(lut, 0).y, 0.0)) / textureSize(lut, 0);
    return texture(lut, vec2(position.x, 1.0 - position.y)).rgb;
}

void main() {
    vec4 color = texture(frame, uv);
    vec3 cell = clamp(color.rgb, 0.0, 1.0) * (textureSize(lut, 0).y - 1.0);
    vec3 found = mix(inSquare(cell.rg, floor(cell.b)), inSquare(cell.rg, ceil(cell.b)), fract(cell.b));
    graded = vec4(mix(color.rgb, found, amount), color.a);
}
