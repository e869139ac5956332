#include "viewer/session/sample.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "document/paths.hpp"
#include "document/shapes.hpp"
#include "io/image/image_writer.hpp"

namespace txs::viewer {
namespace {

constexpr Size sampleSize{960, 900};

struct Cell {
    Point centre;
    double radius;
    double phase;

    [[nodiscard]] double reach(double angle) const {
        return radius *
               (1 + 0.13 * std::sin(2 * angle + phase) + 0.07 * std::sin(3 * angle + 2 * phase));
    }
    [[nodiscard]] Ring outline(double share, int vertices) const {
        Ring ring;
        for (int i = 0; i < vertices; ++i) {
            const double angle = 2 * std::numbers::pi * i / vertices;
            ring.push_back({std::round(centre.x + share * reach(angle) * std::cos(angle)),
                            std::round(centre.y + share * reach(angle) * std::sin(angle))});
        }
        return ring;
    }
};

/// The first few lie well inside the picture, for the regions.
std::vector<Cell> scatterCells() {
    std::vector<Cell> cells{{{560, 440}, 125, 0.6}, {{270, 640}, 100, 2.4}, {{740, 720}, 78, 4}};
    std::minstd_rand random(7);
    const auto upTo = [&](unsigned end) { return static_cast<double>(random() % end); };
    for (int tries = 0; tries < 900; ++tries) {
        const Cell cell{
            {upTo(sampleSize.width), upTo(sampleSize.height)}, 40 + upTo(60), upTo(63) / 10};
        if (std::all_of(cells.begin(), cells.end(), [&](const Cell& other) {
                return document::distance(cell.centre, other.centre) >
                       1.17 * (cell.radius + other.radius);
            })) {
            cells.push_back(cell);
        }
    }
    return cells;
}

void paintCell(const Cell& cell, MutableImageView image) {
    const Rect box =
        intersect(pixelBounds(Region::polygon(cell.outline(1.2, 24))), Rect::of(sampleSize));
    for (int y = box.y; y < box.bottom(); ++y) {
        for (int x = box.x; x < box.right(); ++x) {
            const double angle = std::atan2(y - cell.centre.y, x - cell.centre.x);
            const double out =
                document::distance({1.0 * x, 1.0 * y}, cell.centre) / cell.reach(angle);
            const auto within = [&](double edge) {
                return std::clamp((edge - out) * 18, 0.0, 1.0);
            };
            const double fibres =
                0.8 + 0.2 * std::sin(23 * angle + 6 * std::sin(5 * out + cell.phase));
            const double body =
                within(1) * (1 - within(0.42)) * fibres * (0.75 + 0.2 * std::sin(cell.phase));
            const double nucleus =
                within(0.4) * (0.85 + 0.15 * std::sin(x * 0.21) * std::sin(y * 0.17));
            const double membrane = std::exp(-std::pow((out - 0.97) * 22, 2));
            const std::array light{20 * body + 70 * nucleus + 150 * membrane,
                                   150 * body * (1.3 - out) + 110 * nucleus + 60 * membrane,
                                   110 * body * (1.3 - out) + 215 * nucleus + 110 * membrane};
            std::uint8_t* sample = image.row<std::uint8_t>(y) + 3 * x;
            for (const double level : light) {
                *sample = static_cast<std::uint8_t>(std::min(255.0, *sample + level));
                ++sample;
            }
        }
    }
}

} // namespace

Project writeSample() {
    Image image({sampleSize.width, sampleSize.height, 3, SampleType::U8});
    const std::span<std::uint8_t> samples = image.samples<std::uint8_t>();
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] = static_cast<std::uint8_t>(8 + 7 * (i % 3));
    }
    const std::vector<Cell> cells = scatterCells();
    for (const Cell& cell : cells) {
        paintCell(cell, image.view());
    }
    Project project{.image = document::stateFolder() + "/sample.png", .imageSize = sampleSize};
    document::makeFolders(document::stateFolder());
    io::writeImage(project.image, image.view());
    project.regions = {Region::polygon(cells[0].outline(1.1, 11), FillRule::OpenCv, "cell"),
                       Region::polygon(cells[1].outline(1.08, 12), FillRule::OpenCv, "cytoplasm"),
                       Region::polygon(cells[2].outline(0.42, 9), FillRule::Center, "nucleus")};
    project.regions[1].parts[0].rings.push_back(cells[1].outline(0.44, 8));
    return project;
}

} // namespace txs::viewer
