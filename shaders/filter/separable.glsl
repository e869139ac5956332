// Runs both passes of a separable filter in one dispatch. A work group makes a tile of 32 columns
// and TILE_ROWS rows, and keeps the first pass's results in shared memory. An invocation makes 8
// results from taps that it has loaded once, so the filter sees positions from 0 to 7.
layout(local_size_x = 256) in;

// One spare column, so that a column's rows lie in different banks.
shared vec4 txsKept[TILE_ROWS + 2 * RADIUS][33];
vec4 txsTaps[8 + 2 * RADIUS];
// The frame position of the invocation's first result.
ivec2 txsFirst;

vec4 txsAlong(ivec2 p);
vec4 txsAcross(ivec2 p);

vec4 txsOriginal(ivec2 p) { return original(txsFirst + p); }

void main() {
    ivec2 corner = txsArea.xy + ivec2(gl_WorkGroupID.xy) * ivec2(32, TILE_ROWS);
    int index = int(gl_LocalInvocationIndex);
    ivec2 place = ivec2((index >> 6) * 8, index & 63);
    if (place.y < TILE_ROWS + 2 * RADIUS) {
        txsFirst = corner + txsPass.targetOrigin + place - ivec2(0, RADIUS);
        for (int tap = 0; tap < 8 + 2 * RADIUS; ++tap) {
            ivec2 p = abs(txsFirst + ivec2(tap - RADIUS, 0));
            p = min(p, 2 * (txsPass.frameSize - 1) - p) - txsPass.windowOrigin;
            txsTaps[tap] = vec4(texelFetch(txsInput, clamp(p, ivec2(0), txsPass.windowLast), 0));
        }
        for (int x = 0; x < 8; ++x) {
            txsKept[place.y][place.x + x] = txsAlong(ivec2(x, 0));
        }
    }
    barrier();
    place = ivec2(index & 31, (index >> 5) * 8);
    if (place.y < TILE_ROWS) {
        txsFirst = corner + txsPass.targetOrigin + place;
        for (int tap = 0; tap < 8 + 2 * RADIUS; ++tap) {
            txsTaps[tap] = txsKept[place.y + tap][place.x];
        }
        for (int y = 0; y < 8; ++y) {
            ivec2 texel = corner + place + ivec2(0, y);
            if (all(lessThan(texel, txsArea.zw))) {
                imageStore(txsTarget, texel, txsFinished(txsAcross(ivec2(0, y)), texel));
            }
        }
    }
}

#define source(p) txsTaps[(p).x + (p).y + RADIUS]
#define original txsOriginal
