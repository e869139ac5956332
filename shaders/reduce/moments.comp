// The count of a mask's pixels in one tile, and their sums of x, y, xx, xy and yy: in registers,
// then across the group, then into a record. A tile's side is under 65,536, so each term fits in a
// word, and so do the first three sums of a group's 65,536 pixels.
uvec3 firstSums = uvec3(0u);
// The halves of the products are added apart, so that these fit too.
uvec3 secondLow = uvec3(0u);
uvec3 secondHigh = uvec3(0u);

shared uint groupSums[3][3];

void visit(ivec2 p) {
    uvec2 q = uvec2(p);
    uvec3 products = q.xxy * q.xyy;
    firstSums += uvec3(1u, q);
    secondLow += products & 0xffffu;
    secondHigh += products >> 16;
}

void addToGroup(int kind, uvec3 sums) {
#if SUBGROUPS
    sums = subgroupAdd(sums);
    if (subgroupElect())
#endif
        for (int i = 0; i < 3; ++i) {
            atomicAdd(groupSums[i][kind], sums[i]);
        }
}

void main() {
    uint i = gl_LocalInvocationIndex;
    if (i < 3u) {
        groupSums[i] = uint[3](0u, 0u, 0u);
    }
    barrier();
    uint word = runJob() * 12u;
    addToGroup(0, firstSums);
    addToGroup(1, secondLow);
    addToGroup(2, secondHigh);
    barrier();

    if (i < 3u && groupSums[0][0] > 0u) {
        addToCounter(word + 2u * i, groupSums[i][0], 0u);
        uint high = groupSums[i][2];
        uint carry;
        uint low = uaddCarry(groupSums[i][1], high << 16, carry);
        addToCounter(word + 6u + 2u * i, low, (high >> 16) + carry);
    }
}
