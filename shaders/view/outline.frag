in float across;
flat in vec4 style;

layout(location = 0) out vec4 color;

void main() {
    color = vec4(style.rgb, clamp(style.w / 2.0 + 0.5 - abs(across), 0.0, 1.0));
}
