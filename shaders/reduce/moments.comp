// The count of a mask's pixels in one tile, and their sums of x, y, xx, xy and yy. A tile's side is
// under 65,536, so each term fits in a word.
uvec3 firstSums = uvec3(0u);
uvec3 secondLow = uvec3(0u);
uvec3 secondHigh = uvec3(0u);

void visit(ivec2 p) {
    uvec2 q = uvec2(p);
    uvec3 carry;
    firstSums += uvec3(1u, q);
    secondLow = uaddCarry(secondLow, q.xxy * q.xyy, carry);
    secondHigh += carry;
}

void main() {
    uint word = runJob() * 12u;
    for (uint i = 0u; i < 3u && firstSums.x > 0u; ++i) {
        addToCounter(word + 2u * i, firstSums[i], 0u);
        addToCounter(word + 6u + 2u * i, secondLow[i], secondHigh[i]);
    }
}
