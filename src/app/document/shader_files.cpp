#include "document/shader_files.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "dialects/description.hpp"
#include "dialects/files.hpp"
#include "filters/catalogue.hpp"
#include "filters/user_shader.hpp"
#include "io/file.hpp"
#include "io/paths.hpp"
#include "io/text.hpp"

namespace txs::document {
namespace {

std::string wholeShader(const std::string& path) {
    return dialects::gather(
        path, [](const std::string& file) { return io::decodeText(io::readFile(file)); });
}

std::string textOrNothing(const std::string& path) {
    try {
        return wholeShader(path);
    } catch (const Error&) {
        return {};
    }
}

} // namespace

void ShaderFiles::trust(const std::string& path) {
    std::string text = wholeShader(path);
    sources_[io::absolutePath(path)] = std::move(text);
}

void ShaderFiles::trust(const FilterStep& step) {
    if (step.source.empty()) {
        trust(step.file);
    } else {
        pinned_.insert(step.source);
    }
}

FilterChain ShaderFiles::pin(FilterChain chain) {
    for (FilterStep& step : chain) {
        if (const std::string* source = sourceOf(step)) {
            step.source = *pinned_.insert(*source).first;
        }
    }
    return chain;
}

const std::string* ShaderFiles::sourceOf(const FilterStep& step) const {
    if (!step.source.empty()) {
        const auto known = pinned_.find(step.source);
        return known != pinned_.end() ? &*known : nullptr;
    }
    const auto known =
        step.file.empty() ? sources_.end() : sources_.find(io::absolutePath(step.file));
    return known != sources_.end() ? &known->second : nullptr;
}

std::vector<std::string> ShaderFiles::untrusted(const FilterChain& chain) const {
    std::vector<std::string> files;
    for (const FilterStep& step : chain) {
        if (step.enabled && !step.file.empty() && sourceOf(step) == nullptr &&
            std::find(files.begin(), files.end(), step.file) == files.end()) {
            files.push_back(step.file);
        }
    }
    return files;
}

bool ShaderFiles::reload(const FilterChain& chain) {
    bool changed = false;
    for (const FilterStep& step : chain) {
        const auto known =
            step.file.empty() ? sources_.end() : sources_.find(io::absolutePath(step.file));
        if (known != sources_.end()) {
            std::string text = textOrNothing(known->first);
            if (!text.empty() && text != known->second) {
                known->second = std::move(text);
                changed = true;
            }
        }
    }
    return changed;
}

FilterStep ShaderFiles::resolve(FilterStep step) const {
    const std::string* source = sourceOf(step);
    step.source = source != nullptr ? *source : "";
    // A mistake in the text must not cost the user's settings.
    if (!filters::knowsParameters(step)) {
        return step;
    }
    if (const dialects::Input* time = dialects::describe(step.source)->time();
        time != nullptr && clock) {
        step.values[time->name] += clock->seconds;
    }
    FilterStep accepted{.name = step.name,
                        .file = step.file,
                        .source = step.source,
                        .enabled = step.enabled,
                        .lists = step.lists};
    using Kind = filters::Parameter::Kind;
    for (const filters::Parameter& parameter : filters::parametersOf(step)) {
        if (parameter.kind == Kind::Image) {
            accepted.images.insert(step.images.extract(parameter.name));
        } else if (parameter.kind == Kind::Choice) {
            accepted.choices.insert(step.choices.extract(parameter.name));
        } else if (const auto set = step.values.find(parameter.name); set != step.values.end()) {
            const double value = parameter.whole ? std::round(set->second) : set->second;
            accepted.values[parameter.name] = std::clamp(value, parameter.min, parameter.max);
        }
    }
    return accepted;
}

FilterStep ShaderFiles::settled(FilterStep step) const {
    FilterStep read = step;
    read.source = resolve(step).source;
    if (!filters::knowsParameters(read)) {
        return step;
    }
    filters::settleValues(read);
    read.source = step.source;
    return read;
}

FilterChain ShaderFiles::resolve(FilterChain chain) const {
    for (FilterStep& step : chain) {
        step.enabled = step.enabled && untrusted({step}).empty();
        step = resolve(std::move(step));
    }
    return chain;
}

} // namespace txs::document
