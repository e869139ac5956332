#include <algorithm>
#include <array>

#include "core/arithmetic.hpp"
#include "gl/mask_pieces.hpp"
#include "gl/operations.hpp"
#include "gl/tiles.hpp"

namespace txs::gl {
namespace {

constexpr int sharedPageSide = 2048;

struct Placement {
    const Region* region;
    MaskPatch* patch;
};

/// One mask texture and the patches in it.
struct Page {
    Size size{};
    std::vector<Placement> placements{};
};

/// A size that a dragged region keeps for a while, so that its textures are reused.
int roundedSide(int side) {
    return divideRoundingUp(side, 128) * 128;
}

/// Packs small patches in shelves, tallest first. A large one gets a page to itself.
std::vector<Page> pack(std::vector<Placement> placements) {
    std::stable_sort(placements.begin(), placements.end(), [](const auto& a, const auto& b) {
        return a.patch->area.height > b.patch->area.height;
    });
    std::vector<Page> pages;
    Page shared;
    Rect shelf;
    for (const Placement& placement : placements) {
        Size size = placement.patch->area.size();
        size.width = divideRoundingUp(size.width, maskBitsInTexel) * maskBitsInTexel;
        if (std::max(size.width, size.height) > sharedPageSide / 2) {
            pages.push_back({size, {placement}});
            continue;
        }
        if (shelf.width + size.width > sharedPageSide) {
            shelf = {0, shelf.bottom(), 0, 0};
        }
        if (shelf.y + size.height > sharedPageSide) {
            pages.push_back(std::exchange(shared, {}));
            shelf = {};
        }
        placement.patch->textureX = shelf.width;
        placement.patch->textureY = shelf.y;
        shelf.width += size.width;
        shelf.height = std::max(shelf.height, size.height);
        shared.size = {std::max(shared.size.width, shelf.width), shelf.bottom()};
        shared.placements.push_back(placement);
    }
    if (!shared.placements.empty()) {
        pages.push_back(std::move(shared));
    }
    return pages;
}

GLuint packProgram(Resources& resources, SampleType type, int colors) {
    return resources.program(
        {.defines = sampleDefines(type, colors) + define("COLOR_CHANNELS", colors),
         .compute = {"common/samples.glsl", "mask/pack.comp"}});
}

/// One bit for each texel: whether any of its first `colors` channels is not zero.
TextureLoan packMask(Resources& resources, const Texture& tile, SampleType type, int colors) {
    const Size size{divideRoundingUp(tile.size.width, maskBitsInTexel), tile.size.height};
    TextureLoan bits = resources.texture(size, GL_R32UI);
    glUseProgram(packProgram(resources, type, colors));
    resources.passes.dispatch(
        {fetching(0, tile), storing(*bits)},
        Size{divideRoundingUp(size.width, 8), divideRoundingUp(size.height, 16)});
    return bits;
}

class PageRasterizer {
public:
    explicit PageRasterizer(Resources& resources)
        : resources_(resources), plain_(program(false)), tested_(program(true)) {
        packProgram(resources, SampleType::U8, 1);
    }

    void draw(const Page& page) {
        size_ = {roundedSide(page.size.width), roundedSide(page.size.height)};
        const TextureLoan bytes = resources_.texture(size_, GL_R8UI);
        drawBytes(page, *bytes);
        const TextureLoan bits = packMask(resources_, *bytes, SampleType::U8, 1);
        for (const Placement& placement : page.placements) {
            placement.patch->texture = bits;
        }
        glFlush(); // hang-watchdog
    }

private:
    void drawBytes(const Page& page, const Texture& mask) {
        const TextureLoan stencil = resources_.texture(size_, GL_STENCIL_INDEX8);
        MaskPieces pieces;
        for (const auto& [region, patch] : page.placements) {
            pieces.add(*region, patch->area, patch->textureX, patch->textureY);
        }

        const Buffer list = Buffers::holding(inDrawOrder(pieces));
        buffer_ = list.name();
        drawn_ = 0;
        const RenderTarget target(resources_.passes, size_, {mask}, stencil->name());
        constexpr std::array<GLuint, 4> outside{};
        constexpr GLint even = 0;
        glClearBufferuiv(GL_COLOR, 0, outside.data());
        glClearBufferiv(GL_STENCIL, 0, &even);
        glEnable(GL_STENCIL_TEST);
        for (const MaskLayer& layer : pieces.layers) {
            glColorMaski(0, GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
            glStencilFunc(GL_ALWAYS, 0, 0xFF);
            glStencilOp(GL_KEEP, GL_KEEP, GL_INVERT);
            drawNext(tested_, layer.edges.size());
            drawNext(plain_, layer.steps.size());
            glColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
            glStencilFunc(GL_NOTEQUAL, 0, 0xFF);
            glStencilOp(GL_KEEP, GL_KEEP, GL_ZERO);
            drawNext(plain_, layer.covers.size());
        }
        glDisable(GL_STENCIL_TEST);
        drawNext(tested_, pieces.lines.size());
        drawNext(plain_, pieces.spans.size());
    }

    GLuint program(bool tested) {
        return resources_.program({.defines = define("TESTED", tested),
                                   .vertex = {"mask/pieces.vert"},
                                   .fragment = {"mask/pieces.frag"}});
    }

    static std::vector<MaskPiece> inDrawOrder(const MaskPieces& pieces) {
        std::vector<MaskPiece> all;
        const auto append = [&](const auto&... lists) {
            (all.insert(all.end(), lists.begin(), lists.end()), ...);
        };
        for (const MaskLayer& layer : pieces.layers) {
            append(layer.edges, layer.steps, layer.covers);
        }
        append(pieces.lines, pieces.spans);
        return all;
    }

    void drawNext(GLuint program, std::size_t count) {
        // A shader sees the buffer through a window, within the least block that GL allows.
        constexpr std::size_t windowPieces = 1U << 20U;
        glUseProgram(program);
        glUniform2f(0, 2.0F / static_cast<float>(size_.width),
                    2.0F / static_cast<float>(size_.height));
        for (const std::size_t end = drawn_ + count; drawn_ < end;) {
            const std::size_t first = drawn_ % windowPieces;
            const std::size_t taken = std::min(end - drawn_, windowPieces - first);
            glBindBufferRange(GL_SHADER_STORAGE_BUFFER, 0, buffer_,
                              static_cast<GLintptr>((drawn_ - first) * sizeof(MaskPiece)),
                              static_cast<GLsizeiptr>((first + taken) * sizeof(MaskPiece)));
            glDrawArrays(GL_TRIANGLES, static_cast<GLint>(6 * first),
                         static_cast<GLsizei>(6 * taken));
            drawn_ += taken;
        }
    }

    Resources& resources_;
    GLuint plain_;
    GLuint tested_;
    Size size_;
    GLuint buffer_ = 0;
    std::size_t drawn_ = 0;
};

} // namespace

RegionMask maskFromImage(Resources& resources, const GpuImage& image) {
    const ImageFormat& format = image.format;
    packProgram(resources, format.type, format.colorChannels());
    RegionMask mask;
    resources.timer.time(StageKind::Mask, "from an image", storedBytes(image), [&] {
        for (const ImageTile& tile : image.tiles) {
            mask.patches.push_back({tile.area, packMask(resources, *tile.texture, format.type,
                                                        format.colorChannels())});
        }
    });
    checkErrors("making a mask");
    return mask;
}

std::vector<RegionMask> rasterize(Resources& resources, std::span<const Region> regions,
                                  Size frame) {
    const std::vector<Rect> tiles = tileAreas(resources, frame);
    std::vector<RegionMask> masks(regions.size());
    std::vector<Placement> placements;
    std::uint64_t pixels = 0;
    for (std::size_t index = 0; index < regions.size(); ++index) {
        const Rect bounds = pixelBounds(regions[index]);
        for (const Rect& tile : tiles) {
            if (const Rect area = intersect(bounds, tile); !area.empty()) {
                masks[index].patches.push_back({area, nullptr});
                pixels += static_cast<std::uint64_t>(area.area());
            }
        }
        for (MaskPatch& patch : masks[index].patches) {
            placements.push_back({&regions[index], &patch});
        }
    }

    if (!placements.empty()) {
        requireVertexStorage(resources.driver);
        PageRasterizer rasterizer(resources);
        resources.timer.time(StageKind::Mask, "", pixels, [&] {
            for (const Page& page : pack(std::move(placements))) {
                rasterizer.draw(page);
            }
        });
        checkErrors("rasterizing regions");
    }
    return masks;
}

} // namespace txs::gl
