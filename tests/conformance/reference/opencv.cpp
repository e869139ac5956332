#include <opencv2/imgproc.hpp>

#include "core/filter_plan.hpp"
#include "filters.hpp"
#include "masks.hpp"
#include "windows.hpp"

namespace txs::reference {

bool openCvFollowsTheRule() {
    const std::pair release{cv::getVersionMajor(), cv::getVersionMinor()};
    return release == std::pair{4, 6} || release == std::pair{5, 0};
}

std::optional<Image> maskWithOpenCv(const Part& part, Size frame) {
    std::vector<std::vector<cv::Point>> rings;
    cv::Rect canvas(0, 0, frame.width, frame.height);
    for (const Ring& ring : part.rings) {
        rings.emplace_back();
        for (const Point& point : ring) {
            rings.back().emplace_back(cvFloor(point.x), cvFloor(point.y));
        }
        canvas |= cv::boundingRect(rings.back());
    }
    if (!openCvFollowsTheRule() || double(canvas.width) * canvas.height > 4e7) {
        return std::nullopt;
    }
    for (std::vector<cv::Point>& ring : rings) {
        for (cv::Point& point : ring) {
            point -= canvas.tl();
        }
    }
    cv::Mat whole = cv::Mat::zeros(canvas.size(), CV_8U);
    cv::fillPoly(whole, rings, 255);
    const ImageView view{{whole.cols, whole.rows}, whole.ptr<std::byte>(), whole.step};
    return Image::copyOf(view.crop({-canvas.x, -canvas.y, frame.width, frame.height}));
}

std::optional<Exact> filterWithOpenCv(const FilterStep& step, ImageView grey) {
    Exact exact = Exact::of(grey);
    if (auto result = windowFilterWithOpenCv(step, exact)) {
        return result;
    }
    cv::Mat image(grey.format.height, grey.format.width, CV_64F, exact.samples.data());
    cv::Mat result;
    if (step.name == "gaussian" || step.name == "sharpen") {
        const double sigma = step.values.at("sigma");
        const int side = 2 * cvCeil(3 * sigma) + 1;
        cv::GaussianBlur(image, result, {side, side}, sigma);
        if (step.name == "sharpen") {
            const double amount = step.values.at("amount");
            cv::addWeighted(image, 1 + amount, result, -amount, 0, result);
        }
    } else if (step.name == "sobel") {
        cv::Mat gy;
        cv::Sobel(image, result, CV_64F, 1, 0);
        cv::Sobel(image, gy, CV_64F, 0, 1);
        cv::magnitude(result, gy, result);
    } else if (step.name == "median") {
        const int radius = cvRound(step.values.at("radius"));
        cv::copyMakeBorder(image, result, radius, radius, radius, radius, cv::BORDER_REFLECT_101);
        result.convertTo(result, CV_32F);
        cv::medianBlur(result, result, 2 * radius + 1);
        result = result({radius, radius, image.cols, image.rows});
    } else if (step.name == "threshold") {
        cv::threshold(image, result, step.values.at("level"), fullScale(grey.format.type),
                      cv::THRESH_BINARY);
    } else if (step.name == "scale") {
        image.convertTo(result, CV_32F);
        result *= static_cast<float>(step.values.at("factor") * step.values.at("r"));
    } else if (step.name == "invert") {
        cv::subtract(fullScale(grey.format.type), image, result);
    } else if (step.name == "gamma") {
        cv::pow(image / fullScale(grey.format.type), 1 / step.values.at("value"), result);
        result *= fullScale(grey.format.type);
    } else if (step.name == "gray") {
        image.convertTo(result, CV_32F);
        cv::cvtColor(result, result, cv::COLOR_GRAY2RGB);
        cv::cvtColor(result, result, cv::COLOR_RGB2GRAY);
    } else if (step.name == "subtract") {
        Exact other = Exact::of(step.images.at("with").image->pixels);
        cv::subtract(image, cv::Mat(image.size(), CV_64F, other.samples.data()), result);
    } else if (step.name == "crop") {
        const auto at = [&](const char* key) { return cvRound(step.values.at(key)); };
        const cv::Matx23d shift(1, 0, -at("x"), 0, 1, -at("y"));
        cv::warpAffine(image, result, shift, {at("width"), at("height")}, cv::INTER_NEAREST,
                       cv::BORDER_CONSTANT, step.values.at("value"));
    } else {
        return std::nullopt;
    }
    result.clone().convertTo(result, CV_64F);
    return Exact{grey.format.resized({result.cols, result.rows}),
                 {result.begin<double>(), result.end<double>()}};
}

} // namespace txs::reference
