#include "engine/passes/passes.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/core.h>

#include "core/user_shader.hpp"

namespace txs::engine {
namespace {

/// The plan whose name the words begin with. "blur (2) 1/2" begins with "blur" too.
std::optional<std::size_t> planNamedIn(std::string_view words, std::span<const FilterPlan> plans) {
    std::optional<std::size_t> found;
    for (std::size_t index = 0; index < plans.size(); ++index) {
        const std::string& name = plans[index].name;
        if ((words == name || words.starts_with(name + " ")) &&
            (!found || name.size() > plans[*found].name.size())) {
            found = index;
        }
    }
    return found;
}

Image withoutAlpha(const Image& rgba) {
    ImageFormat format = rgba.format();
    format.channels = 3;
    Image rgb(format);
    const float* from = rgba.samples<float>().data();
    float* to = rgb.samples<float>().data();
    for (std::int64_t pixel = 0; pixel < format.size().area(); ++pixel) {
        std::memcpy(to + 3 * pixel, from + 4 * pixel, 3 * sizeof(float));
    }
    return rgb;
}

bool hasPicture(const FilterPlan& plan, std::optional<std::size_t> pass) {
    if (plan.shader || !pass) {
        return pass || !plan.shader;
    }
    // Other passes of built-in filters hold tables, packed words or a layout of their own.
    const auto isPlain = [](const ShaderPass& own) {
        return own.type != SampleType::U32 && own.channels == 0 && own.size.area() == 0;
    };
    return plan.tableWords == 0 && !plan.fit && !plan.moves &&
           std::ranges::all_of(std::span(plan.passes).first(*pass + 1), isPlain);
}

/// Of one built-in plan, which is cut short after that pass.
Image resultSoFar(ReadyPlans one, std::size_t pass) {
    FilterPlan& plan = one.plans.front();
    const ImageFormat input = plan.inputs.front().format;
    plan.passes.resize(pass + 1);
    plan.output = input.retyped(SampleType::F32);
    plan.separable = plan.keepsAlpha = false;
    Image picture = one.result();
    const auto white = static_cast<float>(fullScale(input.type));
    for (float& sample : picture.samples<float>()) {
        sample /= white;
    }
    return picture;
}

} // namespace

std::string shaderPassName(const FilterPlan& plan, std::size_t pass) {
    return plan.name + plan.shader->passes.at(pass).name;
}

std::optional<PassPlace> findPass(std::string_view name, std::span<const FilterPlan> plans) {
    const std::optional<std::size_t> first = planNamedIn(name.substr(0, name.find('+')), plans);
    const std::optional<std::size_t> last = planNamedIn(name.substr(name.rfind('+') + 1), plans);
    if (!first || !last) {
        return std::nullopt;
    }
    PassPlace place{*first, *last};
    const FilterPlan& plan = plans[*last];
    for (std::size_t pass = 0; plan.shader && pass < plan.shader->passes.size(); ++pass) {
        if (shaderPassName(plan, pass) == name) {
            place.pass = pass;
        }
    }
    const std::size_t passes = plans[*first].passes.size();
    for (std::size_t pass = 0; pass + 1 < passes; ++pass) {
        if (name == fmt::format("{} {}/{}", plans[*first].name, pass + 1, passes)) {
            return PassPlace{*first, *first, pass};
        }
    }
    return place;
}

std::vector<PassRow> passRows(const Runs& runs, std::span<const FilterPlan> plans) {
    const std::string word = stageName(StageKind::Filter) + " ";
    std::vector<PassRow> rows;
    for (const StageTimes& stage : runs.stages) {
        if (stage.kind == StageKind::Compile) {
            continue;
        }
        PassRow& row = rows.emplace_back(PassRow{stage.name, stage});
        if (!stage.name.starts_with(word)) {
            continue;
        }
        row.name.erase(0, word.size());
        if (const std::optional<PassPlace> place = findPass(row.name, plans)) {
            row.hasPicture = hasPicture(plans[place->firstPlan], place->pass);
            for (std::size_t plan = place->firstPlan; plan <= place->lastPlan; ++plan) {
                if (row.steps.empty() || row.steps.back() != plans[plan].step) {
                    row.steps.push_back(plans[plan].step);
                }
            }
        }
    }
    return rows;
}

void watchPasses(ReadyPlans shader, float unwritten,
                 const std::function<void(std::size_t pass, Image unrounded)>& look) {
    changeShader(shader.plans.front(), [&](UserShader& own) {
        own.watch = {look, unwritten};
        own.after = nullptr;
    });
    static_cast<void>(shader.run());
}

Image stretched(Image image, Size size) {
    const ImageFormat from = image.format();
    if (from.size() == size) {
        return image;
    }
    const auto under = [](int place, int side, int fromSide) {
        return (2 * std::int64_t{place} + 1) * fromSide / (2 * std::int64_t{side});
    };
    Image result(from.resized(size));
    const auto bytes = static_cast<std::int64_t>(from.pixelBytes());
    for (int y = 0; y < size.height; ++y) {
        const std::byte* row =
            image.view().row(static_cast<int>(under(y, size.height, from.height)));
        std::byte* to = result.view().row(y);
        for (int x = 0; x < size.width; ++x) {
            std::copy_n(row + under(x, size.width, from.width) * bytes, bytes, to + x * bytes);
        }
    }
    return result;
}

Image pictureOfPass(const ReadyPlans& chain, const PassPlace& place) {
    if (!place.pass) {
        return chain.part(0, place.lastPlan + 1).result();
    }
    if (!chain.plans[place.firstPlan].shader) {
        return resultSoFar(chain.part(place.firstPlan, place.firstPlan + 1), *place.pass);
    }
    Image picture;
    watchPasses(chain.part(place.lastPlan, place.lastPlan + 1), 0,
                [&](std::size_t pass, Image unrounded) {
                    if (pass == place.pass) {
                        picture = std::move(unrounded);
                    }
                });
    const ImageFormat& output = chain.plans[place.lastPlan].output;
    // Where the frame has no alpha, a shader need not give it a sensible one.
    if (picture.format().channels == 4 && output.channels < 4 && !output.hasAlpha()) {
        picture = withoutAlpha(picture);
    }
    return stretched(std::move(picture), output.size());
}

} // namespace txs::engine
