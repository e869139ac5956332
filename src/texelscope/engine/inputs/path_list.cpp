#include "engine/inputs/path_list.hpp"

#include <algorithm>
#include <optional>

#include "engine/inputs/posix_files.hpp"
#include "io/image/image_file.hpp"
#include "io/paths.hpp"
#include "io/regions/delimited.hpp"
#include "io/strings.hpp"

namespace txs::engine {
namespace {

using io::region_io::RowReader;

bool exists(const std::string& path) {
    return fileStatus(path).kind != FileKind::Missing;
}

/// Without the padding, empty cells and quotes that spreadsheets and "Copy as path" add.
std::string bareCell(std::string_view line) {
    line = io::trimmed(line.substr(0, line.find_last_not_of(" \t,;") + 1));
    line = line.substr(std::min(line.find_first_not_of(",;"), line.size()));
    if (line.size() < 2 || line.front() != '"' || line.back() != '"') {
        return std::string(line);
    }
    RowReader quoted(line, ',');
    return quoted.next() ? std::string(quoted.row().cell(0)) : std::string();
}

/// With forward slashes, if only that form exists.
std::string nativePath(const std::string& path) {
    if (path.find('\\') == std::string::npos || exists(path)) {
        return path;
    }
    std::string slashed = io::withForwardSlashes(path);
    return exists(slashed) ? slashed : path;
}

/// Empty for a blank line or a comment. A file of exactly the line's name wins over any tidying.
std::string pathOnLine(std::string_view line) {
    const std::string path = bareCell(line);
    const bool comment = path.starts_with('#') && !io::hasImageExtension(path) && !exists(path);
    if (path.empty() || comment) {
        return {};
    }
    return path != line && exists(std::string(line)) ? std::string(line) : nativePath(path);
}

struct PathColumn {
    /// Zero where the lines hold paths alone.
    char delimiter = '\0';
    std::size_t index = 0;
    /// The text below the header.
    std::string_view rows{};
};

std::optional<std::size_t> pathHeading(std::string_view line, char delimiter) {
    RowReader header(line, delimiter);
    const std::size_t columns =
        !line.starts_with('#') && header.next() ? header.row().cells.size() : 0;
    for (std::size_t index = 0; index < columns; ++index) {
        if (io::isAnyOf(header.row().cell(index),
                        {"file", "files", "path", "paths", "filename", "file_name", "file name",
                         "filepath", "file_path", "file path", "image", "images", "image_path"})) {
            return index;
        }
    }
    return std::nullopt;
}

/// A header comes before any path, and after at most a few lines of title.
std::optional<PathColumn> findPathColumn(std::string_view text) {
    for (int lines = 0; lines < 20 && !text.empty(); ++lines) {
        const std::string_view line = io::takeLine(text);
        const std::string path = pathOnLine(line);
        if (io::hasImageExtension(path) || exists(path)) {
            break;
        }
        for (const char delimiter : {'\t', ';', ','}) {
            const bool splits = line.find(delimiter) != std::string_view::npos;
            if (const auto index = pathHeading(line, delimiter); index && splits) {
                return PathColumn{delimiter, *index, text};
            }
        }
        if (pathHeading(line, ',')) {
            return PathColumn{'\0', 0, text};
        }
    }
    return std::nullopt;
}

} // namespace

void readPathList(std::string_view text, const std::function<void(const std::string&)>& visit) {
    const PathColumn column = findPathColumn(text).value_or(PathColumn{'\0', 0, text});
    if (column.delimiter != '\0') {
        for (RowReader rows(column.rows, column.delimiter); rows.next();) {
            const std::string path(rows.row().cell(column.index));
            const std::string_view first = rows.row().cell(0);
            // A name or a spreadsheet's #DIV/0! may start with # too.
            const bool comment = first == "#" || first.starts_with("# ") ||
                                 (first.starts_with('#') && !io::hasImageExtension(path));
            if (!path.empty() && !comment) {
                visit(nativePath(path));
            }
        }
        return;
    }
    for (std::string_view rest = column.rows; !rest.empty();) {
        if (const std::string path = pathOnLine(io::takeLine(rest)); !path.empty()) {
            visit(path);
        }
    }
}

} // namespace txs::engine
