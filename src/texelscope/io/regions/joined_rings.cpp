#include "io/regions/joined_rings.hpp"

#include <algorithm>
#include <cmath>

namespace txs::io::region_io {
namespace {

struct RingBridge {
    double length = HUGE_VAL;
    std::size_t from = 0;
    std::size_t to = 0;
};

/// Of a long ring it tries only some vertices, which bounds the time that a noisy mask takes.
std::size_t nearestVertex(const Ring& ring, Point point) {
    const auto square = [&](std::size_t at) {
        return std::pow(ring[at].x - point.x, 2) + std::pow(ring[at].y - point.y, 2);
    };
    std::size_t best = 0;
    for (std::size_t at = 0; at < ring.size(); at += ring.size() / 1024 + 1) {
        best = square(at) < square(best) ? at : best;
    }
    return best;
}

RingBridge bridgeBetween(const Ring& from, const Ring& to) {
    RingBridge bridge;
    for (int round = 0; round < 3; ++round) {
        bridge.from = nearestVertex(from, to[bridge.to]);
        bridge.to = nearestVertex(to, from[bridge.from]);
    }
    bridge.length =
        std::hypot(from[bridge.from].x - to[bridge.to].x, from[bridge.from].y - to[bridge.to].y);
    return bridge;
}

} // namespace

Ring joinedRings(std::vector<Ring> rings) {
    std::erase_if(rings, [](const Ring& ring) { return ring.empty(); });
    // A list of vertices, into which each ring is spliced.
    Ring vertices;
    std::vector<std::size_t> next;
    std::vector<std::size_t> starts;
    const auto append = [&](Point vertex, std::size_t follower) {
        vertices.push_back(vertex);
        next.push_back(follower);
    };
    for (std::size_t index = 0; index < rings.size(); ++index) {
        const Ring& ring = rings[index];
        const std::size_t start = starts.emplace_back(vertices.size());
        for (std::size_t at = 0; at < ring.size(); ++at) {
            append(ring[at], start + (at + 1) % ring.size());
        }
        // The first ring is around its holes, and traced pieces come in order down the image.
        constexpr std::size_t mostTried = 16;
        RingBridge best;
        for (std::size_t back = 1; back <= std::min(index, mostTried); ++back) {
            const std::size_t other = back == mostTried ? 0 : index - back;
            if (const RingBridge bridge = bridgeBetween(rings[other], ring);
                bridge.length < best.length) {
                best = {bridge.length, starts[other] + bridge.from, start + bridge.to};
            }
        }
        if (index > 0) {
            append(vertices[best.from], next[best.from]);
            append(vertices[best.to], next[best.to]);
            next[best.from] = vertices.size() - 1;
            next[best.to] = vertices.size() - 2;
        }
    }
    Ring joined;
    for (std::size_t at = 0; joined.size() < vertices.size(); at = next[at]) {
        joined.push_back(vertices[at]);
    }
    return joined;
}

} // namespace txs::io::region_io
