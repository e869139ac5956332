#pragma once

#include <gtest/gtest.h>
#include <opencv2/imgproc.hpp>
#include <texelscope/texelscope.hpp>

// One picture and two zones, with OpenCV as the judge.

namespace library_test {

namespace ts = texelscope;

inline constexpr int width = 61;
inline constexpr int height = 47;

inline cv::Mat noise(int type) {
    cv::Mat picture(height, width, type);
    const int depth = CV_MAT_DEPTH(type);
    cv::RNG(7).fill(picture, cv::RNG::UNIFORM, 0,
                    depth == CV_8U    ? 256
                    : depth == CV_16U ? 65536
                                      : 1);
    return picture;
}

/// They overlap, and have only edges on which all OpenCV releases agree.
inline const std::vector<std::vector<cv::Point>> corners{{{3, 2}, {33, 2}, {3, 32}},
                                                         {{10, 8}, {55, 8}, {55, 20}, {10, 20}}};

inline std::vector<ts::Region> zones() {
    std::vector<ts::Region> regions;
    for (const auto& polygon : corners) {
        ts::Ring ring;
        for (const cv::Point& vertex : polygon) {
            ring.push_back({1.0 * vertex.x, 1.0 * vertex.y});
        }
        regions.push_back(ts::Region::polygon(ring));
    }
    return regions;
}

inline cv::Mat zoneMask(std::size_t zone) {
    cv::Mat mask = cv::Mat::zeros(height, width, CV_8U);
    cv::fillPoly(mask, std::vector{corners[zone]}, 255);
    return mask;
}

inline cv::Mat bothZones() {
    return zoneMask(0) | zoneMask(1);
}

/// From top first to the order given, or back.
inline cv::Mat inOrder(const cv::Mat& picture, ts::RowOrder rows) {
    cv::Mat copy = picture.clone();
    if (rows == ts::RowOrder::BottomFirst) {
        cv::flip(picture, copy, 0);
    }
    return copy;
}

inline ts::MutableImageView viewOf(const cv::Mat& picture, ts::Channels channels,
                                   ts::RowOrder rows = ts::RowOrder::TopFirst) {
    const ts::SampleType type = picture.depth() == CV_8U    ? ts::SampleType::U8
                                : picture.depth() == CV_16U ? ts::SampleType::U16
                                                            : ts::SampleType::F32;
    return {{picture.cols, picture.rows, channels, type, rows}, picture.data, picture.step};
}

inline double largestDifference(const cv::Mat& a, const cv::Mat& b) {
    return cv::norm(a, b, cv::NORM_INF);
}

inline void expectStatistics(const ts::Statistics& actual, const cv::Mat& picture,
                             const cv::Mat& mask) {
    std::vector<cv::Mat> planes;
    cv::split(picture, planes);
    ASSERT_EQ(actual.size(), planes.size());
    for (std::size_t channel = 0; channel < planes.size(); ++channel) {
        cv::Mat plane;
        planes[channel].convertTo(plane, CV_64F);
        cv::Scalar mean;
        cv::Scalar stddev;
        double min = 0;
        double max = 0;
        cv::meanStdDev(plane, mean, stddev, mask);
        cv::minMaxLoc(plane, &min, &max, nullptr, nullptr, mask);
        EXPECT_EQ(actual[channel].count, cv::countNonZero(mask));
        EXPECT_NEAR(actual[channel].mean, mean[0], 1e-9 * max);
        EXPECT_NEAR(actual[channel].stddev, stddev[0], 1e-9 * max);
        EXPECT_EQ(actual[channel].min, min);
        EXPECT_EQ(actual[channel].max, max);
    }
}

/// What "scale:r=0" leaves of a BGR picture.
inline cv::Mat withoutRed(const cv::Mat& bgr) {
    cv::Mat result;
    cv::multiply(bgr, cv::Scalar(1, 1, 0, 1), result);
    return result;
}

} // namespace library_test
