#include <array>

#include <fmt/core.h>

#include "gl/jobs.hpp"
#include "gl/operations.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

using Samples = std::vector<Number>;

void makeUnshared(Resources& resources, GpuImage& image) {
    for (ImageTile& tile : image.tiles) {
        if (tile.texture.use_count() > 1) {
            TextureLoan copy =
                resources.textureToUpdate(tile.area.size(), tile.texture->internalFormat,
                                          texelFormat(image.format.type, tile.channels).bytes);
            resources.timer.time(StageKind::Fill, "copy", 0, [&] {
                copyOverlap(resources, *tile.texture, tile.area, *copy, tile.area);
            });
            tile.texture = std::move(copy);
        }
    }
}

ProgramSource paintKernel(SampleType type, const ImageTile& tile, const std::string& defines,
                          const char* file) {
    return {.defines = sampleDefines(type, tile.channels) + defines +
                       fmt::format("#define TARGET_FORMAT {}\n",
                                   texelFormat(type, tile.channels).qualifier),
            .compute = {file}};
}

/// Sets samples under some masks, once `run` is called.
class Painter {
public:
    Painter(Resources& resources, const GpuImage& image, std::span<const RegionMask* const> masks,
            Samples samples, bool outside = false)
        : type_(image.format.type), samples_(std::move(samples)),
          jobs_(jobsUnder(resources, image, masks)) {
        jobs_.prepare(
            [&](const ImageTile& tile) { return paintKernel(type_, tile, {}, "mask/fill.comp"); },
            outside);
    }

    [[nodiscard]] std::uint64_t bytes() const { return jobs_.bytes(type_); }

    void run() const {
        jobs_.run([&](const ImageTile& tile) {
            std::array<float, 4> value{};
            for (std::size_t index = 0; index < static_cast<std::size_t>(tile.channels); ++index) {
                value.at(index) = static_cast<float>(
                    samples_[static_cast<std::size_t>(tile.firstChannel) + index]);
            }
            glUniform4fv(1, 1, value.data());
            return Uses{storing(*tile.texture)};
        });
    }

private:
    SampleType type_;
    Samples samples_;
    JobList jobs_;
};

void clear(Resources& resources, const GpuImage& image) {
    for (const ImageTile& tile : image.tiles) {
        resources.passes.prepare({copying(*tile.texture)});
        glClearTexImage(tile.texture->name(), 0, GL_RED_INTEGER, GL_UNSIGNED_BYTE, nullptr);
    }
}

} // namespace

void fill(Resources& resources, GpuImage& image, const GpuMasks& masks, const Fill& fill) {
    Samples samples = fillValues(fill, image.format);
    makeUnshared(resources, image);
    const Painter painter(resources, image, masks, std::move(samples), fill.outside);
    resources.timer.time(StageKind::Fill, "", painter.bytes(), [&] { painter.run(); });
    checkErrors("filling an image");
}

void replaceInside(Resources& resources, GpuImage& image, const GpuImage& filtered,
                   const GpuMasks& masks) {
    const SampleType type = image.format.type;
    makeUnshared(resources, image);
    JobList jobs = jobsUnder(resources, image, masks);
    jobs.prepare([&](const ImageTile& tile) {
        const bool grey = filtered.format.channels != image.format.channels;
        return paintKernel(type, tile,
                           define("FROM_GREY", grey) + define("ALPHA", image.format.hasAlpha()),
                           "mask/replace.comp");
    });
    resources.timer.time(StageKind::Fill, "with the filtered image", 2 * jobs.bytes(type), [&] {
        jobs.run([&](const ImageTile& tile) {
            return Uses{fetching(0, *matchingTile(filtered, tile).texture), storing(*tile.texture)};
        });
    });
    checkErrors("limiting a filter to regions");
}

GpuImage drawMasks(Resources& resources, const GpuMasks& masks, Size frame, bool labels) {
    GpuImage image =
        allocateImage(resources, maskFormat(frame, masks.size(), labels), Written::ByUpdates);
    if (labels) {
        // One region at a time, since their order matters.
        resources.timer.time(StageKind::Mask, "labels", storedBytes(image), [&] {
            clear(resources, image);
            for (std::size_t index = 0; index < masks.size(); ++index) {
                Painter(resources, image, {&masks[index], 1}, {static_cast<Number>(index + 1)})
                    .run();
            }
        });
    } else {
        const Painter painter(resources, image, masks, {Number{255}});
        resources.timer.time(StageKind::Mask, "union", storedBytes(image) + painter.bytes(), [&] {
            clear(resources, image);
            painter.run();
        });
    }
    checkErrors("drawing a mask");
    return image;
}

} // namespace txs::gl
