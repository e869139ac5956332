// What stands for files/ where the libraries of the formats are not wanted. No object of these
// classes can be made, so their other members are never reached.

#include <fstream>
#include <sstream>

#include <texelscope/batches.hpp>
#include <texelscope/coco.hpp>
#include <texelscope/device.hpp>

#include "../chain.hpp"
#include "dialects/files.hpp"
#include "filters/user_shader.hpp"
#include "io/text.hpp"

namespace texelscope {
namespace {

[[noreturn]] void refuseFiles() {
    throw Error("this texelscope library was built without files, summaries and objects; build it "
                "with -DTEXELSCOPE_WITH_FILES=ON");
}

} // namespace

// clang-format off
Stack Stack::open(const std::string&, const ReadOptions&) { refuseFiles(); }
Stack Stack::decode(const void*, std::size_t, const ReadOptions&) { refuseFiles(); }
StackWriter::StackWriter(const std::string&, const ArrayShape&, const WriteOptions&) { refuseFiles(); }
void StackWriter::append(const View&) { refuseFiles(); }
void StackWriter::finish() { refuseFiles(); }
const StackInfo& Stack::info() const { refuseFiles(); }
DecodedFrame Stack::read(std::size_t) const { refuseFiles(); }
DecodedFrame Stack::read(std::size_t, int, int, int, int) const { refuseFiles(); }
void Stack::readInto(std::size_t, std::size_t, void*, std::size_t) const { refuseFiles(); }
std::vector<std::string> listInputs(const Inputs&, const ReadOptions&) { refuseFiles(); }
std::vector<OptionInfo> namedOptions() { refuseFiles(); }
InputReader::InputReader(const Inputs&, const ReadOptions&) { refuseFiles(); }
std::optional<Stack> InputReader::next() { refuseFiles(); }
RegionFile RegionFile::open(const std::string&, const RegionOptions&) { refuseFiles(); }
RegionSet RegionFile::regionsFor(const RegionTarget&) const { refuseFiles(); }
std::vector<RegionTarget> RegionFile::images() const { refuseFiles(); }
void writeRegions(const std::string&, const RegionSet&, const std::string&, const Notify&, bool) { refuseFiles(); }
RegionSet regionsFromCoco(const std::vector<std::string>&, int, int) { refuseFiles(); }
CocoWriter::CocoWriter(const std::string&, CocoFile, const Notify&) { refuseFiles(); }
void CocoWriter::add(const RegionSet&) { refuseFiles(); }
void CocoWriter::finish() { refuseFiles(); }
RegionSet Device::findObjects(const View&, const std::string&, const Notify&) { refuseFiles(); }
RegionSet Device::findRegions(const View&, const BatchOptions&) { refuseFiles(); }
FileFigures Device::measureRegions(const View&, const std::vector<std::string>&, const BatchOptions&, int) { refuseFiles(); }
Summary Device::summarize(const View&, const RegionSet*, bool) { refuseFiles(); }
Summary::Summary() { refuseFiles(); }
Summary Summary::fromText(const std::string&) { refuseFiles(); }
Summary Summary::load(const std::string&) { refuseFiles(); }
Summary Summary::operator+(const Summary&) const { refuseFiles(); }
bool Summary::operator==(const Summary&) const { refuseFiles(); }
std::vector<SummaryRow> Summary::rows(int) const { refuseFiles(); }
std::vector<std::vector<ValueCount>> Summary::histograms() const { refuseFiles(); }
std::vector<double> Summary::percentiles(double) const { refuseFiles(); }
std::uint64_t Summary::inputsFailed() const { refuseFiles(); }
std::vector<std::string> Summary::notices() const { refuseFiles(); }
std::string Summary::toText() const { refuseFiles(); }
void Summary::save(const std::string&) const { refuseFiles(); }
Summary summarize(const Inputs&, const BatchOptions&) { refuseFiles(); }
FileFigures measureFiles(const Inputs&, const std::vector<std::string>&, const BatchOptions&, int) { refuseFiles(); }
// clang-format on

} // namespace texelscope

// Shaders work in such a build too.
void txs::api::readStepFiles(FilterChain& chain) {
    for (FilterStep& step : chain) {
        if (!step.file.empty()) {
            step.source = dialects::gather(step.file, [](const std::string& path) {
                std::ostringstream bytes;
                if (!(bytes << std::ifstream(path, std::ios::binary).rdbuf())) {
                    throw FileError(path, "the shader is empty or cannot be read");
                }
                return io::decodeText(bytes.str());
            });
            filters::settleShader(step);
        }
        for (const auto& [key, operand] : step.images) {
            if (operand.kind == Operand::Kind::File && !operand.image) {
                texelscope::refuseFiles();
            }
        }
    }
}
