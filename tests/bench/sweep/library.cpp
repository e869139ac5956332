// The sweep's calls of the installed library. faces.py loads it, and hands it NumPy's arrays.

#include <chrono>
#include <cstdint>
#include <functional>
#include <iostream>
#include <iterator>
#include <sstream>

#include <texelscope/texelscope.hpp>

namespace {

using namespace texelscope;

struct Frame {
    void* data;
    int height;
    int width;
    int depth;
    SampleType type;

    [[nodiscard]] MutableView view(bool dataChannels = true) const {
        const ArrayShape shape{1, height, width, depth, type, dataChannels};
        return {shape, data, packedStrides(shape)};
    }

    /// Of an array of 32-bit vertices.
    [[nodiscard]] std::vector<Region> polygon() const {
        const auto* vertices = static_cast<const std::int32_t*>(data);
        Ring ring;
        for (int vertex = 0; vertex < height; ++vertex) {
            ring.push_back({1.0 * vertices[2 * vertex], 1.0 * vertices[2 * vertex + 1]});
        }
        return {Region::polygon(ring)};
    }
};

std::function<void()> callFor(const std::string& verb, const std::string& text, const Frame& image,
                              const Frame& other, const Frame& result, Cpu& cpu) {
    std::istringstream words(text);
    const FilterChain chain{std::istream_iterator<std::string>(words), {}};
    const View in = image.view();
    const MutableView out = result.view();
    auto* figures = static_cast<double*>(result.data);
    if (verb == "sum") {
        return [=, &cpu] {
            double* next = figures;
            for (const ChannelSum& channel : cpu.sum(in)) {
                *next++ = channel.sum;
            }
        };
    }
    if (verb == "measure") {
        return [=, &cpu] {
            double* next = figures;
            for (const ChannelStatistics& channel : cpu.measure(in)) {
                next[in.shape.channels] = channel.stddev;
                *next++ = channel.mean;
            }
        };
    }
    if (verb == "mask" || verb == "labels") {
        return [=, &cpu, labels = Labels{other.view(), verb == "mask"},
                request = FigureRequest{{"mean"}}] {
            cpu.figures(in, labels, request).copyColumn(0, figures);
        };
    }
    if (verb == "filter") {
        return [=, &cpu] { cpu.filter(in, chain, out); };
    }
    if (verb == "read") {
        return [=] {
            const auto bytes = static_cast<std::size_t>(out.strides.row * out.shape.height);
            Stack::open(text, {.threads = 1}).readInto(0, 1, out.data, bytes);
        };
    }
    const std::vector<Region> regions = other.polygon();
    if (verb == "fill") {
        return [=, &cpu, value = FillValues{1}] { cpu.fillPoly(out, regions, value); };
    }
    const auto mask = [=, &cpu] { return cpu.rasterize(regions, image.width, image.height); };
    if (verb == "rasterize") {
        return [=, &cpu] { cpu.drawUnion(out, mask(), 1); };
    }
    return [=, &cpu] {
        cpu.filter(in, {}, out);
        cpu.filterInside(out, chain, mask());
    };
}

} // namespace

/// The seconds of one call, or -1 if it fails.
extern "C" [[gnu::visibility("default")]] double timeCalls(const char* verb, const char* text,
                                                           const Frame* image, const Frame* other,
                                                           const Frame* result, int calls) {
    try {
        static Cpu cpu({.threads = 1});
        const std::function<void()> call = callFor(verb, text, *image, *other, *result, cpu);
        const auto start = std::chrono::steady_clock::now();
        for (int done = 0; done < calls; ++done) {
            call();
        }
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
               calls;
    } catch (const Error& error) {
        std::cerr << error.what() << '\n';
        return -1;
    }
}
