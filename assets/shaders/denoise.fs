/*{
  "DESCRIPTION": "Averages a video over time where it holds still, and starts again where it moves.",
  "ISFVSN": "2",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "frames", "TYPE": "float", "DEFAULT": 8, "MIN": 1, "MAX": 32,
     "LABEL": "The most frames that are averaged"},
    {"NAME": "motion", "TYPE": "float", "DEFAULT": 0.15, "MIN": 0, "MAX": 1,
     "LABEL": "A larger change is motion, and not noise"}
  ],
  "PASSES": [{"TARGET": "history", "PERSISTENT": true, "FLOAT": true}, {}]
}*/

// The history holds the mean so far and, in alpha, how many frames are in it. It starts as zeros.
void main() {
    vec4 now = IMG_THIS_PIXEL(inputImage);
    vec4 past = IMG_THIS_PIXEL(history);
    if (PASSINDEX == 0) {
        vec3 change = abs(now.rgb - past.rgb);
        bool moved = max(change.r, max(change.g, change.b)) > motion;
        float count = moved ? 1.0 : min(past.a + 1.0, frames);
        gl_FragColor = vec4(mix(past.rgb, now.rgb, 1.0 / count), count);
    } else {
        gl_FragColor = vec4(past.rgb, now.a);
    }
}
