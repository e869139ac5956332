// Runs both passes of a separable filter in one dispatch. A work group makes a tile of 32 columns
// and TxsTileRows rows, and keeps the first pass's results in shared memory. An invocation makes 8
// results from taps that it has loaded once, so the filter sees positions from 0 to 7.
layout(local_size_x = 256) in;

// One spare column, so that a column's rows lie in different banks.
shared vec4 txsKept[TxsTileRows + 2 * TxsReach][33];
vec4 txsTaps[8 + 2 * TxsReach];
// The frame position of the invocation's first result.
ivec2 txsFirst;

vec4 TxsAlong(ivec2 p);
vec4 TxsEntry(ivec2 p);

vec4 txsOriginal(ivec2 p) { return original(txsFirst + p); }

void main() {
    ivec2 corner = txsCalls.xy + ivec2(gl_WorkGroupID.xy) * ivec2(32, TxsTileRows);
    int index = int(gl_LocalInvocationIndex);
    ivec2 place = ivec2((index >> 6) * 8, index & 63);
    if (place.y < TxsTileRows + 2 * TxsReach) {
        txsFirst = corner + place - ivec2(0, TxsReach);
        for (int tap = 0; tap < 8 + 2 * TxsReach; ++tap) {
            ivec2 p = abs(txsFirst + ivec2(tap - TxsReach, 0));
            p = min(p, 2 * (txsPass.sizes.xy - 1) - p);
            txsTaps[tap] = original(p);
        }
        for (int x = 0; x < 8; ++x) {
            txsKept[place.y][place.x + x] = TxsAlong(ivec2(x, 0));
        }
    }
    barrier();
    place = ivec2(index & 31, (index >> 5) * 8);
    if (place.y < TxsTileRows) {
        txsFirst = corner + place;
        for (int tap = 0; tap < 8 + 2 * TxsReach; ++tap) {
            txsTaps[tap] = txsKept[place.y + tap][place.x];
        }
        for (int y = 0; y < 8; ++y) {
            ivec2 p = txsFirst + ivec2(0, y);
            if (all(lessThan(p, txsCalls.zw))) {
                txsStore(p, txsResult(TxsEntry(ivec2(0, y)), p));
            }
        }
    }
}

#define source(p) txsTaps[(p).x + (p).y + TxsReach]
#define original txsOriginal
