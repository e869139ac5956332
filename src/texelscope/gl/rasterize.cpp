#include "gl/rasterize.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "core/arithmetic.hpp"
#include "gl/mask_pieces.hpp"
#include "gl/plumbing/pass.hpp"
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
        const Size size = placement.patch->area.size();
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

class PageRasterizer {
public:
    explicit PageRasterizer(Resources& resources)
        : resources_(resources), plain_(program(false)), tested_(program(true)) {}

    void draw(const Page& page) {
        size_ = {roundedSide(page.size.width), roundedSide(page.size.height)};
        const TextureLoan mask = resources_.texture(size_, GL_R8);
        const TextureLoan stencil = resources_.texture(size_, GL_STENCIL_INDEX8);
        MaskPieces pieces;
        for (const auto& [region, patch] : page.placements) {
            pieces.add(*region, patch->area, patch->textureX, patch->textureY);
            patch->texture = mask;
        }

        const BufferLoan buffer = resources_.bufferOf(inDrawOrder(pieces));
        buffer_ = buffer->name();
        drawn_ = 0;
        const RenderTarget target(size_, {mask->name()}, stencil->name());
        constexpr std::array<GLfloat, 4> outside{};
        constexpr GLint even = 0;
        glClearBufferfv(GL_COLOR, 0, outside.data());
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
        // NVIDIA's driver would otherwise let the buffer's next user write over it in mid-draw.
        storeBarrier();
    }

private:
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

/// Equal for equal geometry, and quick.
double fingerprint(const std::vector<Part>& parts) {
    double print = 0;
    for (const Part& part : parts) {
        if (part.bitmap && !part.bitmap->spans.empty()) {
            const Span& first = part.bitmap->spans.front();
            print += first.begin + 8191.0 * first.y;
        } else if (!part.rings.empty() && !part.rings.front().empty()) {
            const Point& first = part.rings.front().front();
            print += first.x + 8191.0 * first.y;
        }
    }
    return print;
}

} // namespace

GpuMasks rasterize(Device& device, std::span<const Region> regions, Size frame,
                   const GpuMasks& previous) {
    Resources& resources = device.resources();
    std::unordered_multimap<double, const GpuMasks::value_type*> known;
    for (const auto& mask : previous) {
        known.emplace(fingerprint(mask->parts), &mask);
    }

    const std::vector<Rect> tiles = tileAreas(resources, frame);
    GpuMasks masks;
    std::vector<Placement> placements;
    std::uint64_t pixels = 0;
    for (const Region& region : regions) {
        const auto [first, last] = known.equal_range(fingerprint(region.parts));
        const auto same = std::find_if(first, last, [&](const auto& entry) {
            return (*entry.second)->rule == region.rule && (*entry.second)->parts == region.parts;
        });
        if (same != last) {
            masks.push_back(*same->second);
            continue;
        }
        auto mask = std::make_shared<RegionMask>(RegionMask{region.rule, region.parts, {}});
        const Rect bounds = pixelBounds(region);
        for (const Rect& tile : tiles) {
            if (const Rect area = intersect(bounds, tile); !area.empty()) {
                mask->patches.push_back({area, nullptr});
                pixels += static_cast<std::uint64_t>(area.area());
            }
        }
        for (MaskPatch& patch : mask->patches) {
            placements.push_back({&region, &patch});
        }
        masks.push_back(std::move(mask));
    }

    if (!placements.empty()) {
        PageRasterizer rasterizer(resources);
        resources.timer.time("mask", pixels, [&] {
            for (const Page& page : pack(std::move(placements))) {
                rasterizer.draw(page);
            }
        });
        checkErrors("rasterizing regions");
    }
    return masks;
}

} // namespace txs::gl
