// A caller's chain, and the parameters that it gives as data.

#include <algorithm>

#include <fmt/format.h>

#include "chain.hpp"
#include "filters/catalogue.hpp"
#include "filters/step_text.hpp"
#include "strided.hpp"

namespace texelscope {

using namespace txs::api;

namespace {

std::string nameOfStep(const std::string& step) {
    return step.substr(0, step.find(':'));
}

/// The text of the latest step, which has that parameter and may be given more.
std::string& latestStep(FilterChain& steps, const std::string& key, bool image) {
    if (steps.empty()) {
        throw Error(fmt::format("{} is set before any step; add its filter first", key));
    }
    const std::string name = nameOfStep(steps.back());
    const ParameterKind kind = parameterKind(name, key);
    if (kind == ParameterKind::Word || image != (kind == ParameterKind::Image)) {
        throw Error(
            fmt::format("{}: {} does not take {}", name, key, image ? "an image" : "numbers"));
    }
    return steps.back();
}

void appendSetting(std::string& step, const std::string& key, const std::string& text) {
    step += fmt::format("{}{}={}",
                        step.find(':') == std::string::npos ? ":"
                        : step.ends_with(':')               ? ""
                                                            : ",",
                        key, text);
}

std::shared_ptr<const txs::StepImage> stepImageOf(const Strided& view, std::size_t frame) {
    if (view.layout() == Strided::Layout::Interleaved && !view.order().any()) {
        return std::make_shared<txs::StepImage>(txs::StepImage{view.stored(frame)});
    }
    return copyForStep(view, frame);
}

} // namespace

void Filters::Data::setIn(txs::FilterChain& chain, std::size_t frame) const {
    txs::FilterStep& own = chain.at(step);
    if (frames && frame >= *frames) {
        throw txs::Error(fmt::format("{}: {} is given for {} frames, and there are more", own.name,
                                     key, *frames));
    }
    if (!images.empty()) {
        own.images.at(key).image = images.at(frames ? frame : 0);
        return;
    }
    const std::span share =
        std::span(numbers).subspan(frame * (numbers.size() / *frames), numbers.size() / *frames);
    if (share.size() == 1) {
        own.values[key] = share.front();
    } else {
        own.lists[key].assign(share.begin(), share.end());
    }
}

Filters& Filters::add(std::string step) {
    steps_.push_back(std::move(step));
    return *this;
}

Filters& Filters::with(const std::string& key, double number) {
    return with(key, std::vector{number});
}

Filters& Filters::with(const std::string& key, const std::vector<double>& list) {
    // The shortest text of a double reads back as the same one.
    appendSetting(latestStep(steps_, key, false), key, fmt::format("{}", fmt::join(list, "/")));
    return *this;
}

Filters& Filters::withEach(const std::string& key, std::vector<double> numbers,
                           std::size_t frames) {
    const std::string name = nameOfStep(latestStep(steps_, key, false));
    if (frames == 0 ? !numbers.empty() : numbers.empty() || numbers.size() % frames != 0) {
        throw Error(fmt::format("{}: the {} numbers of {} cannot be shared among {} frames", name,
                                numbers.size(), key, frames));
    }
    if (frames > 0) {
        // The first frame's stand in the text, so that it is checked as a whole step.
        with(key, {numbers.begin(),
                   numbers.begin() + static_cast<std::ptrdiff_t>(numbers.size() / frames)});
    }
    data_.push_back(
        std::make_shared<Data>(Data{steps_.size() - 1, key, frames, std::move(numbers)}));
    return *this;
}

Filters& Filters::withImage(const std::string& key, const View& image) {
    std::string& step = latestStep(steps_, key, true);
    const bool stays = image.memory == Memory::Cuda && takesImageOnCard(step, image.shape);
    if ((image.memory != Memory::Host && !stays) || image.shape.frames == 0) {
        throw Error(fmt::format("{}: {} needs a frame in ordinary memory; download it first",
                                nameOfStep(step), key));
    }
    const auto data = std::make_shared<Data>(Data{steps_.size() - 1, key});
    translatingErrors([&] {
        const Strided view(image);
        for (std::size_t frame = 0; frame < view.count(); ++frame) {
            data->images.push_back(stays ? formatOnly(view.format()) : stepImageOf(view, frame));
        }
    });
    if (image.shape.frames > 1) {
        data->frames = image.shape.frames;
    }
    data->onCard = stays ? std::optional(image) : std::nullopt;
    appendSetting(step, key, "the array");
    data_.push_back(data);
    return *this;
}

bool takesImageOnCard(const std::string& step, const ArrayShape& image) {
    return translatingErrors([&] {
        return plansFromFormats(nameOfStep(step)) && txs::isKernelType(toEngine(image).type);
    });
}

ParameterKind parameterKind(const std::string& filter, const std::string& key) {
    return translatingErrors([&] {
        using Kind = txs::filters::Parameter::Kind;
        const txs::filters::Definition& definition = txs::filters::find(filter);
        const auto found =
            std::ranges::find(definition.parameters, key, &txs::filters::Parameter::name);
        if (found == definition.parameters.end()) {
            // This names those that it has. A shader's are not known until its file is read.
            txs::FilterStep step = txs::filters::newStep(definition);
            step.values[key] = 0;
            step.file = "unread";
            txs::filters::validate(step);
            return ParameterKind::List;
        }
        return found->kind == Kind::Number  ? ParameterKind::Number
               : found->kind == Kind::List  ? ParameterKind::List
               : found->kind == Kind::Image ? ParameterKind::Image
                                            : ParameterKind::Word;
    });
}

ArrayShape filteredShape(const ArrayShape& source, const Filters& chain) {
    return translatingErrors(
        [&] { return toShape(Steps::of(chain, source)->output, source.frames); });
}

std::vector<Movement> movementsOf(const ArrayShape& source, const Filters& chain) {
    return translatingErrors([&] {
        const std::shared_ptr<const Steps> steps = Steps::of(chain, source);
        std::vector<Movement> all;
        for (std::size_t frame = 0; frame < source.frames; ++frame) {
            const txs::Movement own =
                txs::movementOf(steps->varies() ? steps->plansOf(frame, nullptr) : steps->plans)
                    .value_or(txs::Movement());
            all.push_back({own.matrix});
            if (own.shown) {
                Ring& shown = all.back().shown.emplace();
                for (const txs::Point& corner : *own.shown) {
                    shown.push_back({corner.x, corner.y});
                }
            }
        }
        return all;
    });
}

} // namespace texelscope
