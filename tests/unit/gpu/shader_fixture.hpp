#pragma once

#include <map>
#include <string>

#include "core/user_shader.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "filters/user_shader.hpp"
#include "fixture.hpp"

namespace txs::test {

/// Its tests run on a device that tiles and slices as a card would, and on a plain one.
class Shaders : public Gpu {
protected:
    /// `settings` are as the command takes them. A file's name stands for one of `files`.
    std::vector<FilterPlan> planned(const ImageFormat& format, const std::string& source,
                                    const std::string& settings = "", FilterChain before = {}) {
        FilterStep step =
            filters::parse("shader:file=mine.glsl" + (settings.empty() ? "" : "," + settings));
        step.source = source;
        filters::settleShader(step);
        for (auto& [key, operand] : step.images) {
            if (const auto file = files.find(operand.path); file != files.end()) {
                operand.image = std::make_shared<StepImage>(StepImage{file->second.view()});
            }
        }
        before.push_back(std::move(step));
        return filters::plan(before, format);
    }

    Image run(const Image& input, const std::vector<FilterPlan>& plans,
              Stage stage = Stage::Compute) {
        Image scratch;
        const device::Frame untiled = plain.filter(plain.import(input.view()), plans, stage);
        Image result = downloaded(device.filter(device.import(input.view()), plans, stage));
        EXPECT_TRUE(samePixels(plain.pixels(untiled, scratch), result.view(), 1e-6));
        return result;
    }

    Image run(const Image& input, const std::string& source, const std::string& settings = "") {
        return run(input, planned(input.format(), source, settings));
    }

    std::string errorOf(const std::string& source, const std::string& settings = "") {
        try {
            run(randomImage({4, 4, 3}, 1), source, settings);
        } catch (const Error& error) {
            return error.what();
        }
        return "no error";
    }

    std::map<std::string, Image> files;
    gl::Device plain{{.threads = 1}};
};

/// From `value(x, y, channel)`, rounded and clamped.
template <typename Value> Image imageOf(const ImageFormat& format, const Value& value) {
    Image doubles(format.retyped(SampleType::F64));
    auto sample = doubles.samples<double>().begin();
    for (int y = 0; y < format.height; ++y) {
        for (int x = 0; x < format.width; ++x) {
            for (int channel = 0; channel < format.channels; ++channel) {
                *sample++ = value(x, y, channel);
            }
        }
    }
    return Image::copyOf(doubles.view(), format.type);
}

} // namespace txs::test
