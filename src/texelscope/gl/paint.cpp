#include "gl/paint.hpp"

#include <array>

#include <fmt/core.h>

#include "gl/jobs.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

using Samples = std::vector<std::optional<float>>;

void makeUnshared(Resources& resources, GpuImage& image) {
    for (ImageTile& tile : image.tiles) {
        if (tile.texture.use_count() > 1) {
            TextureLoan copy = resources.texture(tile.area.size(), tile.texture->internalFormat);
            resources.timer.time("fill copy", 0,
                                 [&] { copyOverlap(*tile.texture, tile.area, *copy, tile.area); });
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

void bindTarget(SampleType type, const ImageTile& tile) {
    glBindImageTexture(0, tile.texture->name(), 0, GL_FALSE, 0, GL_READ_WRITE,
                       texelFormat(type, tile.channels).internalFormat);
}

/// Sets samples under some masks, once `run` is called.
class Painter {
public:
    Painter(Resources& resources, const GpuImage& image,
            std::span<const GpuMasks::value_type> masks, Samples samples, bool outside = false)
        : type_(image.format.type), samples_(std::move(samples)),
          jobs_(jobsUnder(resources, image, masks)) {
        jobs_.prepare([&](const ImageTile& tile) {
            // Only alpha can be kept, and it is the last channel.
            return paintKernel(type_, tile,
                               define("KEEP_ALPHA", samples_.back() ? 0 : 1) +
                                   (outside ? "#define OUTSIDE\n" : ""),
                               "mask/fill.comp");
        });
    }

    [[nodiscard]] std::uint64_t bytes() const { return jobs_.bytes(type_); }

    void run() const {
        jobs_.run([&](const ImageTile& tile) {
            std::array<float, 4> value{};
            for (std::size_t index = 0; index < static_cast<std::size_t>(tile.channels); ++index) {
                value.at(index) =
                    samples_[static_cast<std::size_t>(tile.firstChannel) + index].value_or(0);
            }
            glUniform4fv(1, 1, value.data());
            bindTarget(type_, tile);
        });
    }

private:
    SampleType type_;
    Samples samples_;
    JobList jobs_;
};

void clear(const GpuImage& image) {
    for (const ImageTile& tile : image.tiles) {
        const bool integer = tile.texture->internalFormat != GL_R8;
        glClearTexImage(tile.texture->name(), 0, integer ? GL_RED_INTEGER : GL_RED,
                        GL_UNSIGNED_BYTE, nullptr);
    }
}

void drawUnion(Resources& resources, const GpuImage& target, const GpuMasks& masks) {
    const Painter painter(resources, target, masks, {255.0F});
    resources.timer.time("mask union", storedBytes(target) + painter.bytes(), [&] {
        clear(target);
        painter.run();
    });
}

/// GL_R8 tiles, which an image store may treat as integers.
GpuImage allocateMaskImage(Resources& resources, Size frame) {
    GpuImage image{{frame.width, frame.height}, {}};
    for (const Rect& area : tileAreas(resources, frame)) {
        image.tiles.push_back({area, 0, 1, resources.texture(area.size(), GL_R8)});
    }
    return image;
}

std::shared_ptr<const RegionMask> asMask(const GpuImage& image) {
    auto mask = std::make_shared<RegionMask>();
    for (const ImageTile& tile : image.tiles) {
        mask->patches.push_back({tile.area, tile.texture});
    }
    return mask;
}

} // namespace

std::shared_ptr<const RegionMask> uniteMasks(Device& device, const GpuMasks& masks, Size frame) {
    const GpuImage target = allocateMaskImage(device.resources(), frame);
    drawUnion(device.resources(), target, masks);
    return asMask(target);
}

std::shared_ptr<const RegionMask> maskFromImage(Device& device, const GpuImage& image) {
    Resources& resources = device.resources();
    const GpuImage target = allocateMaskImage(resources, image.format.size());
    JobList jobs = jobsUnder(resources, image, GpuMasks{nullptr});
    jobs.prepare([&](const ImageTile& tile) {
        return ProgramSource{.defines = sampleDefines(image.format.type, tile.channels) +
                                        define("COLOR_CHANNELS", image.format.colorChannels()),
                             .compute = {"mask/nonzero.comp"}};
    });
    resources.timer.time("mask from an image", storedBytes(image) + storedBytes(target), [&] {
        jobs.run([&](const ImageTile& tile) {
            glBindTextureUnit(0, tile.texture->name());
            bindTarget(SampleType::U8, matchingTile(target, tile));
        });
    });
    checkErrors("making a mask");
    return asMask(target);
}

void fill(Device& device, GpuImage& image, const GpuMasks& masks, const Fill& fill) {
    Resources& resources = device.resources();
    Samples samples = fillSamples(fill, image.format);
    makeUnshared(resources, image);
    const GpuMasks where =
        fill.outside ? GpuMasks{uniteMasks(device, masks, image.format.size())} : masks;
    const Painter painter(resources, image, where, std::move(samples), fill.outside);
    resources.timer.time("fill", painter.bytes(), [&] { painter.run(); });
    checkErrors("filling an image");
}

void replaceInside(Device& device, GpuImage& image, const GpuImage& filtered,
                   const GpuMasks& masks) {
    Resources& resources = device.resources();
    const SampleType type = image.format.type;
    makeUnshared(resources, image);
    JobList jobs = jobsUnder(resources, image, masks);
    jobs.prepare([&](const ImageTile& tile) {
        const bool grey = filtered.format.channels != image.format.channels;
        return paintKernel(type, tile,
                           define("FROM_GREY", grey) + define("ALPHA", image.format.hasAlpha()),
                           "mask/replace.comp");
    });
    resources.timer.time("fill with the filtered image", 2 * jobs.bytes(type), [&] {
        jobs.run([&](const ImageTile& tile) {
            glBindTextureUnit(0, matchingTile(filtered, tile).texture->name());
            bindTarget(type, tile);
        });
    });
    checkErrors("limiting a filter to regions");
}

GpuImage drawMasks(Device& device, const GpuMasks& masks, Size frame, bool labels) {
    Resources& resources = device.resources();
    GpuImage image = allocateImage(resources, maskFormat(frame, masks.size(), labels));
    if (labels) {
        // One region at a time, since their order matters.
        resources.timer.time("mask labels", storedBytes(image), [&] {
            clear(image);
            for (std::size_t index = 0; index < masks.size(); ++index) {
                Painter(resources, image, {&masks[index], 1}, {static_cast<float>(index + 1)})
                    .run();
            }
        });
    } else {
        drawUnion(resources, image, masks);
    }
    checkErrors("drawing a mask");
    return image;
}

} // namespace txs::gl
