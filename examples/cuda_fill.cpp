// A polygon filled in a frame that lives on an NVIDIA card. With OpenCV that takes three steps:
//
//     cv::fillPoly(mask, polygons, 255);      // on the host
//     gpuMask.upload(mask, stream);
//     gpuFrame.setTo(colour, gpuMask, stream);
//
// Here it is one call, with no mask image. For a cv::cuda::GpuMat, the view is its `data` and
// `step`. This builds with no CUDA toolkit, so it has the library allocate the pitched frame.

#include <cstdio>

#include <opencv2/imgproc.hpp>
#include <texelscope/texelscope.hpp>

namespace ts = texelscope;

int main() try {
    cv::Mat frame(1080, 1920, CV_8UC3);
    cv::randu(frame, 0, 256);
    // Edges that are level, upright or at 45 degrees, on which all OpenCV releases agree.
    const ts::Ring zone{{400, 100}, {1500, 100}, {1500, 900}, {1100, 500},
                        {700, 900}, {100, 900},  {100, 400}};

    ts::Cuda cuda = ts::Cuda::onDevice(0);
    const ts::Format format{frame.cols, frame.rows, ts::Channels::Bgr};
    // Rows start at multiples of 512 bytes, as cudaMallocPitch has them.
    const std::size_t pitch = (frame.step + 511) / 512 * 512;
    const ts::CudaBuffer memory = cuda.allocate(pitch * static_cast<std::size_t>(frame.rows));
    const ts::MutableCudaView onCard{format, memory.data(), pitch};
    cuda.upload({format, frame.data, frame.step}, onCard);

    cuda.fillPoly(onCard, {ts::Region::polygon(zone)}, {255, 128, 0});

    cv::Mat result(frame.size(), frame.type());
    cuda.download(onCard, {format, result.data, result.step});

    std::vector<cv::Point> corners;
    for (const ts::Point& vertex : zone) {
        corners.emplace_back(static_cast<int>(vertex.x), static_cast<int>(vertex.y));
    }
    cv::Mat mask = cv::Mat::zeros(frame.size(), CV_8U);
    cv::fillPoly(mask, std::vector<std::vector<cv::Point>>{corners}, 255);
    frame.setTo(cv::Scalar(255, 128, 0), mask);
    const bool same = cv::norm(result, frame, cv::NORM_INF) == 0;
    std::puts(same ? "The same pixels as OpenCV." : "The results differ.");
    return same ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
