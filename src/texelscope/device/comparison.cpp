#include "device/comparison.hpp"

namespace txs::device {
namespace {

std::optional<PixelPlace> earlierOf(std::optional<PixelPlace> a, std::optional<PixelPlace> b) {
    return a && (!b || *a < *b) ? a : b;
}

} // namespace

void ErrorTotals::add(const ErrorTotals& other) {
    count += other.count;
    differing += other.differing;
    if (other.largest >= largest) {
        worst = other.largest > largest ? other.worst : earlierOf(worst, other.worst);
        largest = other.largest;
    }
    squares += other.squares;
    lone += other.lone;
    firstLone = earlierOf(firstLone, other.firstLone);
    windows += other.windows;
    spoiltWindows += other.spoiltWindows;
    ssimSum += other.ssimSum;
}

} // namespace txs::device
