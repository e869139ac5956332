#pragma once

#include <opencv2/core.hpp>

#include "side.hpp"

namespace bench {

const cv::Mat& photoMat();
Answer fingerprint(const cv::Mat& image);

/// The cases that read files, and "write_photo" and "write_frames", which make them.
void addFileCases(Cases& cases, const Settings& settings);
/// Those of objects, and "write_nuclei", which saves their frame.
void addObjectCases(Cases& cases, const Settings& settings);

} // namespace bench
