// As on Shadertoy: rings spread over the frame, from the pointer or else from the centre.
void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    vec2 centre = iMouse.x > 0.0 ? iMouse.xy : iResolution.xy / 2.0;
    vec2 offset = (fragCoord - centre) / iResolution.y;
    float wave = sin(60.0 * length(offset) - 4.0 * iTime) * exp(-3.0 * length(offset));
    fragColor = texture(iChannel0, fragCoord / iResolution.xy + 0.05 * wave * offset);
}
