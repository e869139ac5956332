// OpenCV's side. Where there are several ways to a result, each is a variant. Some of OpenCV's
// functions use one thread however many it has, so a "split" case shares the rows out by hand.

#include "opencv.hpp"

#include <iostream>
#include <memory>
#include <mutex>

#include <opencv2/imgproc.hpp>

#include "workloads.hpp"

namespace bench {

const cv::Mat& photoMat() {
    static const cv::Mat image = [] {
        cv::Mat drawn(photoHeight, photoWidth, CV_8UC3);
        drawPhoto(drawn.data);
        return drawn;
    }();
    return image;
}

Answer fingerprint(const cv::Mat& image) {
    return fingerprint(std::span(image.data, image.total() * image.channels()));
}

namespace {

using Rings = std::vector<std::vector<cv::Point>>;
using Rows = std::function<void(const cv::Range&)>;
using Filter = std::function<void(const cv::Mat& input, cv::Mat& output)>;

void forRows(int rows, bool split, const Rows& work) {
    if (split) {
        cv::parallel_for_({0, rows}, work, 8 * cv::getNumThreads());
    } else {
        work({0, rows});
    }
}

/// A polygon's mask on its bounding box alone, which spares OpenCV the rest of the frame.
struct BoxedMask {
    explicit BoxedMask(const Polygon& polygon) {
        for (const Corner corner : polygon) {
            box |= cv::Rect(corner.x, corner.y, 1, 1);
        }
        for (const Corner corner : polygon) {
            rings[0].push_back(cv::Point(corner.x, corner.y) - box.tl());
        }
        draw();
    }
    void draw() {
        mask.create(box.size(), CV_8U);
        mask = 0;
        cv::fillPoly(mask, rings, 255);
    }

    cv::Rect box;
    Rings rings{1};
    cv::Mat mask;
};

Case sumCase(bool split) {
    const auto total = std::make_shared<cv::Scalar>();
    return {[=] {
                std::mutex mutex;
                *total = {};
                forRows(photoHeight, split, [&](const cv::Range& rows) {
                    const cv::Scalar part = cv::sum(photoMat().rowRange(rows));
                    const std::lock_guard lock(mutex);
                    *total += part;
                });
            },
            [=] { return Answer(total->val, total->val + 3); }};
}

/// Split, each band's figures are weighted by its count, which is taken once beforehand.
Case starCase(bool split) {
    const auto region = std::make_shared<BoxedMask>(star());
    std::vector<double> above{0};
    for (int y = 0; y < region->box.height; ++y) {
        above.push_back(above.back() + cv::countNonZero(region->mask.row(y)));
    }
    const auto moments = std::make_shared<std::array<cv::Scalar, 2>>();
    return {[=] {
                std::mutex mutex;
                *moments = {};
                region->draw();
                forRows(region->box.height, split, [&](const cv::Range& rows) {
                    cv::Scalar mean;
                    cv::Scalar stddev;
                    cv::meanStdDev(photoMat()(region->box).rowRange(rows), mean, stddev,
                                   region->mask.rowRange(rows));
                    const double share = (above[rows.end] - above[rows.start]) / above.back();
                    const std::lock_guard lock(mutex);
                    (*moments)[0] += mean * share;
                    (*moments)[1] += (stddev.mul(stddev) + mean.mul(mean)) * share;
                });
            },
            [=] {
                Answer answer;
                for (int c = 0; c < 3; ++c) {
                    const double mean = (*moments)[0][c];
                    answer.push_back(mean);
                    answer.push_back(std::sqrt((*moments)[1][c] - mean * mean));
                }
                return answer;
            }};
}

Case fillCase(bool split) {
    const cv::Mat image = photoMat().clone();
    return {[=, region = BoxedMask(star())] {
                forRows(region.box.height, split, [&](const cv::Range& rows) {
                    image(region.box)
                        .rowRange(rows)
                        .setTo(cv::Scalar(10, 20, 30), region.mask.rowRange(rows));
                });
            },
            [=] { return fingerprint(image); }};
}

/// The mask is not cleared between runs, so only fillPoly is timed.
Case outlineCase() {
    const BoxedMask region(outline());
    const cv::Mat frame = cv::Mat::zeros(photoHeight, photoWidth, CV_8U);
    return {[=] { cv::fillPoly(frame(region.box), region.rings, 255); },
            [=] { return fingerprint(frame); }};
}

Case discsCase() {
    cv::Mat stack(stackSide * stackFrames, stackSide, CV_16U);
    drawStack({stack.ptr<std::uint16_t>(), stack.total()});
    const std::vector<Polygon> polygons = discs(200);
    const std::vector<BoxedMask> regions(polygons.begin(), polygons.end());
    const auto totals = std::make_shared<std::vector<cv::Scalar>>(stackFrames);
    const auto measureFrames = [=](const cv::Range& frames) {
        for (int frame = frames.start; frame < frames.end; ++frame) {
            cv::Scalar total;
            for (const BoxedMask& disc : regions) {
                const cv::Mat box = stack(disc.box + cv::Point(0, frame * stackSide));
                cv::Scalar mean;
                cv::Scalar stddev;
                double min = 0;
                double max = 0;
                cv::meanStdDev(box, mean, stddev, disc.mask);
                cv::minMaxLoc(box, &min, &max, nullptr, nullptr, disc.mask);
                total += cv::Scalar(mean[0], stddev[0], min, max);
            }
            (*totals)[frame] = total;
        }
    };
    return {[=] { forRows(stackFrames, true, measureFrames); },
            [=] {
                Answer answer;
                for (const cv::Scalar& total : *totals) {
                    answer.insert(answer.end(), total.val, total.val + 4);
                }
                return answer;
            }};
}

Case filterCase(const Filter& filter, bool split) {
    cv::Mat output;
    filter(photoMat(), output);
    return {[=] {
                forRows(photoHeight, split, [&](const cv::Range& rows) {
                    cv::Mat band = output.rowRange(rows);
                    filter(photoMat().rowRange(rows), band);
                });
            },
            [=] { return fingerprint(output); }};
}

/// OpenCV's median repeats the edge of whatever it is given, so a band needs a border first.
Filter median(int side) {
    return [side](const cv::Mat& input, cv::Mat& output) {
        if (!input.isSubmatrix()) {
            cv::medianBlur(input, output, side);
            return;
        }
        thread_local cv::Mat padded;
        thread_local cv::Mat blurred;
        const int reach = side / 2;
        cv::copyMakeBorder(input, padded, reach, reach, reach, reach, cv::BORDER_REFLECT_101);
        cv::medianBlur(padded, blurred, side);
        blurred({reach, reach, input.cols, input.rows}).copyTo(output);
    };
}

Filter table(const std::function<cv::Vec3d(double)>& entry, int channels) {
    cv::Mat entries(1, 256, CV_8UC(channels));
    for (int i = 0; i < 256 * channels; ++i) {
        const int sample = i / channels;
        entries.data[i] = cv::saturate_cast<std::uint8_t>(entry(sample)[i % channels]);
    }
    return [=](const cv::Mat& input, cv::Mat& output) { cv::LUT(input, entries, output); };
}

void sharpen(const cv::Mat& input, cv::Mat& output) {
    cv::GaussianBlur(input, output, {7, 7}, 1);
    cv::addWeighted(input, 2, output, -1, 0, output);
}

void sobel(const cv::Mat& input, cv::Mat& output) {
    thread_local cv::Mat gx;
    thread_local cv::Mat gy;
    cv::Sobel(input, gx, CV_32F, 1, 0);
    cv::Sobel(input, gy, CV_32F, 0, 1);
    cv::magnitude(gx, gy, gx);
    gx.convertTo(output, CV_8U);
}

std::map<std::string, Filter> filterVariants() {
    using In = const cv::Mat&;
    using Out = cv::Mat&;
    const cv::Vec3d factors(0.25, 0.25, 0.5);
    const cv::Mat weights = cv::getGaussianKernel(13, 2, CV_32F);
    return {{"scale/multiply", [=](In in, Out out) { cv::multiply(in, cv::Scalar(factors), out); }},
            {"scale/transform",
             [=](In in, Out out) { cv::transform(in, out, cv::Matx33d::diag(factors)); }},
            {"scale/table", table([=](double v) { return factors * v; }, 3)},
            {"gaussian/blur",
             [](In in, Out out) {
                 cv::GaussianBlur(in, out, {13, 13}, 2);
             }},
            {"gaussian/separable",
             [=](In in, Out out) { cv::sepFilter2D(in, out, -1, weights, weights); }},
            {"gray/convert", [](In in, Out out) { cv::cvtColor(in, out, cv::COLOR_RGB2GRAY); }},
            {"invert/not", [](In in, Out out) { cv::bitwise_not(in, out); }},
            {"threshold/binary",
             [](In in, Out out) { cv::threshold(in, out, 127, 255, cv::THRESH_BINARY); }},
            {"gamma/table",
             table([](double v) { return cv::Vec3d(255 * std::pow(v / 255, 1 / 2.2)); }, 1)},
            {"median3/blur", median(3)},
            {"median5/blur", median(5)},
            {"sharpen/weighted", sharpen},
            {"sobel/magnitude", sobel}};
}

Cases memoryCases() {
    Cases cases{{"outline", outlineCase}, {"discs", discsCase}};
    for (const bool split : {false, true}) {
        const std::string suffix = split ? "_split" : "";
        cases["sum" + suffix] = [=] { return sumCase(split); };
        cases["star" + suffix] = [=] { return starCase(split); };
        cases["fill" + suffix] = [=] { return fillCase(split); };
        for (const auto& variant : filterVariants()) {
            cases[variant.first + suffix] = [=] { return filterCase(variant.second, split); };
        }
    }
    return cases;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) try {
    const bench::Settings settings(argc, argv);
    cv::setNumThreads(settings.threads);
    bench::Cases cases = bench::memoryCases();
    bench::addFileCases(cases, settings);
    bench::addObjectCases(cases, settings);
    return bench::serve("OpenCV " + cv::getVersionString(), cases);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
