/*{
  "DESCRIPTION": "Bright parts glow. Three passes at a quarter of the size, in floats, then the sum.",
  "ISFVSN": "2",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "threshold", "TYPE": "float", "DEFAULT": 0.7, "MIN": 0, "MAX": 1,
     "LABEL": "What is brighter than this glows"},
    {"NAME": "strength", "TYPE": "float", "DEFAULT": 2, "MIN": 0, "MAX": 8},
    {"NAME": "tint", "TYPE": "color", "DEFAULT": [1, 1, 1, 1]},
    {"NAME": "show", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1], "LABELS": ["result", "glow"]}
  ],
  "PASSES": [
    {"TARGET": "bright", "WIDTH": "ceil($WIDTH / 4)", "HEIGHT": "ceil($HEIGHT / 4)", "FLOAT": true},
    {"TARGET": "along", "WIDTH": "ceil($WIDTH / 4)", "HEIGHT": "ceil($HEIGHT / 4)", "FLOAT": true},
    {"TARGET": "halo", "WIDTH": "ceil($WIDTH / 4)", "HEIGHT": "ceil($HEIGHT / 4)", "FLOAT": true},
    {}
  ]
}*/

// A binomial kernel of 9 taps.
vec4 blurred(sampler2D image, vec2 direction) {
    const float weights[5] = float[](70.0, 56.0, 28.0, 8.0, 1.0);
    vec4 sum = vec4(0.0);
    for (int i = -4; i <= 4; ++i) {
        sum += weights[abs(i)] * IMG_PIXEL(image, gl_FragCoord.xy + float(i) * direction);
    }
    return sum / 256.0;
}

void main() {
    if (PASSINDEX == 0) {
        // Four filtered reads give the mean of sixteen pixels.
        vec4 mean = vec4(0.0);
        for (int i = 0; i < 4; ++i) {
            vec2 corner = vec2(i % 2, i / 2) * 2.0 - 1.0;
            mean += IMG_NORM_PIXEL(inputImage, isf_FragNormCoord + corner / IMG_SIZE(inputImage));
        }
        gl_FragColor = max(mean / 4.0 - threshold, 0.0);
    } else if (PASSINDEX == 1) {
        gl_FragColor = blurred(bright, vec2(1.0, 0.0));
    } else if (PASSINDEX == 2) {
        gl_FragColor = blurred(along, vec2(0.0, 1.0));
    } else {
        vec4 color = IMG_THIS_PIXEL(inputImage);
        vec3 glow = strength * tint.rgb * IMG_THIS_PIXEL(halo).rgb;
        gl_FragColor = vec4(show == 1 ? glow : color.rgb + glow, color.a);
    }
}
