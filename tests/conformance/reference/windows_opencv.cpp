#include <opencv2/imgproc.hpp>

#include "core/filter_plan.hpp"
#include "windows.hpp"

namespace txs::reference {
namespace {

cv::Mat asMatrix(const Exact& grey) {
    return cv::Mat(grey.samples, true).reshape(1, grey.format.height);
}

cv::Mat elementOf(const FilterStep& step) {
    const int radius = cvRound(step.values.at("radius"));
    const bool square = step.choices.contains("shape") && step.choices.at("shape") == "square";
    cv::Mat_<std::uint8_t> element(2 * radius + 1, 2 * radius + 1);
    for (int y = -radius; y <= radius; ++y) {
        for (int x = -radius; x <= radius; ++x) {
            element(y + radius, x + radius) = square || x * x + y * y <= radius * radius ? 1 : 0;
        }
    }
    return element;
}

} // namespace

std::optional<Exact> windowFilterWithOpenCv(const FilterStep& step, const Exact& grey) {
    const auto value = [&](const char* key) { return step.values.at(key); };
    const bool dark = step.values.contains("dark") && value("dark") == 1;
    const std::map<std::string, int> shapes{
        {"erode", cv::MORPH_ERODE},
        {"dilate", cv::MORPH_DILATE},
        {"open", cv::MORPH_OPEN},
        {"close", cv::MORPH_CLOSE},
        {"tophat", dark ? cv::MORPH_BLACKHAT : cv::MORPH_TOPHAT}};
    ImageFormat format = grey.format;
    const cv::Mat image = asMatrix(grey);
    cv::Mat result;
    if (shapes.contains(step.name)) {
        cv::morphologyEx(image, result, shapes.at(step.name), elementOf(step), {-1, -1}, 1,
                         cv::BORDER_REFLECT_101);
    } else if (step.name == "box") {
        const int side = 2 * cvRound(value("radius")) + 1;
        cv::blur(image, result, {side, side});
    } else if (step.name == "laplace") {
        const double sigma = value("sigma");
        const int side = 2 * cvCeil(3 * sigma) + 1;
        cv::GaussianBlur(image, result, {side, side}, sigma);
        cv::Laplacian(result.clone(), result, CV_64F, 1, -sigma * sigma);
        format.type = SampleType::F32;
    } else if (step.name == "convolve") {
        cv::filter2D(image, result, -1, asMatrix(Exact::of(step.images.at("with").image->pixels)));
    } else if (step.name == "bilateral") {
        cv::bilateralFilter(cv::Mat_<float>(image), result, 0, value("range"), value("sigma"));
    } else if (step.name == "pixelate") {
        const int size = cvRound(value("size"));
        result = image.clone();
        for (int y = 0; y < image.rows; y += size) {
            for (int x = 0; x < image.cols; x += size) {
                const cv::Rect block = cv::Rect(x, y, size, size) & cv::Rect({}, image.size());
                result(block) = cv::sum(image(block))[0] / block.area();
            }
        }
    } else if (step.name == "stretch") {
        cv::Mat_<double> sorted;
        cv::sort(image.reshape(1, 1), sorted, cv::SORT_EVERY_ROW);
        const auto percentile = [&](const char* key) {
            const double place = value(key) / 100 * (sorted.cols - 1);
            return std::lerp(sorted(cvFloor(place)), sorted(cvCeil(place)), place - cvFloor(place));
        };
        result = (image - percentile("low")) *
                 (fullScale(format.type) / (percentile("high") - percentile("low")));
    } else if (step.name == "clahe") {
        const double scale = format.type == SampleType::F32 ? 65535 : 1;
        const int tiles = cvRound(value("tiles"));
        cv::Mat_<float>(image).convertTo(result, format.type == SampleType::U8 ? CV_8U : CV_16U,
                                         scale);
        cv::createCLAHE(value("clip"), {tiles, tiles})->apply(result.clone(), result);
        result.convertTo(result, CV_64F, 1 / scale);
    } else {
        return std::nullopt;
    }
    const cv::Mat_<double> exact(result);
    return Exact{format, {exact.begin(), exact.end()}};
}

} // namespace txs::reference
