#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/image/tiff_layout.hpp"

namespace txs::io {

/// A file whose layout is being decided.
class TiffSource {
public:
    TiffSource(const InputFile& input, const ReadOptions& readOptions);

    /// Without thumbnails and pyramid levels, and each with its mask. Never empty.
    [[nodiscard]] TiffPages fullSizePages();
    /// The first description that passes `test`, or nothing.
    [[nodiscard]] std::string_view description(bool (*test)(std::string_view)) const;

    void notice(std::string text);
    /// Runs `read`. If it finds nonsense and throws, a notice says that `what` is ignored.
    void tolerate(std::string_view what, const std::function<void()>& read);

    const InputFile& file;
    const ReadOptions& options;
    TiffChain chain;
    const TiffDirectory first;
    const TiffTags tags;
    /// Micro-Manager writes two, and so does tifffile when it is given one.
    std::array<std::string, 2> descriptions;
    TiffLayout layout;
};

/// Adds the file's series to the layout, or returns false if it is not in this dialect.
using TiffDialect = bool(TiffSource& source);
TiffDialect readAperioDialect, readImageJDialect, readMetaMorphDialect, readOmeDialect,
    readScanImageDialect, readShapedDialect;

bool looksLikeImageJ(std::string_view description);
bool looksLikeOme(std::string_view description);

/// Gives the text of a named value, or nothing.
using TiffFields = std::function<std::string(const char* name)>;

/// Both add the pixel size and the interval, and throw Error at nonsense. tifffile's users give it
/// either program's names. ImageJ keeps the pixel size itself in the resolution tags.
void readImageJScale(const TiffFields& fields, const TiffTags& tags, Metadata& metadata);
void readOmeScale(const TiffFields& fields, Metadata& metadata);

/// The value after `name` and "=" on a line of `text`, or nothing.
std::string_view valueOnLine(std::string_view text, std::string_view name);
/// Nothing for an empty text or 0, which writers put for unknown. Throws Error unless it is a
/// finite number.
std::optional<double> statedSize(std::string_view text);
/// Throws Error unless both could be sizes. Nothing if the unit means pixels.
std::optional<PixelSize> checkedPixelSize(double x, double y, std::string_view unit);
/// In seconds. Throws Error unless it is above 0 and the unit is known.
double checkedInterval(double time, std::string_view unit);
/// From each frame's time on any clock. Throws Error if one is not finite. Times that never
/// advance were not recorded.
std::vector<double> timesFromFirst(std::vector<double> times);

} // namespace txs::io
