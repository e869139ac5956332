#include "gl/histogram.hpp"

#include <cstring>

#include "gl/jobs.hpp"

namespace txs::gl {

Pending<Histogram> histogram(Device& device, const GpuImage& image, const RegionMask* mask,
                             double low, double high) {
    Resources& resources = device.resources();
    JobList jobs(resources);
    for (const ImageTile& tile : image.tiles) {
        jobs.add(tile, mask, [&] { return static_cast<std::uint32_t>(tile.firstChannel); });
    }
    jobs.prepare([&](const ImageTile& tile) {
        return ProgramSource{.defines = sampleDefines(image.format.type, tile.channels) +
                                        define("BINS", histogramBins),
                             .compute = {"reduce/histogram.comp"}};
    });
    constexpr std::size_t channelBytes = histogramBins * sizeof(std::uint32_t);
    const auto channels = static_cast<std::size_t>(image.format.channels);
    const BufferLoan counts = resources.buffer(channels * channelBytes);
    const double binsPerUnit = high > low ? histogramBins / (high - low) : 0;
    resources.timer.time("reduce histogram", jobs.bytes(image.format.type), [&] {
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, counts->name());
        jobs.run([&](const ImageTile& tile) {
            glBindTextureUnit(0, tile.texture->name());
            glUniform2f(1, static_cast<float>(low), static_cast<float>(binsPerUnit));
        });
    });
    const ReadbackLoan readback = resources.readbackOf(*counts, channels * channelBytes);
    checkErrors("making a histogram");
    return Pending<Histogram>([readback, channels] {
        Histogram result(channels, std::vector<std::uint32_t>(histogramBins));
        for (std::size_t channel = 0; channel < channels; ++channel) {
            std::memcpy(result[channel].data(), readback->memory + channel * channelBytes,
                        channelBytes);
        }
        return result;
    });
}

} // namespace txs::gl
