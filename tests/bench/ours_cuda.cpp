// The C++ calls that python_cases.py makes on a card. Neither side waits for the card.

#include <texelscope/texelscope.hpp>

#include "side.hpp"

namespace ts = texelscope;

int main() {
    if (ts::Cuda::countDevices() == 0) {
        return 1;
    }
    ts::Cuda cuda = ts::Cuda::onDevice();
    const ts::Format format{640, 480};
    const ts::CudaBuffer pixels = cuda.allocate(std::size_t{640} * 480);
    const ts::CudaBuffer total = cuda.allocate(sizeof(ts::ChannelSum));
    const ts::MutableCudaView image{format, pixels.data()};
    const std::vector triangle{ts::Region::polygon({{10, 10}, {40, 14}, {20, 38}})};
    cuda.drawUnion(image, cuda.rasterize(triangle, format.width, format.height), 1);

    const auto answer = [&] { return bench::Answer{cuda.sum(image).get().at(0).sum}; };
    const bench::Case fill{[&] { cuda.fillPoly(image, triangle, {1}); }, answer};
    const bench::Case sum{[&] { cuda.sum(image, static_cast<ts::ChannelSum*>(total.data()), 1); },
                          answer};
    return bench::serve("CUDA", {{"fill", [&] { return bench::Case(fill); }},
                                 {"sum", [&] { return bench::Case(sum); }}});
}
