// COCO annotations to full-size masks, one at a time on one thread. coco_rows.py writes them.

#include <fstream>
#include <iostream>
#include <sstream>

#include "cpu/device.hpp"
#include "side.hpp"

namespace {

using namespace txs;

struct Annotation {
    Size frame;
    Region region{.rule = FillRule::Coco};
};

/// A line is a width, a height, and each polygon's number of vertices and its coordinates.
std::vector<Annotation> readAnnotations(const std::string& path) {
    std::vector<Annotation> annotations;
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::istringstream words(line);
        Annotation& annotation = annotations.emplace_back();
        words >> annotation.frame.width >> annotation.frame.height;
        for (std::size_t vertices = 0; words >> vertices;) {
            for (Point& vertex :
                 annotation.region.parts.emplace_back().rings.emplace_back(vertices)) {
                words >> vertex.x >> vertex.y;
            }
        }
    }
    return annotations;
}

bench::Case cocoMasks(const std::vector<Annotation>& annotations) {
    const auto cpu = std::make_shared<cpu::Device>(device::Options{.threads = 1});
    const auto maskOf = [cpu](const Annotation& annotation) {
        return cpu->draw(cpu->rasterize({&annotation.region, 1}, annotation.frame), false);
    };
    const auto run = [=] {
        for (const Annotation& annotation : annotations) {
            maskOf(annotation);
        }
    };
    // Each mask's pixels, and the sums of their x and y.
    const auto answer = [=] {
        bench::Answer figures;
        for (const Annotation& annotation : annotations) {
            Image scratch;
            const device::Frame mask = maskOf(annotation);
            double count = 0;
            Point total;
            for (const Span& span : SpanMask::fromImage(cpu->pixels(mask, scratch)).spans) {
                const double length = span.end - span.begin;
                count += length;
                total.x += length * (span.begin + span.end - 1) / 2;
                total.y += length * span.y;
            }
            figures.insert(figures.end(), {count, total.x, total.y});
        }
        return figures;
    };
    return {run, answer};
}

} // namespace

int main(int argc, char** argv) try {
    const bench::Settings settings(argc, argv);
    return bench::serve("texelscope", {{"masks", [&] {
                                            return cocoMasks(readAnnotations(settings.folder +
                                                                             "/coco_polygons.txt"));
                                        }}});
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
