// cv::fillPoly + cv::mean + setTo on a cv::Mat, and then the same with texelscope, which needs no
// mask image and no copy.

#include <cmath>
#include <cstdio>

#include <opencv2/imgproc.hpp>
#include <texelscope/texelscope.hpp>

namespace ts = texelscope;

int main() try {
    cv::Mat frame(1080, 1920, CV_8UC3);
    cv::randu(frame, 0, 256);
    // Edges that are level, upright or at 45 degrees, on which all OpenCV releases agree.
    const std::vector<cv::Point> zone{{400, 100}, {1500, 100}, {1500, 900}, {1100, 500},
                                      {700, 900}, {100, 900},  {100, 400}};

    cv::Mat expected = frame.clone();
    cv::Mat maskImage = cv::Mat::zeros(frame.size(), CV_8U);
    cv::fillPoly(maskImage, std::vector<std::vector<cv::Point>>{zone}, 255);
    const cv::Scalar expectedMean = cv::mean(expected, maskImage);
    expected.setTo(cv::Scalar(255, 128, 0), maskImage);

    ts::Ring ring;
    for (const cv::Point& vertex : zone) {
        ring.push_back({static_cast<double>(vertex.x), static_cast<double>(vertex.y)});
    }
    ts::Cpu cpu;
    const ts::MutableImageView view{
        {frame.cols, frame.rows, ts::Channels::Bgr}, frame.data, frame.step};
    const ts::Mask mask = cpu.rasterize({ts::Region::polygon(ring)}, frame.cols, frame.rows);
    const ts::Statistics inside = cpu.measure(view, mask).front();
    cpu.fill(view, mask, {255, 128, 0});

    bool same = cv::norm(frame, expected, cv::NORM_INF) == 0;
    for (int channel = 0; channel < 3; ++channel) {
        const double mean = inside[static_cast<std::size_t>(channel)].mean;
        std::printf("%c: mean %.6f, and by OpenCV %.6f\n", "BGR"[channel], mean,
                    expectedMean[channel]);
        same = same && std::abs(mean - expectedMean[channel]) < 1e-9;
    }
    std::puts(same ? "The same pixels and means as OpenCV." : "The results differ.");
    return same ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
