#include "viewer/panels/object_controls.hpp"

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "engine/figure/figure.hpp"
#include "engine/objects/conditions.hpp"
#include "finders/catalogue.hpp"
#include "viewer/background/mistake.hpp"
#include "viewer/ui/bars.hpp"
#include "viewer/ui/legends.hpp"

namespace txs::viewer {
namespace {

using ui::px;

/// Lays controls out three to a row.
class Thirds {
public:
    float next() {
        if (placed_++ % 3 > 0) {
            ImGui::SameLine(0, px(4));
        }
        return width_;
    }

private:
    float width_ = ui::share(3, px(4));
    int placed_ = 0;
};

float pointerShare() {
    return (ImGui::GetIO().MousePos.x - ImGui::GetItemRectMin().x) / ImGui::GetItemRectSize().x;
}

/// Dims what lies outside two values, over the last item's bars.
void shadeOutside(const document::Interval& axis, const document::KeptRange& kept) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 from = ImGui::GetItemRectMin();
    const ImVec2 to = ImGui::GetItemRectMax();
    const auto placeOf = [&](double value) {
        return std::round(
            std::lerp(from.x, to.x,
                      static_cast<float>(std::clamp((value - axis.low) / axis.width(), 0.0, 1.0))));
    };
    for (const auto& [end, side] : {std::pair{kept.least, from.x}, {kept.most, to.x}}) {
        if (end) {
            const float x = placeOf(*end);
            list.AddRectFilled({std::min(x, side), from.y}, {std::max(x, side), to.y},
                               ui::rgb(0x101010, 170));
            list.AddRectFilled({x - px(1), from.y}, {x + px(1), to.y}, ui::color::text);
        }
    }
    if (ImGui::IsItemHovered() || ImGui::IsItemActive()) {
        ImGui::SetMouseCursor(ImGuiMouseCursor_ResizeEW);
    }
}

void setLevel(ObjectSpec& spec, double value) {
    if (std::isfinite(value)) {
        spec = finders::withFinder(spec, finders::find("level"));
        spec.finder.values["value"] = value;
    }
}

/// On a logarithmic scale, since the background is most of any such picture.
void dragLevel(ObjectSpec& spec, const SearchedPicture& searched) {
    const document::Spread& bars = searched.bars;
    ui::beginBars("levels", {ImGui::GetContentRegionAvail().x, px(52)});
    if (ImGui::IsItemActive()) {
        setLevel(spec, bars.valueAt(std::clamp(pointerShare(), 0.0F, 1.0F)));
    }
    ui::drawBars(std::array{ui::Bars{bars.counts, ui::rgb(engine::plainOutlineColor, 200)}}, true);
    const std::map<std::string, double>& values = spec.finder.values;
    const double level = values.contains("value") ? values.at("value") : searched.level.value_or(0);
    const bool dark = values.contains("dark") && values.at("dark") != 0;
    shadeOutside(bars.range,
                 dark ? document::KeptRange{.most = level} : document::KeptRange{level});
    // On the side that the level's line is not on.
    const bool left = level > bars.range.low + bars.range.width() / 2;
    ui::drawTag(
        *ImGui::GetWindowDrawList(),
        {left ? ImGui::GetItemRectMin().x : ImGui::GetItemRectMax().x, ImGui::GetItemRectMin().y},
        {left ? 0.0F : 1.0F, 0}, "level " + ui::brief(level, 5), ui::color::text);
    ui::tooltip("Drag to set one level for every frame. The counts are on a logarithmic scale.");
}

void chooseFinder(ObjectSpec& spec, const SearchedPicture* searched, float width) {
    ImGui::SetNextItemWidth(width);
    if (ImGui::BeginCombo("##finder", spec.finder.name.c_str(), ImGuiComboFlags_HeightLargest)) {
        for (const finders::Definition& finder : finders::catalogue()) {
            if (ImGui::Selectable(finder.name.c_str(), finder.name == spec.finder.name)) {
                finder.name == "level"
                    ? setLevel(spec, searched != nullptr ? searched->level.value_or(0) : 0)
                    : void(spec = finders::withFinder(spec, finder));
            }
            ui::tooltip(finder.summary);
        }
        ImGui::EndCombo();
    }
    ui::tooltip(finders::find(spec.finder.name).summary);
}

void chooseObjectChannel(ObjectSpec& spec, const Frame& frame, int channels, bool remade,
                         int chosen) {
    ImageFormat format = frame.format();
    // Preparing has made others of them.
    const bool own = format.channels == channels && !remade;
    format = own ? format : ImageFormat{1, 1, channels, format.type, true};
    const auto nameOf = [&](int channel) {
        return channelName(format, channel, own ? frame.labels() : std::span<const ChannelLabel>());
    };
    const float width = ImGui::GetContentRegionAvail().x;
    ImGui::SetNextItemWidth(width);
    if (ImGui::BeginCombo(
            "##channel",
            ui::fitted("in " + nameOf(chosen), width - px(36), ui::Font::Body).c_str())) {
        for (int channel = 0; channel < channels; ++channel) {
            ImGui::PushID(channel);
            if (ui::listRow(channel == chosen)) {
                spec.channel = std::to_string(channel);
                ImGui::CloseCurrentPopup();
            }
            ui::text(nameOf(channel));
            ImGui::PopID();
        }
        ImGui::EndCombo();
    }
    ui::tooltip("The channel to look in. Every channel is measured.");
}

/// A switch is lit while it is not at its default.
void editKey(FilterStep& finder, const filters::Parameter& key, double speed, float width) {
    static const std::map<std::string, std::string> switches{
        {"dark", "Dark"}, {"holes", "Fill holes"}, {"edges", "Whole only"}};
    const bool set = finder.sets(key.name);
    double value = set ? finder.values.at(key.name) : key.optional ? 0 : key.defaultValue;
    bool changed = false;
    ImGui::PushID(key.name.c_str());
    if (key.whole && key.min == 0 && key.max == 1) {
        const char* name = (switches.contains(key.name) ? switches.at(key.name) : key.name).c_str();
        changed = ui::litButton(name, value != key.defaultValue, width);
        value = 1 - value;
        ui::tooltip(key.name + ": " + key.help);
    } else {
        const std::string format = key.name + (key.optional && !set ? " –##%f"
                                               : key.whole          ? " %.0f"
                                                                    : " %.4g");
        ImGui::SetNextItemWidth(width);
        changed = ImGui::DragScalar("##key", ImGuiDataType_Double, &value,
                                    static_cast<float>(speed), nullptr, nullptr, format.c_str()) &&
                  std::isfinite(value);
        if (ImGui::IsItemClicked(ImGuiMouseButton_Right) && key.name != "value") {
            finder.values.erase(key.name);
        }
        ui::tooltip(key.name + ": " + key.help +
                    "\nDrag, or double-click to type. Right-click to reset.");
    }
    ImGui::PopID();
    if (changed && key.optional && value <= 0) {
        finder.values.erase(key.name);
    } else if (changed) {
        finder.values[key.name] =
            std::clamp(key.whole ? std::round(value) : value, key.min, key.max);
    }
}

void editGrowth(const char* name, int& pixels, const char* tip) {
    ui::label(name);
    ImGui::PushID(name);
    ImGui::SliderInt("##pixels", &pixels, 0, 30, pixels > 0 ? "%d pixels" : "none");
    ImGui::PopID();
    pixels = std::clamp(pixels, 0, RegionRecipe::mostGrowth);
    ui::tooltip(tip);
}

} // namespace

void editFinder(ObjectSpec& spec, const Frame& frame, const SearchedPicture* searched) {
    const ObjectSpec before = spec;
    const int channels = searched != nullptr ? searched->channels : frame.format().channels;
    const bool several = channels > 1 || !spec.channel.empty();
    chooseFinder(spec, searched, several ? ImGui::GetContentRegionAvail().x / 3 : -FLT_MIN);
    if (several) {
        int channel = searched != nullptr ? searched->channel : 0;
        mistakeIn(
            [&] { channel = searched != nullptr ? channel : engine::channelOf(spec, frame); });
        ImGui::SameLine();
        chooseObjectChannel(spec, frame, channels, searched != nullptr && searched->remade,
                            channel);
    }
    const bool levelled = searched != nullptr && !searched->bars.counts.empty();
    if (levelled) {
        dragLevel(spec, *searched);
    }
    const double sampleRange =
        levelled ? searched->bars.range.width() : std::min(fullScale(frame.format().type), 1024.0);
    Thirds places;
    for (const filters::Parameter& key : finders::find(spec.finder.name).parameters) {
        const double span =
            key.sampleUnits ? sampleRange : std::min(key.sliderMax - key.sliderMin, 2000.0);
        editKey(spec.finder, key, span / 400, places.next());
    }
    // A project with a spec that is wrong, as with `min` over `max`, could not be read again.
    spec = mistakeIn([&] { finders::validate(spec); }).empty() ? spec : before;
}

void editKinship(RegionRecipe& recipe, const Frame& frame, bool hasRegions) {
    if (recipe.objects) {
        int place = recipe.within ? 2 : !recipe.anywhere && hasRegions ? 1 : 0;
        ui::label("Look in");
        if (ui::segmented("inside", {"Frame", "Regions", "Objects"}, place)) {
            recipe.anywhere = place != 1 || !hasRegions;
            recipe.within = place == 2
                                ? std::optional(ObjectSpec{{"nuclei"}, recipe.objects->channel})
                                : std::nullopt;
        }
        ui::tooltip("The whole frame, the regions that are drawn, or other objects such as nuclei");
        if (recipe.within) {
            ImGui::PushID("within");
            editFinder(*recipe.within, frame, nullptr);
            ImGui::PopID();
        }
        int counted = recipe.perRegion ? 1 : 0;
        ui::label("Rows");
        ui::segmented("rows", {"Each object", "Their count"}, counted);
        ui::tooltip("With a count, the rows are of what the objects lie in");
        recipe.perRegion = counted == 1;
    }
    editGrowth("Grow", recipe.grow, "Each takes the free pixels that are nearest to it");
    editGrowth("Ring", recipe.ring,
               "Only such pixels are measured. The column ratio sets the inside against them.");
}

void ConditionEditor::dragRange(std::vector<Condition>& conditions,
                                const document::Spread& spread) {
    ui::beginBars("spread", {ImGui::GetContentRegionAvail().x, px(52)});
    if (spread.counts.empty()) {
        return;
    }
    document::KeptRange kept = document::rangeOf(conditions, column);
    const float share = pointerShare();
    if (ImGui::IsItemActivated()) {
        holdsUpperEnd_ = 2 * spread.valueAt(share) > kept.least.value_or(spread.range.low) +
                                                         kept.most.value_or(spread.range.high);
    }
    if (ImGui::IsItemActive()) {
        // Off its side of the plot, an end is open.
        const double value = spread.valueAt(std::clamp(share, 0.0F, 1.0F));
        if (holdsUpperEnd_) {
            kept.most = share < 1 ? std::optional(std::max(value, kept.least.value_or(value)))
                                  : std::nullopt;
        } else {
            kept.least = share > 0 ? std::optional(std::min(value, kept.most.value_or(value)))
                                   : std::nullopt;
        }
        document::setRange(conditions, column, kept);
    }
    ui::drawBars(std::array{ui::Bars{spread.counts, ui::rgb(engine::plainOutlineColor, 200)}},
                 false);
    shadeOutside(spread.range, kept);
    ui::tooltip("Drag from either side to keep a range");
    ui::labelEnds(spread.range.low, spread.range.high);
}

void ConditionEditor::typeCondition(std::vector<Condition>& conditions) {
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (ui::textField("##test", typedTest_, "Or type a test, as for --where: solidity>0.9",
                      ImGuiInputTextFlags_EnterReturnsTrue)) {
        mistake_ = mistakeIn([&] {
            const std::vector<Condition> typed = parseConditions(typedTest_);
            engine::columnsOf(typed);
            conditions.insert(conditions.end(), typed.begin(), typed.end());
            typedTest_.clear();
        });
    }
    if (!typedTest_.empty() && !mistake_.empty()) {
        ui::paragraph(mistake_, ui::color::error, ui::Font::Small);
    }
}

void ConditionEditor::draw(std::vector<Condition>& conditions, const FoundObjects& found) {
    ImGui::SetNextItemWidth(-FLT_MIN);
    if (ImGui::BeginCombo("##spread", columnTitle(column).c_str(), ImGuiComboFlags_HeightLargest)) {
        if (const std::optional<std::string> picked =
                drawColumnMenu({column}, false, typedColumn_)) {
            column = *picked;
            ImGui::CloseCurrentPopup();
        }
        ImGui::EndCombo();
    }
    dragRange(conditions, found.spread);
    for (std::size_t index = 0; index < conditions.size(); ++index) {
        ImGui::PushID(static_cast<int>(index));
        const std::string words = toString(conditions[index]);
        if (index > 0 && ImGui::GetItemRectMax().x + ui::measure(words, ui::Font::Body).x + px(48) <
                             ImGui::GetWindowPos().x + ImGui::GetWindowWidth()) {
            ImGui::SameLine();
        }
        const bool removed = ui::iconButton("Remove it", ui::Icon::Close);
        ImGui::SameLine(0, 0);
        ImGui::AlignTextToFramePadding();
        ui::text(words);
        ImGui::PopID();
        if (removed) {
            conditions.erase(conditions.begin() + static_cast<std::ptrdiff_t>(index));
        }
    }
    typeCondition(conditions);
}

} // namespace txs::viewer
