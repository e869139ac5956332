#include "cli/probe/bench_cases.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "cli/probe/samples.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"

namespace txs::cli {
namespace {

/// The usual settings, where a default would be trivial.
FilterStep typicalStep(const std::string& name) {
    return filters::parse(name == "scale"      ? "scale:r=0.25,g=0.25,b=0.5"
                          : name == "gaussian" ? "gaussian:sigma=2"
                          : name == "gamma"    ? "gamma:value=2.2"
                                               : name);
}

} // namespace

BenchWorkload::BenchWorkload(const ImageFormat& format)
    : image(noiseImage(format)), star(starRegion(format.size())),
      outline(outlineRegion(format.size())), whole(boxRegion(Rect::of(format.size()))),
      square(intersect({format.width / 2 - 250, format.height / 2 - 250, 500, 500},
                       Rect::of(format.size()))) {
    for (const filters::Definition& filter : filters::catalogue()) {
        if (!engine::hasShader({{.name = filter.name}})) {
            const FilterStep step = typicalStep(filter.name);
            filters.emplace_back(filters::toString(step), filters::plan({step}, format));
        }
    }
}

void copyInParallel(std::byte* to, const std::byte* from, std::size_t bytes, ThreadPool& pool,
                    std::size_t run) {
    const auto parts = static_cast<std::size_t>(pool.threads());
    pool.forEach(parts, [&](std::size_t part) {
        const std::size_t end = bytes * (part + 1) / parts;
        for (std::size_t at = bytes * part / parts; at < end; at += run) {
            std::memcpy(to + at, from + at, std::min(run, end - at));
        }
    });
}

double quickestOf(const std::function<void()>& work) {
    double best = std::numeric_limits<double>::infinity();
    for (int run = 0; run < 7; ++run) {
        const double start = nowSeconds();
        work();
        best = std::min(best, nowSeconds() - start);
    }
    return best;
}

} // namespace txs::cli
