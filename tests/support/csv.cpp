#include "support/csv.hpp"

#include <algorithm>

namespace txs::test {

std::vector<Row> csvRows(const std::string& text) {
    std::vector<Row> rows;
    Row row{""};
    bool quoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (text[at] == '"' && quoted && text[at + 1] == '"') {
            row.back() += text[++at];
        } else if (text[at] == '"') {
            quoted = !quoted;
        } else if (text[at] == ',' && !quoted) {
            row.emplace_back();
        } else if (text[at] == '\n' && !quoted) {
            rows.push_back(row);
            row = {""};
        } else if (text[at] != '\r' || quoted) {
            row.back() += text[at];
        }
    }
    return rows;
}

Row column(const std::string& csv, const std::string& heading) {
    const std::vector<Row> rows = csvRows(csv);
    Row cells;
    for (std::size_t i = 1; i < rows.size(); ++i) {
        cells.push_back(
            rows[i].at(std::find(rows[0].begin(), rows[0].end(), heading) - rows[0].begin()));
    }
    return cells;
}

} // namespace txs::test
