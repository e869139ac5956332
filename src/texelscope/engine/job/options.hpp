#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/devices.hpp"
#include "engine/job/job.hpp"
#include "engine/job/option_texts.hpp"

// A job's options are declared once, in option_table.cpp. The flags, the library's and Python's
// keywords, the project, the viewer's dialog and copied command, and a run's identity follow.

namespace txs::engine {

/// What a projection runs along.
enum class Along : std::uint8_t { Z, T, Inputs };

/// All that a job is told, but for its inputs and outputs.
struct JobOptions {
    io::ReadOptions read{};
    // At most one of these two.
    std::string regionFile{};
    std::string maskFile{};
    RegionRecipe regionRecipe{};
    io::RegionOptions regions{};
    std::vector<std::string> select{};
    Recipe recipe{};
    /// In place of the recipe's. It selects GL.
    std::optional<Stage> stage{};
    std::optional<ProjectionKind> projection{};
    std::optional<Along> along{};
    TableSpec table{};
    DeviceRequest device{};

    /// Throws UsageError for an axis with no projection.
    [[nodiscard]] std::optional<ProjectionSpec> projectionSpec() const;
    void setProjection(const std::optional<ProjectionSpec>& spec);
};

/// Options that are offered together.
enum class OptionGroup : std::uint8_t {
    Frames,
    Reading,
    RegionSource,
    RegionRecipe,
    RegionFile,
    Chain,
    Columns,
    Traces,
    Projection,
    Device
};

/// What an option can change. Each takes in those before it.
enum class OptionEffect : std::uint8_t {
    /// No result, or only through a file that is known by its content.
    None,
    /// Which rows a table has, or what they show.
    Rows,
    /// The totals of a frame's regions.
    Totals
};

struct OptionField {
    /// Such as "--nodata".
    std::string_view flag{};
    /// What the help calls its value. Empty for a switch.
    std::string_view value{};
    std::string help{};
    OptionGroup group{};
    OptionEffect effect = OptionEffect::Totals;
    /// Values to offer. Others may be valid.
    std::vector<std::string> choices{};
    bool repeats = false;
    /// A project holds it among its "options".
    bool stored = false;
    /// What the viewer calls it, if it has it.
    std::string_view label{};
    /// Only for a flag that is given. Throws UsageError.
    void (*read)(const OptionTexts& given, std::string_view flag, JobOptions& into) = nullptr;
    /// The one spelling of its value: nothing at its default, and one empty text for a switch.
    std::vector<std::string> (*write)(const JobOptions& from) = nullptr;

    /// In the library, in Python and in a project: "max_pixels" for "--max-pixels".
    [[nodiscard]] std::string keyword() const;
};

std::span<const OptionField> optionTable();
/// Its part for a RegionRecipe.
std::vector<OptionField> regionRecipeFields();
/// By its flag or its keyword. Null if there is none.
const OptionField* findOption(std::string_view name);

/// Sets those that are given, and passes over any that the table lacks. Throws UsageError.
JobOptions parseOptions(const OptionTexts& given, JobOptions base = {});
/// Those that are not at their defaults. Equal options give equal texts.
OptionTexts spellOptions(const JobOptions& options);
/// The same as the words of a command.
std::vector<std::string> commandWords(const OptionTexts& texts);

// For these, `heldRegions` says that the caller has regions in memory, which stand for a file's.

/// Whether there are regions, or objects. Throws UsageError for options that do not go together.
bool checkRegionSource(const JobOptions& options, bool heldRegions = false);
/// With its recipe. Null if there is none. Throws FileError.
std::shared_ptr<io::RegionSource> openRegionSource(const JobOptions& options,
                                                   std::shared_ptr<io::RegionSource> held = {});
/// Null if none is selected. Throws UsageError for a name that the regions are sure to lack.
std::shared_ptr<RegionSelection> selectRegions(const JobOptions& options,
                                               io::RegionSource* regions);
/// A trace has the columns time and mean, unless others are named. Counted regions have objects.
TableSpec tableOf(const JobOptions& options, bool heldRegions = false);
/// With no inputs, regions or table yet. It reads the shaders, and so agrees to run them.
Job startJob(const JobOptions& options);
/// The device, which is GL if a stage, a shader or else `glOnlyChoice` needs that. Throws
/// UsageError if another is named.
DeviceRequest deviceRequestOf(const JobOptions& options, std::string_view glOnlyChoice = {});

/// What `texelscope run` starts from, but for the regions. Throws FileError, naming `path`.
JobOptions optionsOfProject(const Project& project, const std::string& path);
/// Those that a project holds.
StoredOptions storedOptions(const JobOptions& options);

/// Who reads a message. Below the faces, messages name an option by its flag.
enum class Face : std::uint8_t { Library, Viewer };
std::string inWordsOf(Face face, std::string_view message);

} // namespace txs::engine
