#include "device/label_totals.hpp"

#include <utility>

#include "core/error.hpp"

namespace txs::device {

std::map<std::int64_t, SpanMask> spansByLabel(ImageView labels) {
    std::map<std::int64_t, SpanMask> masks;
    withAnySampleType(labels.format.type, [&]<typename Label>(Label) {
        if constexpr (std::is_integral_v<Label>) {
            for (int y = 0; y < labels.format.height; ++y) {
                const Label* row = labels.row<Label>(y);
                for (int begin = 0, end = 0; begin < labels.format.width; begin = end) {
                    while (end < labels.format.width && row[end] == row[begin]) {
                        ++end;
                    }
                    if (std::cmp_greater(row[begin], INT64_MAX)) {
                        throw Error("a label is past the limit of 2^63; renumber them");
                    }
                    if (row[begin] != 0) {
                        masks[static_cast<std::int64_t>(row[begin])].spans.push_back(
                            {y, begin, end});
                    }
                }
            }
        }
    });
    return masks;
}

} // namespace txs::device
