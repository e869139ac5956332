#include "engine/job/options.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "core/error.hpp"
#include "engine/job/step_files.hpp"
#include "engine/picture/frame_regions.hpp"
#include "filters/catalogue.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

constexpr const char* positionsNeedRegions =
    "--positions needs --regions, with ROIs that are tied to planes";

/// A mistake in it is the file's.
void checkStoredRecipe(const RegionRecipe& recipe, const std::string& path) {
    try {
        checkRegionRecipe(recipe);
    } catch (const UsageError& error) {
        throw FileError(path, error.what());
    }
}

} // namespace

std::optional<ProjectionSpec> JobOptions::projectionSpec() const {
    if (!projection) {
        return along ? throw UsageError("--along needs --projection") : std::nullopt;
    }
    ProjectionSpec spec{.kind = *projection, .ddof = table.ddof};
    spec.ofAllInputs = along == Along::Inputs;
    if (along && !spec.ofAllInputs) {
        spec.along = along == Along::Z ? StackAxis::Z : StackAxis::T;
    }
    return spec;
}

void JobOptions::setProjection(const std::optional<ProjectionSpec>& spec) {
    projection = spec ? std::optional(spec->kind) : std::nullopt;
    along.reset();
    if (spec && spec->ofAllInputs) {
        along = Along::Inputs;
    } else if (spec && spec->along) {
        along = spec->along == StackAxis::Z ? Along::Z : Along::T;
    }
}

std::string OptionField::keyword() const {
    std::string word(flag.substr(2));
    std::ranges::replace(word, '-', '_');
    return word;
}

const OptionField* findOption(std::string_view name) {
    const std::span<const OptionField> table = optionTable();
    const auto found = std::ranges::find_if(table, [&](const OptionField& field) {
        return name.starts_with('-') ? field.flag == name : field.keyword() == name;
    });
    return found != table.end() ? &*found : nullptr;
}

JobOptions parseOptions(const OptionTexts& given, JobOptions base) {
    for (const OptionField& field : optionTable()) {
        if (given.has(field.flag)) {
            field.read(given, field.flag, base);
        }
    }
    return base;
}

OptionTexts spellOptions(const JobOptions& options) {
    OptionTexts texts;
    for (const OptionField& field : optionTable()) {
        if (std::vector<std::string> values = field.write(options); !values.empty()) {
            texts.options.emplace(field.flag, std::move(values));
        }
    }
    return texts;
}

std::vector<std::string> commandWords(const OptionTexts& texts) {
    std::vector<std::string> words;
    for (const OptionField& field : optionTable()) {
        for (const std::string& value : texts.all(field.flag)) {
            words.emplace_back(field.flag == "--filter" ? "-f" : field.flag);
            if (!field.value.empty()) {
                words.push_back(value);
            }
        }
    }
    return words;
}

std::shared_ptr<io::RegionSource> openRegionSource(const JobOptions& options,
                                                   std::shared_ptr<io::RegionSource> held) {
    if (!checkRegionSource(options, held != nullptr)) {
        return options.regions.positions ? throw UsageError(positionsNeedRegions) : nullptr;
    }
    if (options.regions.positions && options.regionFile.empty() && !held) {
        throw UsageError(positionsNeedRegions);
    }
    RegionRecipe recipe = options.regionRecipe;
    std::shared_ptr<io::RegionSource> source = std::move(held);
    if (!options.maskFile.empty()) {
        source = io::openMask(options.maskFile, options.regions);
    } else if (!options.regionFile.empty()) {
        source = io::openRegions(options.regionFile, options.regions);
        checkStoredRecipe(source->recipe(), options.regionFile);
        recipe = overStored(std::move(recipe), source->recipe());
    } else if (!source) {
        source = fixedRegions({});
        recipe.anywhere = true;
    }
    return withRecipe(std::move(source), std::move(recipe), options.read);
}

bool checkRegionSource(const JobOptions& options, bool heldRegions) {
    const RegionRecipe& recipe = options.regionRecipe;
    const OptionTexts given = spellOptions(
        {.regionFile = options.regionFile, .maskFile = options.maskFile, .regionRecipe = recipe});
    given.forbidTogether("--regions", "--mask");
    if (heldRegions && (given.has("--regions") || given.has("--mask"))) {
        throw UsageError("regions and a region file exclude each other; give one");
    }
    const bool any = heldRegions || recipe.objects || given.has("--regions") || given.has("--mask");
    for (const std::string_view flag : {"--prepare", "--within", "--per-region"}) {
        if (given.has(flag) && !recipe.objects) {
            throw UsageError(fmt::format("{} needs --objects; add it", flag));
        }
    }
    for (const std::string_view flag : {"--grow", "--ring", "--where"}) {
        if (given.has(flag) && !any) {
            throw UsageError(fmt::format("{} needs regions; add --regions, or --objects", flag));
        }
    }
    checkPreparation(recipe.prepare);
    return any;
}

std::shared_ptr<RegionSelection> selectRegions(const JobOptions& options,
                                               io::RegionSource* regions) {
    std::vector<std::string> names = options.select;
    if (const std::string& background = options.table.trace.background; !background.empty()) {
        names.push_back(background);
    }
    for (const std::string& name : names) {
        if (regions == nullptr) {
            throw UsageError(fmt::format("there are no regions, so none is named {}; add --regions",
                                         io::excerpt(name)));
        }
        checkRegionName(*regions, name);
    }
    return options.select.empty() ? nullptr : std::make_shared<RegionSelection>(names);
}

TableSpec tableOf(const JobOptions& options, bool heldRegions) {
    TableSpec table = options.table;
    if (table.columns.empty() && table.trace.any()) {
        table.columns = measures::Columns::parse("time,mean");
    }
    const RegionRecipe& recipe = options.regionRecipe;
    if (table.columns.needsInner() && !recipe.grows()) {
        throw UsageError("ratio and the inner_ columns are of a region before it grew; add --ring, "
                         "or --grow");
    }
    if (recipe.perRegion) {
        table.columns = table.figures().with("objects");
    }
    const bool regions = heldRegions || !options.regionFile.empty() || !options.maskFile.empty();
    table.parents = recipe.objects && (recipe.within || (regions && !recipe.anywhere));
    return table;
}

Job startJob(const JobOptions& options) {
    Job job{.read = options.read, .recipe = options.recipe, .projection = options.projectionSpec()};
    job.recipe.stage = options.stage.value_or(job.recipe.stage);
    loadShaderSources(job.recipe.chain);
    filters::validate(job.recipe);
    loadStepImages(job.recipe.chain, job.read);
    return job;
}

DeviceRequest deviceRequestOf(const JobOptions& options, std::string_view glOnlyChoice) {
    DeviceRequest request = options.device;
    const std::string_view choice = !glOnlyChoice.empty()             ? glOnlyChoice
                                    : options.stage                   ? "--stage"
                                    : hasShader(options.recipe.chain) ? "the shader filter"
                                                                      : "";
    constexpr device::Abilities needed{.shaders = true, .sumMethods = true};
    if (!choice.empty() && request.kind == nullptr) {
        request.kind = &firstKindThatCan(needed);
        request.reason = fmt::format("auto: {} selects GL", choice);
    } else if (!choice.empty() && !request.kind->can.covers(needed)) {
        throw UsageError(
            fmt::format("{} needs GL; drop it or --device {}", choice, request.kind->name));
    }
    return request;
}

JobOptions optionsOfProject(const Project& project, const std::string& path) {
    OptionTexts texts;
    for (const auto& [keyword, value] : project.options) {
        const OptionField* field = findOption(keyword);
        if (field == nullptr || !field->stored) {
            throw FileError(
                path, fmt::format("a project has no option {}; remove it", io::excerpt(keyword)));
        }
        texts.set(field->flag, value);
    }
    checkStoredRecipe(project.regionRecipe, path);
    try {
        JobOptions options = parseOptions(texts, {.read = {.pixelSize = project.pixelSize},
                                                  .regionRecipe = project.regionRecipeToRun(),
                                                  .recipe = project.recipe});
        static_cast<void>(options.projectionSpec());
        return options;
    } catch (const UsageError& error) {
        // The mistake is the file's.
        throw FileError(path, "among its options, " + inWordsOf(Face::Library, error.what()));
    }
}

StoredOptions storedOptions(const JobOptions& options) {
    StoredOptions stored;
    for (const OptionField& field : optionTable()) {
        for (std::string& value :
             field.stored ? field.write(options) : std::vector<std::string>()) {
            stored[field.keyword()] = std::move(value);
        }
    }
    return stored;
}

} // namespace txs::engine
