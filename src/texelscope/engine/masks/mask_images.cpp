#include "engine/masks/mask_images.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "core/parse_number.hpp"
#include "core/region_numbers.hpp"
#include "cpu/device.hpp"
#include "engine/batch/feed.hpp"
#include "engine/inputs/natural_order.hpp"
#include "engine/projection/projected_stack.hpp"
#include "io/labels/label_files.hpp"
#include "io/regions/yolo/yolo.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

constexpr int mostClassValue = 65535;

/// Nothing unless it is a whole number, as it would be printed.
std::optional<double> wholeNumberIn(const std::string& text) {
    const std::optional<double> number = parseNumber(text);
    return number && *number >= 0 && std::floor(*number) == *number && formatNumber(*number) == text
               ? number
               : std::nullopt;
}

void giveValue(ClassValues& values, const std::string& name, double value) {
    if (value > mostClassValue) {
        throw Error(fmt::format("the class {} would be {}, which is past the {} of a u16 image; "
                                "renumber the classes, or use --labels",
                                io::excerpt(name), formatNumber(value), mostClassValue));
    }
    values.byName.emplace(name, static_cast<int>(value));
}

ClassValues valuesOfCategories(const io::RegionSource& source) {
    ClassValues values;
    const std::vector<std::string> names = source.classes();
    const std::vector<std::string> ids = source.classIds();
    const bool numbered = !ids.empty() && std::ranges::all_of(ids, [](const std::string& id) {
        return wholeNumberIn(id).has_value();
    });
    // In an image, 0 is the background.
    const double shift = source.countsClassesFromZero() ? 1 : 0;
    for (std::size_t index = 0; index < names.size(); ++index) {
        const double value =
            numbered ? *wholeNumberIn(ids[index]) + shift : static_cast<double>(index + 1);
        // Some exporters list a parent category 0 under the name of one of its children.
        if (const auto known = values.byName.find(names[index]); known != values.byName.end()) {
            if (known->second != 0 && value != 0 && known->second != value) {
                throw Error(fmt::format("two categories are named {}; rename one",
                                        io::excerpt(names[index])));
            }
            if (known->second == 0) {
                values.byName.erase(known);
            }
        }
        giveValue(values, names[index], value);
    }
    return values;
}

/// The names in some sets of regions, and where they came from.
struct NamesInUse {
    std::set<std::string, decltype(&naturalLess)> names{naturalLess};
    std::optional<io::Provenance> yolo{};

    void add(const io::RegionSet& set) {
        for (const Region& region : set.regions) {
            names.insert(region.name);
        }
        if (set.from.format == &io::region_io::yoloFormat() &&
            (!yolo || set.from.file < yolo->file)) {
            yolo = set.from;
        }
    }

    [[nodiscard]] ClassValues values() const {
        ClassValues all;
        if (yolo) {
            double value = 0;
            const io::RegionSet ofYolo{.from = *yolo};
            for (const std::string& name : io::region_io::classesIn({&ofYolo, 1})) {
                giveValue(all, name, ++value);
            }
        }
        for (const std::string& name : names) {
            if (const std::optional<double> number = wholeNumberIn(name);
                number > 0 || (number && yolo)) {
                giveValue(all, name, *number + (yolo ? 1 : 0));
            }
        }
        std::set<int> taken;
        for (const auto& [name, value] : all.byName) {
            taken.insert(value);
        }
        int next = 0;
        for (const std::string& name : names) {
            while (!all.byName.contains(name)) {
                if (!taken.contains(++next)) {
                    giveValue(all, name, next);
                }
            }
        }
        return all;
    }
};

std::vector<std::uint64_t> classNumbers(std::span<const Region> regions,
                                        const ClassValues& classes) {
    std::vector<std::uint64_t> numbers;
    for (const Region& region : regions) {
        const auto found = classes.byName.find(region.name);
        if (found == classes.byName.end() || found->second == 0) {
            throw Error(fmt::format(
                "the class {} has {}; give it an id from 1, or use --labels",
                io::excerpt(region.name),
                found == classes.byName.end() ? "no id" : "the id 0, which is the background's"));
        }
        numbers.push_back(static_cast<std::uint64_t>(found->second));
    }
    return numbers;
}

} // namespace

SampleType ClassValues::type() const {
    return std::ranges::all_of(byName, [](const auto& entry) { return entry.second <= 255; })
               ? SampleType::U8
               : SampleType::U16;
}

std::string ClassValues::table() const {
    std::multimap<int, std::string_view> byValue;
    for (const auto& [name, value] : byName) {
        byValue.emplace(value, name);
    }
    TableWriter writer(TableFormat::Csv, {"id", "name"});
    for (const auto& [value, name] : byValue) {
        writer.integer(static_cast<unsigned>(value)).text(name);
    }
    return writer.header() + writer.take();
}

ClassValues classValuesOf(io::RegionSource& source, const io::RegionSet& regions) {
    if (!source.classes().empty()) {
        return valuesOfCategories(source);
    }
    NamesInUse found;
    found.add(regions);
    return found.values();
}

ClassValues classValuesOf(const Job& job) {
    if (!job.regions->classes().empty()) {
        return valuesOfCategories(*job.regions);
    }
    Job reading{.inputs = job.inputs, .read = job.read};
    reading.read.inWindows = true;
    reading.read.warn = [](const std::string&) {};
    NamesInUse found;
    std::shared_ptr<const io::RegionSet> last;
    cpu::Device idle({.threads = 1});
    for (Feed feed(reading); feed.left() > 0;) {
        for (Input& input : feed.take(256)) {
            try {
                std::unique_ptr<io::ImageFile> file = input.open(reading.read);
                if (job.projection && file->info().frames > 0) {
                    file = projectedStack(std::move(file), *job.projection, idle, input.path, {});
                }
                for (std::size_t frame = 0; frame < file->info().frames; ++frame) {
                    const auto set =
                        job.regions->regionsFor(regionTargetOf(*file, frame, input.path));
                    if (std::exchange(last, set) != set) {
                        found.add(*set);
                    }
                }
            } catch (const Error&) {
                continue; // The batch reports it in its turn.
            }
        }
    }
    return found.values();
}

MaskValues MaskValues::of(std::span<const Region> regions, const MaskSpec& spec) {
    if (spec.kind != MaskKind::Labels) {
        return spec.kind == MaskKind::Union
                   ? MaskValues{}
                   : MaskValues{spec.classes.type(), classNumbers(regions, spec.classes)};
    }
    std::vector<std::uint64_t> numbers = labelNumbers(regions);
    const std::uint64_t highest = numbers.empty() ? 0 : std::ranges::max(numbers);
    return {highest <= UINT16_MAX   ? SampleType::U16
            : highest <= UINT32_MAX ? SampleType::U32
                                    : SampleType::U64,
            std::move(numbers)};
}

void drawMaskImage(device::Device& device, const device::Masks& masks, const MaskValues& values,
                   Image& image) {
    const std::span<const std::uint64_t> numbers =
        values.each ? *values.each : std::span<const std::uint64_t>();
    const ImageFormat format{masks.frame().width, masks.frame().height, 1, values.type};
    image.reset(format);
    // A device draws each region's place, as u16.
    constexpr std::size_t mostPlaces = UINT16_MAX;
    std::uint64_t place = 0;
    if (!values.each ||
        (values.type == SampleType::U16 && numbers.size() <= mostPlaces &&
         std::ranges::all_of(numbers, [&](std::uint64_t number) { return number == ++place; }))) {
        device.download(device.draw(masks, values.each.has_value()), image.view());
        return;
    }
    std::ranges::fill(image.samples(), std::byte{0});
    Image scratch;
    for (std::size_t first = 0; first < numbers.size(); first += mostPlaces) {
        const auto some = masks.each().subspan(first, std::min(mostPlaces, numbers.size() - first));
        const device::Frame drawn = device.draw({masks.frame(), {some.begin(), some.end()}}, true);
        const ImageView places = device.pixels(drawn, scratch);
        withSampleBits(format.type, [&]<typename Sample>(Sample) {
            for (int y = 0; y < format.height; ++y) {
                const std::uint16_t* row = places.row<std::uint16_t>(y);
                Sample* into = image.view().row<Sample>(y);
                std::transform(row, row + format.width, into, into,
                               [table = numbers.data() + first](std::uint16_t own, Sample under) {
                                   return own > 0 ? static_cast<Sample>(table[own - 1]) : under;
                               });
            }
        });
    }
}

Metadata metadataOfMask(Metadata metadata) {
    metadata.channels.clear();
    metadata.nodata.reset();
    metadata.inverted = false;
    metadata.calibration.reset();
    metadata.colorTags.clear();
    if (metadata.georeference) {
        metadata.georeference->bands.clear();
    }
    return metadata;
}

io::RegionTarget regionTargetOf(const io::ImageFile& file, std::size_t frame,
                                const std::string& path) {
    const io::ImageInfo& info = file.info();
    const io::ImageFile::Origin origin = file.originOf(frame);
    return {path, info.levels.empty() ? info.format.size() : info.levels.front(), origin.frame,
            origin.file.info().frames};
}

} // namespace txs::engine
