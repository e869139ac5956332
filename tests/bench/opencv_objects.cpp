// OpenCV's threshold and connected components. They give areas and boxes, but no sample's figures.

#include <fstream>
#include <memory>

#include <opencv2/imgproc.hpp>
#if CV_VERSION_MAJOR >= 5
#include <opencv2/geometry/2d.hpp>
#endif

#include "opencv.hpp"
#include "workloads.hpp"

namespace bench {
namespace {

cv::Mat nuclei(int count) {
    cv::Mat frame(nucleiSide, nucleiSide, CV_16U);
    drawNuclei({frame.ptr<std::uint16_t>(), frame.total()}, count);
    return frame;
}

enum class Cut : std::uint8_t { Threshold, Compare, Otsu };

Case componentsCase(int count, Cut cut) {
    struct Buffers {
        cv::Mat wide, mask, labels, statistics, centroids;
    };
    const auto kept = std::make_shared<Buffers>();
    return {[=, frame = nuclei(count)] {
                if (cut == Cut::Compare) {
                    cv::compare(frame, nucleiLevel, kept->mask, cv::CMP_GT);
                } else {
                    cv::threshold(frame, kept->wide, nucleiLevel, 255,
                                  cut == Cut::Otsu ? cv::THRESH_OTSU : cv::THRESH_BINARY);
                    kept->wide.convertTo(kept->mask, CV_8U);
                }
                cv::connectedComponentsWithStats(kept->mask, kept->labels, kept->statistics,
                                                 kept->centroids);
            },
            [=] {
                const cv::Mat objects = kept->statistics.rowRange(1, kept->statistics.rows);
                return Answer{static_cast<double>(objects.rows),
                              cv::sum(objects.col(cv::CC_STAT_AREA))[0]};
            }};
}

} // namespace

void addObjectCases(Cases& cases, const Settings& settings) {
    cases["objects/threshold"] = [] { return componentsCase(5'000, Cut::Threshold); };
    cases["objects/compare"] = [] { return componentsCase(5'000, Cut::Compare); };
    cases["objects_otsu"] = [] { return componentsCase(5'000, Cut::Otsu); };
    cases["more_objects"] = [] { return componentsCase(50'000, Cut::Compare); };
    cases["distances"] = [] {
        cv::Mat frame(nucleiSide, nucleiSide, CV_16U);
        drawTouchingDiscs({frame.ptr<std::uint16_t>(), frame.total()});
        const auto distances = std::make_shared<cv::Mat>();
        return Case{[distances, mask = cv::Mat(frame > nucleiLevel)] {
                        cv::distanceTransform(mask, *distances, cv::DIST_L2, cv::DIST_MASK_PRECISE);
                    },
                    [distances] {
                        return Answer{5000, 1.0 * cv::countNonZero(*distances)};
                    }};
    };
    cases["write_nuclei"] = [path = settings.folder + "/nuclei.raw"] {
        const cv::Mat frame = nuclei(5'000);
        std::ofstream(path, std::ios::binary)
            .write(frame.ptr<char>(), static_cast<std::streamsize>(2 * frame.total()));
        return Case{{}, [] { return Answer{}; }};
    };
}

} // namespace bench
